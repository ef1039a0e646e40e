// Warnings about the design as a whole: states never entered, transitions never fired, signals that can be lost.
#pragma once

#include <vector>

#include "base/budget.hpp"
#include "verify/verify.hpp"

namespace verify {

[[nodiscard]] std::vector<evidence::Finding> find_unused_and_lost(const model::Network& network, const Options& options,
                                                                  base::Budget& budget);

} // namespace verify
