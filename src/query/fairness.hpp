// The `fair` lines of a design or a query file.
#pragma once

#include "query/formula_builder.hpp"

namespace query {

[[nodiscard]] bool is_assumption(const syntax::Cursor& cursor);

// Whether it is a `fair often`, the one kind that can leave a state without a fair path.
[[nodiscard]] bool may_leave_no_run(const syntax::Cursor& assumption);

// Adds what the line assumes to the query. Throws syntax::InputError or base::Unsupported.
void add_assumption(syntax::Cursor cursor, FormulaBuilder& builder, Query& query);

// Whether it speaks of where paths go in the end.
[[nodiscard]] bool depends_on_fairness(const Query& query);

} // namespace query
