// Strong simulation, as a game on the pairs of states that can be reached together. A pair is lost once some step
// of its first state has no answer left. Each answer is struck out at most once.
// Paper: Liu and Smolka, Simple Linear-Time Algorithms for Minimal Fixed Points, ICALP 1998.
#pragma once

#include <optional>

#include "lts/formula.hpp"

namespace lts {

// Nothing if `follower` simulates `leader`. Otherwise a formula without negation that holds only of `leader`.
[[nodiscard]] std::optional<Formula> refute_simulation(const Graph& graph, State leader, State follower,
                                                       base::Budget& budget);

} // namespace lts
