// Logic on clock constraints, without zones: it prunes only plain contradictions.
#pragma once

#include <span>
#include <vector>

#include "product/step.hpp"

namespace product {

// No time constant has more ticks than this, so that sums of them do not wrap.
constexpr Ticks max_ticks = Ticks{1} << 55U;

// Throws base::Unsupported past max_ticks.
[[nodiscard]] Ticks checked_ticks(std::int64_t amount, Ticks unit);

// Appends the constraint unless every valuation satisfies it. False if none does.
[[nodiscard]] bool add_constraint(Constraint constraint, Conjunction& conjunction);

// Sorts, and keeps the tightest constraint on each difference. False if two of them contradict each other.
[[nodiscard]] bool simplify(Conjunction& conjunction);

void intersect(Disjunction& pieces, const Disjunction& other);

// Disjoint pieces stay disjoint.
void subtract(Disjunction& pieces, std::span<const Constraint> removed);

// The update of `clock`, which is `clock := clock` if `updates` has none.
[[nodiscard]] inline ClockUpdate update_of(model::ClockId clock, std::span<const ClockUpdate> updates) {
  for (const ClockUpdate& update : updates) {
    if (update.clock == clock) {
      return update;
    }
  }
  return {clock, clock, 0};
}

// Makes `updates` do what they did and then `next`, and returns what they now do to its clock.
ClockUpdate compose(std::vector<ClockUpdate>& updates, ClockUpdate next);

} // namespace product
