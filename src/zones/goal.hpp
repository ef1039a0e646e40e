// Where the zones of an expansion meet a state predicate.
//
// LU-simulation keeps every step possible, but not every deadlock: a zone may hide a stuck valuation, or show one
// that no run reaches. So what rests on a stuck valuation is marked, and only Observation::exact_when_stuck makes it
// exact. Where no reached state has one that matters, the question never arises.
#pragma once

#include <functional>
#include <optional>

#include "zones/stuck.hpp"

namespace zones {

struct Meeting {
  ZoneRef zone;
  product::Conjunction piece;   // In this discrete state, the predicate holds wherever these do.
  bool from_federation = false; // Then the piece may test what the zone's shape does not keep.
  bool is_stuck = false;
};

// Says whether some run follows a path.
using Confirm = std::function<bool(const product::Path&)>;

// Ends the path at a point of the piece, where the predicate is claimed to hold.
void end_at(product::Path& path, const product::Conjunction& piece, const model::Expr& predicate);

class Goal {
public:
  Goal(const product::Product& product, const model::Expr& predicate);

  [[nodiscard]] const product::Predicate& predicate() const { return predicate_; }

private:
  friend class GoalTester;

  product::Predicate predicate_;

  bool reads_stuck_;
  bool reads_faults_;
};

class GoalTester {
public:
  explicit GoalTester(Abstraction& abstraction) : abstraction_{abstraction}, stuck_{abstraction.system} {}

  // Must come first, for each expansion.
  void begin(const Expansion& expansion);

  // They last until the next call. A predicate that does not name faults never holds in a faulted state.
  // Throws model::Fault and TooCoarse.
  [[nodiscard]] const std::vector<Meeting>& meetings(const Goal& goal);
  // Whether, in the last call, the predicate may have held of some stuck valuation, in a zone or not.
  [[nodiscard]] bool met_stuck_valuations() const { return met_stuck_; }

  // Whether it knew of stuck valuations only within the zones.
  [[nodiscard]] bool is_partial() const { return stuck_here_ && stuck_.is_partial(); }

  // The bounds within a meeting on a clock, and on minus that clock.
  [[nodiscard]] std::pair<dbm::Bound, dbm::Bound> range(const Meeting& meeting, model::ClockId clock);

private:
  [[nodiscard]] dbm::Federation federation(const Goal& goal, bool stuck);
  void meet_federation(const dbm::Federation& valuations, bool is_stuck);

  Abstraction& abstraction_;
  StuckValuations stuck_;
  const Expansion* expansion_ = nullptr;
  std::optional<dbm::Federation> stuck_here_;
  std::vector<Meeting> meetings_;
  product::Conjunction piece_;
  bool met_stuck_ = false;
};

} // namespace zones
