// Describes the network in the design's own terms, for traces and reports.
#pragma once

#include "uml_time/translation/system.hpp"

namespace uml_time::translation {

// Adds the actors, the inputs, and the remarks that explain a deadlock or an overflow. Requires Network::deadlock.
void fill_outline(System& system);

} // namespace uml_time::translation
