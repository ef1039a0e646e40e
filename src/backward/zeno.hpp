// A structural proof that time diverges. An edge waits if it needs a clock to be above every value that the clock is
// set to. A run that takes such an edge infinitely often, and sets the clock in between, lets time diverge. So if every
// cycle through the edge sets the clock, no Zeno run repeats it and it can be dropped. The proof succeeds if no cycle
// is left.
// Paper: Tripakis, Verifying Progress in Timed Systems, ARTS 1999 (strong non-Zenoness).
#pragma once

#include "backward/graph.hpp"
#include "backward/space.hpp"

namespace backward {

// Looks only at the nodes in which `states` is not empty.
[[nodiscard]] bool is_structurally_non_zeno(const Graph& graph, const States& states, base::Budget& budget);

} // namespace backward
