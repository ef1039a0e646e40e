// The passes that only the TChecker format needs, in the order in which they must run. All require plain code.
#pragma once

#include "formats/export/draft.hpp"

namespace formats::writing {

// An edge for each choice.
void remove_selects(Draft& draft);

// Arithmetic on each bit. Refuses operands that may be negative.
void remove_bit_operators(Draft& draft);

// An event and a synchronisation for each value.
void remove_channel_values(Draft& draft);

// They become urgencies.
void remove_urgent_syncs(Draft& draft);

// TChecker allows an optional partner no guards. Such a partner becomes a required one, with loops for staying out.
void remove_guarded_optional_partners(Draft& draft);

// Removes urgencies, the network's invariants, and invariants that bound a clock only under a condition.
void remove_conditions_on_time(Draft& draft);

} // namespace formats::writing
