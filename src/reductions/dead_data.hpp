// Clears each variable that only one process uses wherever its value can no longer bear on a guard, an invariant, a
// fault or a goal. The result is bisimilar to the network, step for step, so a path of one is a path of the other.
// Paper: Bozga, Fernandez, Ghirvu, State space reduction based on live variables analysis, SAS 1999.
#pragma once

#include <optional>
#include <span>

#include "model/network.hpp"

namespace reductions {

// Nothing if there is nothing to clear.
[[nodiscard]] std::optional<model::Network> clear_dead_data(const model::Network& network,
                                                            std::span<const model::Expr> goals);

} // namespace reductions
