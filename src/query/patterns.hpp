// Requirements in words, each of which stands for a formula.
// Paper: Dwyer, Avrunin and Corbett, Patterns in Property Specifications for Finite-State Verification, 1999.
#pragma once

#include "syntax/tokens.hpp"

namespace query {

// Whether the text has the words of a pattern. It may still be a formula about a model that has such names.
[[nodiscard]] bool may_be_pattern(syntax::Cursor cursor);

// The text of the formula. Its positions lead back to the pattern. Throws syntax::InputError.
[[nodiscard]] syntax::SourcePtr expand_pattern(syntax::Cursor cursor);

} // namespace query
