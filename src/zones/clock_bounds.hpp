// For each location, the largest constant L(x) that clock x may later be tested to exceed and the largest U(x) that
// it may be tested to stay below, before it is next assigned; and which differences of clocks may still be tested.
// A discrete state takes the maximum over its locations.
// Invariant: no step raises a bound of a clock that it leaves alone, and after x := y + c, y had x's bounds less c.
// Paper: Behrmann, Bouyer, Fleury, Larsen, Static guard analysis in timed automata verification, TACAS 2003.
#pragma once

#include <vector>

#include "zones/clock_uses.hpp"
#include "zones/refinement.hpp"

namespace zones {

// What is still to be read of a clock, or of a difference of two clocks.
struct Need {
  // A clock's id; past the clocks, the differences in their order. A difference is live if it has any bound.
  std::size_t subject = 0;
  product::Ticks lower = dbm::ClockRole::never;
  product::Ticks upper = dbm::ClockRole::never;

  friend auto operator<=>(const Need&, const Need&) = default;
};

// A difference that is tested, and the tests, loosest last. They all have its two clocks in the same order.
struct Difference {
  std::vector<product::Constraint> tests;

  [[nodiscard]] model::ClockId left() const { return tests.front().left; }
  [[nodiscard]] model::ClockId right() const { return tests.front().right; }
};

// A diagonal constraint, or else its negation, with the lower id on the left.
[[nodiscard]] inline product::Constraint oriented(const product::Constraint& diagonal) {
  return diagonal.left < diagonal.right ? diagonal : diagonal.negated();
}

struct ClockBounds {
  // Throws base::Unsupported if copies make the bounds grow without end.
  ClockBounds(const model::Network& network, const ClockUses& uses, const Refinement& refinement, bool symmetric);

  std::size_t clocks = 0; // With the reference and the observer's.
  std::vector<Difference> differences;
  std::vector<Need> everywhere;
  base::IdVector<model::ProcessId, base::IdVector<model::LocationId, std::vector<Need>>> by_location;
  product::Ticks largest = 0;
};

} // namespace zones
