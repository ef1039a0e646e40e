// Puts networks side by side, so that they synchronise on the event names that they share.
#pragma once

#include "model/network.hpp"
#include "syntax/diagnostic.hpp"

namespace product {

// An event fires in all the networks that declare it at once, or in none; one whose action is tau fires alone.
// Variables and clocks that are declared alike are shared, with a warning. Throws syntax::InputError, which names
// both places, for other declarations of one name. Requires what flatten() requires, and no functions or conditions
// on a network as a whole.
[[nodiscard]] model::Network compose(const std::vector<model::Network>& networks,
                                     std::vector<syntax::Diagnostic>& warnings);

} // namespace product
