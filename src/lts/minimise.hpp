// The smallest transition system that is equivalent to a given one.
#pragma once

#include <array>

#include "lts/refinement.hpp"

namespace lts {

enum class Relation : std::uint8_t { Strong, Branching, Weak, Trace, WeakTrace, Simulation };

constexpr std::array<std::string_view, 6> relation_names{"strong", "branching",  "weak",
                                                         "trace",  "weak-trace", "simulation"};

[[nodiscard]] constexpr bool ignores_internal_steps(Relation relation) {
  return relation == Relation::Branching || relation == Relation::Weak || relation == Relation::WeakTrace;
}

// One state for each class. Unlike refine(), it accepts any numbering and cycles of internal steps.
[[nodiscard]] Image merge_bisimilar(const Graph& graph, Internal internal, base::Budget& budget);

// The weak steps: tau* a tau* for a visible a, and tau*. Requires that internal steps go to lower numbers.
[[nodiscard]] Graph saturate(const Graph& graph, base::Budget& budget);

// Its initial state is 0. For the trace relations it is the smallest deterministic system, and `of` is empty.
// Throws base::Unsupported for Simulation.
[[nodiscard]] Image minimise(const Graph& graph, State initial, Relation relation, base::Budget& budget);

} // namespace lts
