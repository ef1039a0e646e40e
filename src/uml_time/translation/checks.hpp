// What can be asked about a design: the names that queries use, the meaning of `deadlock`, and the built-in checks.
#pragma once

#include "uml_time/translation/system.hpp"

namespace uml_time::translation {

// `is_alive`: something can still happen.
[[nodiscard]] Expr deadlock(System& system, const Expr& is_alive);

// Fills in the vocabulary, the queries and the warnings.
void add_checks(System& system, query::Specification& specification);

// If the design reads an attribute that unreadable code may change, every verdict may depend on it.
void spread_doubt(model::Network& network);

} // namespace uml_time::translation
