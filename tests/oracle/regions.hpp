// The region graph, built the slow and obvious way: each region is kept as one concrete valuation that lies in it.
// Paper: Alur and Dill, A Theory of Timed Automata, 1994.
#pragma once

#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include "product/product.hpp"
#include "product/state_table.hpp"

namespace oracle {

// The question is too large for regions, or mixes diagonals with x := y + c, for which there are none.
class GaveUp : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

// Clock values count in this fraction of a tick, which leaves room between the fractions of all clocks.
constexpr std::int64_t tick = 32;
// The value of a formula clock that is out of scope.
constexpr std::int64_t unused = -1;

struct Point {
  product::StateId state{};
  std::vector<std::int64_t> clocks; // By ClockId, formula clocks too; then the timer, and last the metronome.

  [[nodiscard]] bool satisfies(const product::Conjunction& conjunction) const;
  [[nodiscard]] std::int64_t& timer() { return clocks[clocks.size() - 2]; }
  [[nodiscard]] std::int64_t timer() const { return clocks[clocks.size() - 2]; }
  // Returns to 0 whenever it reaches one tick, so time diverges exactly if it does that infinitely often.
  [[nodiscard]] std::int64_t& metronome() { return clocks.back(); }
};

struct Region {
  Point point;
  std::vector<std::size_t> steps;
  std::optional<std::size_t> later; // The next region that waiting reaches.
  bool beats = false;               // Whether the metronome returns to 0 on the way there.
  bool faulted = false;
};

struct RegionGraph {
  std::vector<Region> regions;
  std::vector<std::size_t> roots; // The region of each point that it was built from.
};

class Regions {
public:
  // `clocks` counts the network's and the formula clocks. `predicates` are all that will be evaluated.
  Regions(const product::Product& product, std::size_t clocks, const std::vector<model::Expr>& predicates);

  [[nodiscard]] product::State state(const Point& point) const { return states_[point.state]; }
  [[nodiscard]] Point origin(product::State state) const;
  [[nodiscard]] std::vector<Point> steps(const Point& point) const;
  // Tells apart the values of the timer up to `timer_bound`.
  [[nodiscard]] RegionGraph graph(const std::vector<Point>& roots, product::Ticks timer_bound = 0);

private:
  struct Move {
    product::StateId target{};
    product::Conjunction guard;
    std::vector<product::ClockUpdate> updates;
  };
  struct Discrete {
    product::Timing timing;
    std::vector<Move> moves;
  };

  void note(const product::Conjunction& conjunction);
  void allow_for_updates();
  [[nodiscard]] std::string key(const Point& point) const;

  const product::Product& product_;
  product::StateTable states_;
  base::IdVector<product::StateId, Discrete> discrete_;
  std::vector<product::Ticks> bounds_; // Above its bound a clock's value shows only in the diagonals.
  std::set<product::Constraint> diagonals_;
};

} // namespace oracle
