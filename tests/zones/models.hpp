// Models and queries from text, for the tests of the search.
#pragma once

#include <string>
#include <vector>

#include <fmt/core.h>

#include "formats/uppaal.hpp"
#include "query/parser.hpp"
#include "verify/verify.hpp"

namespace models {

// Mutual exclusion holds if `wait` is at least 2.
inline std::string fischer(int processes, int wait) {
  return fmt::format(R"(int id; typedef int[1,{}] pid;
    process P(const pid me) {{ clock x; state a, req {{x <= 2}}, wait, cs; init a;
      trans a -> req {{guard id == 0; assign x = 0;}}, req -> wait {{assign x = 0, id = me;}},
        wait -> req {{guard id == 0; assign x = 0;}}, wait -> cs {{guard x > {} && id == me;}}, cs -> a {{assign id = 0;}}; }}
    system P;)",
                     processes, wait);
}

struct Case {
  Case(const std::string& xta, const std::vector<std::string>& formulas)
      : model{formats::read_uppaal_xta(syntax::make_source("model.xta", xta))} {
    for (const std::string& formula : formulas) {
      queries.push_back(query::parse_query(query::query_text("query", formula), *model.vocabulary));
    }
  }

  [[nodiscard]] std::vector<evidence::Answer> check(const verify::Options& options = {}) const {
    return verify::check(*model.network, queries, options).answers;
  }

  query::Specification model;
  std::vector<query::Query> queries;
};

// Such as "holds fails 7 <2.5 unbounded": a value stands for its verdict, with < if it is not attained.
inline std::string summary(const std::vector<evidence::Answer>& answers) {
  constexpr std::array verdicts{"holds", "fails", "unknown", "unsupported", "error"};
  std::string text;
  for (const evidence::Answer& answer : answers) {
    text += answer.values.empty() ? fmt::format(" {}", verdicts[base::index(answer.verdict)]) : "";
    for (const evidence::Value& value : answer.values) {
      text += value.kind == evidence::Value::Kind::Number ? (value.attained ? " " : " <") + value.number.to_string()
              : value.kind == evidence::Value::Kind::None ? " none"
                                                          : " unbounded";
    }
  }
  return text.substr(1);
}

} // namespace models
