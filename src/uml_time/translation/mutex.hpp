// Locks with priority inheritance (Sha, Rajkumar and Lehoczky, "Priority Inheritance Protocols", 1990).
// Idea: a mutex is only a variable that names its owner. An object waits for it as for a callee, and whoever unlocks it
// hands it to the waiter of highest priority that came first.
#pragma once

#include "uml_time/translation/system.hpp"

namespace uml_time::translation {

// Adds the variables and attributes of the mutexes, and sets Instance::rank.
void declare_mutexes(System& system);

// Both leave `self` released, or waiting for the mutex.
[[nodiscard]] Expr lock(System& system, const Instance& self, const Instance& mutex);
[[nodiscard]] Expr unlock(System& system, const Instance& self, const Instance& mutex, const syntax::Position& where);

// Gives up every mutex that `self` owns or waits for.
[[nodiscard]] Expr abandon_mutexes(System& system, const Instance& self);

} // namespace uml_time::translation
