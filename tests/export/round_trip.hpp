// Converts a model with its queries, reads the result back, and compares the answers.
#pragma once

#include "formats/export/export.hpp"
#include "formats/tchecker.hpp"
#include "formats/uppaal.hpp"
#include "query/parser.hpp"
#include "support/catch.hpp"
#include "verify/verify.hpp"

namespace round_trip {

inline std::vector<query::Query> parse_all(const query::Specification& model,
                                           const std::vector<query::QueryText>& texts) {
  std::vector<query::Query> queries;
  queries.reserve(texts.size());
  for (const query::QueryText& text : texts) {
    queries.push_back(query::parse_query(text, *model.vocabulary));
  }
  return queries;
}

inline formats::Conversion convert(bool to_uppaal, const model::Network& network,
                                   const std::vector<query::Query>& queries = {}) {
  return (to_uppaal ? formats::write_uppaal : formats::write_tchecker)(network, queries);
}

inline std::vector<evidence::Answer> answers(bool is_uppaal, const formats::Conversion& conversion) {
  const syntax::SourcePtr file = syntax::make_source("converted", conversion.model);
  const query::Specification model = is_uppaal ? formats::read_uppaal_xml(file) : formats::read_tchecker(file);
  const auto queries = parse_all(
      model, is_uppaal ? model.queries : query::split_query_file(syntax::make_source("queries", conversion.queries)));
  return verify::check(*model.network, queries).answers;
}

// `unit` is the converted model's unit of time. False if some query was left out.
inline bool keeps_answers(bool to_uppaal, const model::Network& network, const std::vector<query::Query>& queries,
                          base::Rational unit = 1) {
  const formats::Conversion conversion = convert(to_uppaal, network, queries);
  if (!conversion.left_out.empty()) {
    return false;
  }
  CAPTURE(conversion.model, conversion.queries);
  const std::vector<evidence::Answer> before = verify::check(network, queries).answers;
  const std::vector<evidence::Answer> after = answers(to_uppaal, conversion);
  REQUIRE(after.size() >= before.size());
  for (std::size_t i = 0; i < before.size(); ++i) {
    CAPTURE(i, before[i].formula, before[i].reason, after[i].reason);
    if (before[i].verdict == evidence::Verdict::Unknown || before[i].verdict == evidence::Verdict::Unsupported) {
      continue;
    }
    REQUIRE(after[i].verdict == before[i].verdict);
    for (std::size_t k = 0; k < before[i].values.size(); ++k) {
      const evidence::Value& value = after[i].values.at(k);
      REQUIRE(value.kind == before[i].values[k].kind);
      REQUIRE((value.number * (value.is_time ? unit : 1)).to_string() == before[i].values[k].number.to_string());
    }
  }
  return true;
}

} // namespace round_trip
