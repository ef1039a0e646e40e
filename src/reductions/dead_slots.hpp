// Clears the dead slots of a process's own arrays, such as those outside the filled part of a ring buffer. Which slots
// are live is worked out for every location and every value of the variables that index the array. A dead slot gets a
// value of its own, below the array's range, so that it favours no id and symmetry still applies.
// The result is bisimilar to the network, step for step.
#pragma once

#include <optional>
#include <span>

#include "model/network.hpp"

namespace reductions {

// Nothing if there is nothing to clear.
[[nodiscard]] std::optional<model::Network> clear_dead_slots(const model::Network& network,
                                                             std::span<const model::Expr> goals);

} // namespace reductions
