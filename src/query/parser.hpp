// From the text of queries to formulas.
#pragma once

#include <span>
#include <vector>

#include "query/formula.hpp"
#include "query/specification.hpp"

namespace query {

// Never throws for a bad query: that gives Kind::Malformed or Kind::Unsupported, with the reason.
// The text may start with `name:`. Parsing may add scratch slots, functions and fault types to the network, so parse
// every query before building anything from the network.
[[nodiscard]] Query parse_query(const QueryText& text, Vocabulary& vocabulary);

// Whether it is a `fair` line.
[[nodiscard]] bool is_assumption(const QueryText& text, const Vocabulary& vocabulary);

// The `fair` lines among the texts apply to all the others, and give a query of their own only if they are malformed.
[[nodiscard]] std::vector<Query> parse_queries(std::span<const QueryText> texts, Vocabulary& vocabulary);

// A condition on one state, such as `--observe` takes. Throws syntax::InputError or base::Unsupported.
[[nodiscard]] model::Expr parse_predicate(const syntax::Slice& text, Vocabulary& vocabulary);

// A query given on the command line; `origin` stands where a file's name would.
[[nodiscard]] QueryText query_text(std::string origin, std::string text);

// The queries of a file: one on each line, with // and /* */ comments, and \ to continue a line.
[[nodiscard]] std::vector<QueryText> split_query_file(const syntax::SourcePtr& file);

} // namespace query
