// State machines of UML 2 and of UML 1, as drawn, with submachines expanded.
#pragma once

#include "uml_time/xmi/values.hpp"

namespace uml_time::xmi {

// Whether it is a state machine that has a state.
[[nodiscard]] bool is_machine(const Element& element);

// States and final states, without those of submachines.
[[nodiscard]] std::size_t count_drawn_states(const Element& element);

// Declares the machine's signals in `owner`. Throws InputError.
[[nodiscard]] Machine read_machine(Store& store, Values& values, const Element& machine, Class& owner, Unread& unread);

} // namespace uml_time::xmi
