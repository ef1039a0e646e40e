// The supremum or infimum of clocks and of integer expressions over the reachable states that satisfy a predicate.
#pragma once

#include "zones/reach.hpp"

namespace zones {

struct Measuring {
  model::Expr predicate;
  std::vector<model::Expr> measures; // Each a fixed clock or an integer expression.
  bool supremum = true;
  product::Ticks horizon = 0; // A clock's extreme is exact up to here.
};

struct Extreme {
  std::int64_t value = 0; // For a clock, in ticks.
  bool attained = true;
  bool past_horizon = false; // Then the value means nothing.
  product::Path path;        // The run that comes closest, or one that passes the horizon.
};

// One for each measure, or none if no state qualifies. The search ends early once all the measures are suprema past
// the horizon. Throws model::Fault.
[[nodiscard]] std::vector<Extreme> find_extrema(Context& context, const Measuring& task);

} // namespace zones
