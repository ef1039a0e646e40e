// The supremum or infimum of clocks and of integer expressions over the reachable states that satisfy a predicate.
#pragma once

#include "zones/reach.hpp"

namespace zones {

struct Extreme {
  std::int64_t value = 0; // For a clock, in ticks.
  bool attained = true;
  bool past_horizon = false; // Then the value means nothing.
  product::Path path;        // The run that comes closest, or one that passes the horizon.
};

// Higher is more extreme: the value, negated for an infimum, and whether it is attained.
using Score = std::pair<__int128, bool>;

struct Measuring {
  model::Expr predicate;
  std::vector<model::Expr> measures; // Each a fixed clock or an integer expression.
  bool supremum = true;
  product::Ticks horizon = 0; // A clock's extreme is exact up to here.

  // What a search must be exact about.
  [[nodiscard]] std::vector<model::Expr> goals(base::Rational tick) const;
  [[nodiscard]] Score score(std::int64_t value) const { return {supremum ? value : -__int128{value}, true}; }
  // Of a clock with these bounds on it, and on minus it.
  [[nodiscard]] Score score(dbm::Bound ceiling, dbm::Bound floor) const;
  // Whether no search can do better for this measure.
  [[nodiscard]] bool is_final(std::size_t measure, Score score) const;
  // The path leads to a zone that has this score within the piece.
  [[nodiscard]] Extreme describe(std::size_t measure, Score score, product::Path path,
                                 product::Conjunction piece) const;
};

// One for each measure, or none if no state qualifies. The search ends early once all the measures are suprema past
// the horizon. Throws model::Fault.
[[nodiscard]] std::vector<Extreme> find_extrema(Context& context, const Measuring& task);

} // namespace zones
