// Regions that a diagram implies without drawing them.
#pragma once

#include "uml_time/design.hpp"

namespace uml_time {

// Where several arrows of a fork end in one region, makes each branch a region of its own: of the state that the fork
// enters, or else of a new state between the fork and its join. Throws InputError if the branches share their start.
void separate_fork_branches(Machine& machine);

// Splits a region that is really several machines side by side: no arrow joins its parts, and each has a start of its
// own.
void separate_independent_parts(Machine& machine, std::vector<syntax::Diagnostic>& warnings);

} // namespace uml_time
