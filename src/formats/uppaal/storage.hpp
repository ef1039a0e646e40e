// Two passes that keep out of the state what does not need to be in it.
#pragma once

#include <set>
#include <span>

#include "formats/uppaal/elaborator.hpp"

namespace formats::uppaal {

// Makes constants of the columns that nothing writes, such as most parameters, and folds them into every tree.
void fold_unwritten(model::Network& network, std::span<const Column> columns);

// A meta variable is kept in the state like any other, unless each step writes it before reading it. Then each step
// also clears it, so that it tells no states apart. Returns those slots. Requires the synchronisations.
[[nodiscard]] std::set<model::VariableId> forget_temporaries(model::Network& network, std::span<const Column> columns);

} // namespace formats::uppaal
