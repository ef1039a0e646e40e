// Writes, translates and checks small designs.
#pragma once

#include <string>
#include <vector>

#include "query/parser.hpp"
#include "support/catch.hpp"
#include "uml_time/read.hpp"
#include "uml_time/translation/translate.hpp"
#include "verify/verify.hpp"

namespace designs {

inline std::string block(const std::string& name, const std::string& lines) {
  return "@startuml " + name + "\n" + lines + "\n@enduml\n";
}

// The object a, alone.
inline std::string single(const std::string& attributes, const std::string& machine) {
  return block("system", "class A {\n" + attributes + "\n}\nobject \"a : A\" as a") + block("A", machine);
}

inline uml_time::Design read(const std::string& text) {
  return uml_time::read_plantuml(syntax::make_source("design.puml", text));
}

inline evidence::Answer answer(const uml_time::Design& design, const std::string& formula) {
  const query::Specification specification = uml_time::translate(design);
  const query::Query query = query::parse_query(query::query_text("query", formula), *specification.vocabulary);
  return verify::check(*specification.network, {&query, 1}).answers.front();
}

// As in expected.tsv, or else the reason why there is no verdict.
inline std::string outcome(const evidence::Answer& answer) {
  using Kind = evidence::Value::Kind;
  if (!answer.values.empty()) {
    const evidence::Value& value = answer.values.front();
    return value.kind == Kind::Number ? value.number.to_string() : value.kind == Kind::None ? "none" : "unbounded";
  }
  return answer.verdict == evidence::Verdict::Holds   ? "holds"
         : answer.verdict == evidence::Verdict::Fails ? "fails"
                                                      : answer.reason;
}

struct Claim {
  std::string formula;
  std::string expected = "holds";
};

inline void expect(const uml_time::Design& design, const std::vector<Claim>& claims) {
  for (const Claim& claim : claims) {
    INFO(claim.formula);
    CHECK(outcome(answer(design, claim.formula)) == claim.expected);
  }
}

inline void expect(const std::string& text, const std::vector<Claim>& claims) {
  expect(read(text), claims);
}

inline bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

} // namespace designs
