// Asks queries of a model that is given as text.
#pragma once

#include <string>
#include <vector>

#include "formats/tchecker.hpp"
#include "query/parser.hpp"
#include "support/catch.hpp"
#include "verify/verify.hpp"

namespace asking {

inline query::Specification automata(const std::string& text) {
  return formats::read_tchecker(syntax::make_source("test.tck", "system:s\nevent:a\nevent:b\nevent:c\n" + text));
}

// The lines are those of a query file. This answers the last.
inline evidence::Answer answer(const query::Specification& model, const std::string& lines) {
  const auto queries =
      query::parse_queries(query::split_query_file(syntax::make_source("q", lines)), *model.vocabulary);
  return verify::check(*model.network, {&queries.back(), 1}, {.limits = {.seconds = 60}}).answers.front();
}

// A verdict, a value, or else the reason why there is none.
inline std::string outcome(const evidence::Answer& answer) {
  using Kind = evidence::Value::Kind;
  if (!answer.values.empty()) {
    const evidence::Value& value = answer.values.front();
    return value.kind == Kind::Number ? value.number.to_string() : value.kind == Kind::None ? "none" : "unbounded";
  }
  return !answer.reason.empty() ? answer.reason : answer.verdict == evidence::Verdict::Holds ? "holds" : "fails";
}

inline std::string outcome(const query::Specification& model, const std::string& lines) {
  return outcome(answer(model, lines));
}

} // namespace asking
