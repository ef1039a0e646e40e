// Sketches and models from other tools speak of things that they never declare. This pass leaves those free:
// such a guard may be true or false, such a trigger is an input, and such an action does nothing.
// Afterwards every name in the design resolves, and Design::assumptions lists all that was left free.
#pragma once

#include "uml_time/prose.hpp"

namespace uml_time {

// The range given to an integer whose model states none.
constexpr std::int64_t default_lowest = -32768;
constexpr std::int64_t default_highest = 32767;

// `unread` has, for each class, the texts that did not even parse.
void leave_free(Design& design, base::IdVector<ClassId, Unread> unread);

} // namespace uml_time
