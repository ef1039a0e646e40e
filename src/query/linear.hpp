// The LTL formulas that say the same as one of TCTL, and so can have its algorithms and its time bounds.
// Paper: Maidl, The Common Fragment of CTL and LTL, 2000.
#pragma once

#include "query/formula.hpp"

namespace query {

[[nodiscard]] std::optional<Formula> branching_twin(const Formula& linear);

} // namespace query
