// The fixpoints against the region graph, on random networks. Every run that they give must replay.
#include "evidence/trace.hpp"
#include "oracle/generator.hpp"
#include "oracle/oracle.hpp"
#include "support/catch.hpp"
#include "tctl/checker.hpp"

namespace {

using query::Formula;
using Kind = Formula::Kind;

// Nothing if the region graph is too large.
template <class Ask>
auto expected(Ask ask) -> std::optional<decltype(ask())> {
  try {
    return ask();
  } catch (const oracle::GaveUp&) {
    return std::nullopt;
  }
}

bool is_existential(const Formula& formula) {
  return formula.kind == Kind::Reset ? is_existential(formula.operands[0])
                                     : formula.kind == Kind::EF || formula.kind == Kind::EG || formula.kind == Kind::EU;
}

} // namespace

TEST_CASE("formulas agree with the region graph, and their evidence replays") {
  int compared = 0;
  const int networks = support::rounds(50);
  for (int seed = 0; seed < networks; ++seed) {
    oracle::Generator generator(seed);
    const model::Network& network = generator.network();
    CAPTURE(seed, oracle::describe(network));
    const std::vector formulas{generator.formula(1), generator.formula(1), generator.formula(), generator.formula()};
    tctl::Checker checker{network, formulas};
    base::Budget budget{{.seconds = 60}};
    for (const Formula& formula : formulas) {
      CAPTURE(formula.text);
      const bool verdict = checker.holds(formula, budget);
      if (const auto truth = expected([&] { return oracle::holds(network, formula); })) {
        CHECK(verdict == *truth);
        ++compared;
      }
      std::optional<product::Path> path;
      CHECK_NOTHROW(path = checker.evidence(formula, budget));
      CHECK(path.has_value() == (verdict == is_existential(formula)));
      if (path) {
        CHECK_NOTHROW(evidence::make_trace(network, *path, budget));
      }
    }
  }
  CHECK(compared > 3 * networks);
}

TEST_CASE("response times agree with the region graph, and their runs replay") {
  int numbers = 0;
  const int networks = support::rounds(60);
  for (int seed = 0; seed < networks; ++seed) {
    oracle::Generator generator(seed);
    const model::Network& network = generator.network();
    const std::vector sides{generator.predicate(), seed % 4 == 0 ? generator.formula(1) : generator.predicate()};
    CAPTURE(seed, oracle::describe(network), sides[0].text, sides[1].text);
    base::Budget budget{{.seconds = 60}};
    const tctl::Response response = tctl::Checker{network, sides}.response(sides[0], sides[1], budget);
    if (const auto truth = expected([&] { return oracle::response(network, sides[0], sides[1]); })) {
      CHECK(base::index(response.kind) == base::index(truth->kind));
      CHECK(response.time.to_string() == truth->number.to_string());
      CHECK(response.attained == truth->attained);
      numbers += truth->kind == oracle::Value::Kind::Number ? 1 : 0;
    }
    CHECK(response.path.has_value() == (response.kind != tctl::Response::Kind::None));
    if (response.path) {
      CHECK_NOTHROW(evidence::make_trace(network, *response.path, budget));
    }
  }
  CHECK(numbers > networks / 10);
}
