// Queries that travel in comments: `check NAME: FORMULA`.
#pragma once

#include "uml_time/design.hpp"

namespace uml_time {

// Adds the query that `comment` is to the design, or a warning if it nearly is one. In a sketch, where "check this:
// that" is likely to be prose, a query needs a temporal operator.
void read_check(const syntax::Slice& comment, Design& design);

// For text that cannot hold a query, such as a note: warns if it looks like one.
void warn_of_check(const syntax::Slice& text, Design& design);

} // namespace uml_time
