// Traces, by the subset construction. `weakly` leaves internal steps out of them.
// Paper: Hopcroft and Karp, A Linear Algorithm for Testing Equivalence of Finite Automata, 1971.
#pragma once

#include <optional>

#include "base/budget.hpp"
#include "lts/lts.hpp"

namespace lts {

// Its initial state is 0.
[[nodiscard]] Graph determinise(const Graph& graph, State initial, bool weakly, base::Budget& budget);

struct TraceDifference {
  std::vector<Label> trace;
  bool in_first = true; // Which side has it.
};

// A shortest trace of a state in one set and of none in the other. It gives up, with nothing, after `effort` steps.
[[nodiscard]] std::optional<TraceDifference>
shortest_difference(const Graph& graph, std::vector<State> first, std::vector<State> second, bool weakly,
                    base::Budget& budget, std::size_t effort = std::numeric_limits<std::size_t>::max());

} // namespace lts
