// What an observer sees of a step.
#pragma once

#include <string>

#include "product/step.hpp"

namespace product {

// The distinct parts of these events' actions other than tau, sorted and joined by '|'; "tau" if none remains.
[[nodiscard]] std::string joint_action(const model::Network& network, std::span<const model::EventId> events);

// For automata, the joint action of the step's edges. For UML, `object.event` and then `receiver!signal` for each
// signal or call that it sends; an input that only joins a queue counts as sent. A fault adds `overflow` or
// `range_error`. Requires Options::tell.
[[nodiscard]] std::string action_of(const model::Network& network, const Step& step);

} // namespace product
