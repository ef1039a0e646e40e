// verify::check against the region graph: whichever algorithm it picks must give the same answer.
#include <fmt/core.h>

#include "oracle/generator.hpp"
#include "oracle/oracle.hpp"
#include "support/catch.hpp"
#include "verify/verify.hpp"

namespace {

using evidence::Verdict;
using query::Formula;
using query::Query;
using Kind = Formula::Kind;

const base::Rational clock_limit = 8;

Query truth(Formula formula, std::string text) {
  return {.text = std::move(text), .formula = std::move(formula)};
}

// The shapes that have algorithms of their own, and one formula of any shape.
std::vector<Query> queries_about(oracle::Generator& generator) {
  const bool timed = generator.random().percent(25);
  const Formula p = timed ? generator.predicate() : generator.discrete_predicate();
  const Formula q = timed ? generator.predicate() : generator.discrete_predicate();
  const Formula r = generator.predicate();
  const query::Interval interval = generator.interval();
  const query::Interval deadline{.upper = generator.random().between(0, 4),
                                 .upper_strict = generator.random().percent(40)};
  const auto whenever_p = [&](Formula then) {
    return query::temporal(Kind::AG, {query::any_of({query::negation(p), std::move(then)})});
  };
  const std::string names = fmt::format(" with p = {}, q = {}, r = {}, I = {}, D = {}", p.text, q.text, r.text,
                                        oracle::describe(interval), oracle::describe(deadline));
  const Formula any = generator.formula();
  const query::Measure clock{model::clock(generator.clock())};
  const query::Measure data{model::variable(model::VariableId{0})};
  const std::string measures = fmt::format("{{r}}: x{}, i", clock.expr->id);
  std::vector<Query> queries{
      truth(query::temporal(Kind::EF, {r}), "EF r"),
      truth(query::temporal(Kind::AG, {r}, interval), "AG[I] r"),
      truth(query::temporal(Kind::EF, {r}, deadline), "EF[D] r"),
      truth(query::temporal(Kind::AG, {query::negation(query::state(generator.network().deadlock))}), "AG !deadlock"),
      truth(query::temporal(Kind::AF, {q}), "AF q"),
      truth(query::temporal(Kind::AF, {q}, deadline), "AF[D] q"),
      truth(query::temporal(Kind::AF, {q}, {}, query::Paths::All), "A<> q"),
      truth(query::temporal(Kind::EG, {q}, {}, query::Paths::All), "E[] q"),
      truth(whenever_p(query::temporal(Kind::AF, {q})), "AG (p imply AF q)"),
      truth(whenever_p(query::temporal(Kind::AF, {q}, deadline)), "AG (p imply AF[D] q)"),
      truth(whenever_p(query::temporal(Kind::AF, {q}, {}, query::Paths::All)), "p --> q"),
      truth(any, any.text),
      {.kind = Query::Kind::Response, .text = "response(p, q)", .formula = p, .answer = q},
      {.kind = Query::Kind::Infimum, .text = "inf" + measures, .formula = r, .measures = {clock, data}}};
  // No method is sure to show that a copied clock is unbounded.
  if (!generator.features().clock_copies) {
    queries.push_back(
        {.kind = Query::Kind::Supremum, .text = "sup" + measures, .formula = r, .measures = {clock, data}});
  }
  for (Query& query : queries) {
    query.text += names;
  }
  return queries;
}

template <class Value>
std::string text_of(const Value& value, bool is_limited) {
  if (value.kind == Value::Kind::None) {
    return "none";
  }
  if (value.kind == Value::Kind::Unbounded || (is_limited && value.number > clock_limit)) {
    return "unbounded";
  }
  return value.number.to_string() + (value.attained ? "" : ", not attained");
}

void compare(const model::Network& network, const Query& query, const evidence::Answer& answer) {
  if (query.kind == Query::Kind::Truth) {
    const bool holds = oracle::holds(network, query.formula);
    CHECK((answer.verdict == Verdict::Holds) == holds);
  } else if (query.kind == Query::Kind::Response) {
    const oracle::Value time = oracle::response(network, query.formula, query.answer);
    CHECK(text_of(answer.values.at(0), false) == text_of(time, false));
  }
  for (std::size_t i = 0; i < query.measures.size(); ++i) {
    const bool supremum = query.kind == Query::Kind::Supremum;
    const oracle::Value truth = oracle::extremum(network, query.formula, query.measures[i].expr, supremum, clock_limit);
    CHECK(text_of(answer.values.at(i), true) == text_of(truth, true));
  }
}

} // namespace

TEST_CASE("every algorithm that the planner picks agrees with the region graph") {
  const verify::Engine engine = GENERATE(verify::Engine::Explicit, verify::Engine::Symbolic);
  int compared = 0;
  const int networks = support::rounds(20);
  for (int seed = 0; seed < networks; ++seed) {
    oracle::Generator generator(seed);
    const model::Network& network = generator.network();
    CAPTURE(engine, seed, oracle::describe(network));
    const std::vector<Query> queries = queries_about(generator);
    const verify::Results results = verify::check(network, queries, {.limits = {.seconds = 60}, .engine = engine});
    const bool faults =
        !oracle::holds(network, query::temporal(Kind::AG, {query::state(model::faulted(model::FaultKind::None))}));
    for (std::size_t i = 0; i < queries.size(); ++i) {
      const evidence::Answer& answer = results.answers[i];
      CAPTURE(queries[i].text, answer.reason, answer.statistics.algorithm);
      if (answer.verdict != Verdict::Holds && answer.verdict != Verdict::Fails) {
        CHECK((faults && answer.verdict == Verdict::Error));
        continue;
      }
      try {
        compare(network, queries[i], answer);
        ++compared;
      } catch (const oracle::GaveUp&) { // NOLINT(bugprone-empty-catch): the count below guards against too many.
      }
    }
  }
  CHECK(compared > 10 * networks);
}
