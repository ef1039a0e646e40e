// Builds a path forward, steered by sets that fixpoints have found.
// Invariant: every valuation of the current zone ends some run along the path so far. Steering narrows the zone in
// silence; the path gets only the constraints that its claim needs, so that its loops can be repeated.
#pragma once

#include <optional>
#include <variant>

#include "backward/zone_space.hpp"
#include "product/path.hpp"

namespace backward {

// Throws std::logic_error if a run that a fixpoint promised is not found.
void expect_run(bool found);

class Walk {
public:
  // `initial` is an index into Product::initial_states().
  Walk(Space& sets, std::size_t initial);

  [[nodiscard]] const Graph& graph() const { return space_->graph(); }
  [[nodiscard]] std::size_t length() const { return path_.moves.size(); }
  [[nodiscard]] NodeId node() const { return node_; }
  [[nodiscard]] bool meets(Part part) const { return valuations(part).intersects(zone_); }

  // These two require meets(part).
  void steer(Part part);
  void require(Part part);

  void append(product::Move move) { path_.moves.push_back(std::move(move)); }

  // Steers into `goal` by a delay, and requires the delay to stay in `hold`. Some valuation must be able to.
  void wait(Part goal, Part hold);
  // Some valuation must be able to take it into `after`, which steers only the data.
  void take(const Edge& edge, Part after);
  // Not within a loop.
  void restart(model::ClockId clock);
  // Sets a formula clock to 0 for steering alone. The path must not read it again before it restarts it.
  void rewind(model::ClockId clock);

  // Makes a loop from an earlier call to this one, if some run along the path can repeat that stretch for ever.
  // With a `timer`, a formula clock that the stretch does not use, each round must take a tick.
  // The two calls must have the same `phase`.
  [[nodiscard]] bool close_loop(std::optional<model::ClockId> timer, std::size_t phase = 0);
  // Whether it could without a timer.
  [[nodiscard]] bool can_close_loop() const;

  [[nodiscard]] product::Path finish(product::Ending ending) &&;

private:
  struct Delay {};
  // What the path has been told, in the node's numbering.
  struct Action {
    NodeId node{};
    std::variant<Delay, Edge, std::vector<dbm::Constraint>> what;
  };
  struct Checkpoint {
    NodeId node{};
    Point point{};
    dbm::Zone zone;
    std::size_t actions = 0;
    std::size_t moves = 0;
    std::size_t phase = 0;
  };

  [[nodiscard]] const dbm::Federation& valuations(Part part) const {
    return space_->pool()[sets_->zones_at(part, point_)];
  }
  [[nodiscard]] bool is_back_at(const Checkpoint& start) const { return start.node == node_ && start.point == point_; }
  [[nodiscard]] dbm::Zone future(dbm::Zone zone) const;
  [[nodiscard]] dbm::Zone shadow(const dbm::Zone& obstacle) const;
  [[nodiscard]] const dbm::Zone& first_met(const dbm::Federation& set) const;
  [[nodiscard]] product::Require requirement(std::span<const dbm::Constraint> constraints) const;
  void record(std::vector<dbm::Constraint> constraints);
  [[nodiscard]] dbm::Zone before_actions(dbm::Zone zone, std::size_t first) const;
  [[nodiscard]] std::optional<dbm::Zone> repeatable_from(const Checkpoint& start,
                                                         std::optional<model::ClockId> timer) const;

  Space* sets_;
  const ZoneSpace* space_;
  NodeId node_;
  Point point_ = Point::Initial;
  dbm::Zone zone_;
  product::Path path_;
  std::vector<Action> actions_;
  std::vector<Checkpoint> checkpoints_;
};

} // namespace backward
