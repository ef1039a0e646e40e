// What decides a state's timing and its clocks' activity, apart from its locations' own kinds and invariants, and from
// the network's urgencies.
#pragma once

#include "model/accesses.hpp"

namespace zones {

[[nodiscard]] model::Accesses timing_reads(const model::Network& network);

} // namespace zones
