// From the UML model to a network of clock automata. See docs/translation.md.
#pragma once

#include "query/specification.hpp"
#include "uml_time/design.hpp"

namespace uml_time {

// The result does not refer to `design`. Throws syntax::InputError for an error in the design.
[[nodiscard]] query::Specification translate(const Design& design);

} // namespace uml_time
