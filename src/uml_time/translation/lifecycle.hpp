// Objects that start more than once: by `restart`, or because `new` uses their room again.
// Idea: the step that restarts or creates an object resets all that others can see of it, and marks it as starting.
// The object then clears its own bookkeeping and takes its initial transition, in a step of its own.
// Invariant: no reference leads to an object that is gone, so none can reach the next object in its room.
#pragma once

#include "uml_time/translation/system.hpp"

namespace uml_time::translation {

[[nodiscard]] Expr restart(System& system, Instance& target);

// Requires that it does not exist. Its attributes have their initial values afterwards.
[[nodiscard]] Expr create(System& system, Instance& target);

// For a created object that has finished.
[[nodiscard]] Expr destroy(System& system, const Instance& target);

} // namespace uml_time::translation
