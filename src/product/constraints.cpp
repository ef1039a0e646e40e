#include "product/constraints.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/errors.hpp"

namespace product {
namespace {

constexpr std::size_t max_pieces = 1U << 16U;

bool admits(const Constraint& constraint, Ticks difference) {
  return constraint.strict ? difference < constraint.bound : difference <= constraint.bound;
}

void add_piece(Disjunction& pieces, Conjunction piece) {
  if (simplify(piece)) {
    pieces.push_back(std::move(piece));
  }
  if (pieces.size() > max_pieces) {
    throw base::Unsupported{"a condition on clocks has more than 65,536 cases"};
  }
}

} // namespace

Ticks checked_ticks(std::int64_t amount, Ticks unit) {
  Ticks ticks = 0;
  if (__builtin_mul_overflow(amount, unit, &ticks) || ticks > max_ticks || ticks < -max_ticks) {
    throw base::Unsupported{"a time constant is more than 2^55 times the common divisor of all time constants"};
  }
  return ticks;
}

bool add_constraint(Constraint constraint, Conjunction& conjunction) {
  const bool holds_at_zero = admits(constraint, 0);
  // Clocks are never negative.
  if (constraint.left == constraint.right ||
      (holds_at_zero ? constraint.left : constraint.right) == model::zero_clock) {
    return holds_at_zero;
  }
  conjunction.push_back(constraint);
  return true;
}

bool add_precondition(std::span<const Constraint> after, std::span<const ClockUpdate> updates, Conjunction& before) {
  return std::ranges::all_of(after, [&](const Constraint& constraint) {
    const ClockUpdate left = update_of(constraint.left, updates);
    const ClockUpdate right = update_of(constraint.right, updates);
    return add_constraint({left.source, right.source, constraint.bound - left.offset + right.offset, constraint.strict},
                          before);
  });
}

bool simplify(Conjunction& conjunction) {
  const auto difference = [](const Constraint& c) { return std::pair{c.left, c.right}; };
  std::ranges::sort(conjunction, {},
                    [](const Constraint& c) { return std::tuple{c.left, c.right, c.bound, !c.strict}; });
  conjunction.erase(std::ranges::unique(conjunction, {}, difference).begin(), conjunction.end());
  return std::ranges::none_of(conjunction, [&](const Constraint& c) {
    const auto opposite = std::ranges::lower_bound(conjunction, std::pair{c.right, c.left}, {}, difference);
    return opposite != conjunction.end() && difference(*opposite) == std::pair{c.right, c.left} &&
           !admits({.bound = c.bound + opposite->bound, .strict = c.strict || opposite->strict}, 0);
  });
}

void intersect(Disjunction& pieces, const Disjunction& other) {
  Disjunction result;
  for (const Conjunction& first : pieces) {
    for (const Conjunction& second : other) {
      Conjunction both = first;
      both.insert(both.end(), second.begin(), second.end());
      add_piece(result, std::move(both));
    }
  }
  pieces = std::move(result);
}

void subtract(Disjunction& pieces, std::span<const Constraint> removed) {
  Disjunction result;
  for (Conjunction& rest : pieces) {
    Conjunction common = rest;
    common.insert(common.end(), removed.begin(), removed.end());
    if (!simplify(common)) {
      result.push_back(std::move(rest));
      continue;
    }
    for (const Constraint& constraint : removed) {
      Conjunction outside = rest;
      outside.push_back(constraint.negated());
      add_piece(result, std::move(outside));
      rest.push_back(constraint);
    }
  }
  pieces = std::move(result);
}

ClockUpdate compose(std::vector<ClockUpdate>& updates, ClockUpdate next) {
  if (next.source != model::zero_clock) {
    const ClockUpdate earlier = update_of(next.source, updates);
    next = {next.clock, earlier.source, checked_ticks(earlier.offset + next.offset, 1)};
  }
  const auto place = std::ranges::find_if(updates, [&](const ClockUpdate& u) { return u.clock >= next.clock; });
  if (place != updates.end() && place->clock == next.clock) {
    *place = next;
  } else {
    updates.insert(place, next);
  }
  return next;
}

} // namespace product
