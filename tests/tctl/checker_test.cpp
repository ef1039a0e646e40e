// The meaning of formulas and the shape of their evidence, on models small enough to solve by hand.
#include "tctl/checker.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "evidence/trace.hpp"
#include "formats/tchecker.hpp"
#include "query/parser.hpp"
#include "support/catch.hpp"

namespace {

using product::Ending;

class Model {
public:
  explicit Model(const syntax::SourcePtr& file) : specification_{formats::read_tchecker(file)} {}
  // One process P with the clocks x and y and the event e.
  explicit Model(const std::string& body)
      : Model{syntax::make_source("test.tck", "system:s\nevent:e\nclock:1:x\nclock:1:y\nprocess:P\n" + body)} {}

  [[nodiscard]] model::Network& network() const { return *specification_.network; }

  [[nodiscard]] query::Query parse(const query::QueryText& text) const {
    query::Query query = query::parse_query(text, *specification_.vocabulary);
    REQUIRE(query.reason.empty());
    return query;
  }

  // Points at the query until the next call.
  tctl::Checker& ask(const std::string& text) {
    query_ = parse(query::query_text("query", text));
    return checker_.emplace(network(), std::vector{query_.formula, query_.answer});
  }

  bool holds(const std::string& text) { return ask(text).holds(query_.formula, budget_); }
  bool fails_only_by_zeno_runs(const std::string& text) {
    return ask(text).fails_only_by_zeno_runs(query_.formula, budget_);
  }
  tctl::Response response(const std::string& text) {
    return ask(text).response(query_.formula, query_.answer, budget_);
  }

  evidence::Trace replay(const std::optional<product::Path>& path) {
    REQUIRE(path);
    return evidence::make_trace(network(), *path, budget_);
  }
  evidence::Trace trace(const std::string& text) { return replay(ask(text).evidence(query_.formula, budget_)); }

private:
  query::Specification specification_;
  query::Query query_;
  std::optional<tctl::Checker> checker_;
  base::Budget budget_{{.seconds = 60}};
};

base::Rational end_of(const evidence::Trace& trace) {
  return base::Rational::parse(trace.moments.back().time).value();
}

// A must be left by time 5, but can loop without end before that.
const std::string zeno_loop = "location:P:A{initial: : invariant:x<=5}\nlocation:P:B{}\n"
                              "edge:P:A:A:e\nedge:P:A:B:e{provided:x==5}\n";

// A ticks every 1 for as long as it likes.
const std::string ticking = "location:P:A{initial: : invariant:x<=1}\nlocation:P:B{}\n"
                            "edge:P:A:A:e{provided:x==1 : do:x=0}\nedge:P:A:B:e\n";

} // namespace

TEST_CASE("the three-state example answers as its comments say") {
  Model model{syntax::read_source("examples/three-states.tck")};
  std::vector<query::Formula> formulas;
  for (const query::QueryText& text : query::split_query_file(syntax::read_source("examples/three-states.q"))) {
    formulas.push_back(model.parse(text).formula);
  }
  REQUIRE(formulas.size() == 2);
  tctl::Checker checker{model.network(), formulas};
  base::Budget budget;
  CHECK(checker.holds(formulas[0], budget));
  CHECK_FALSE(checker.evidence(formulas[0], budget));
  CHECK_FALSE(checker.holds(formulas[1], budget));
  const base::Rational arrival = end_of(model.replay(checker.evidence(formulas[1], budget)));
  CHECK((arrival > 3 && arrival < 4));
}

TEST_CASE("TCTL ignores a Zeno run that could be left, and UPPAAL's forms do not") {
  Model model{zeno_loop};
  CHECK(model.holds("AF P.B"));
  CHECK(model.holds("AF[==5] P.B"));
  CHECK_FALSE(model.holds("AF[<5] P.B"));
  CHECK(model.fails_only_by_zeno_runs("A<> P.B"));
  CHECK_FALSE(model.fails_only_by_zeno_runs("A<> false"));
  CHECK(model.trace("A<> P.B").ending == Ending::ZenoLoop);
  CHECK(model.trace("A<> false").ending == Ending::EndlessDelay);
}

TEST_CASE("an exit at the very end of an invariant is no deadlock", "[pitfall]") {
  Model model{"location:P:A{initial: : invariant:x<=5}\nedge:P:A:A:e{provided:x==5 : do:x=0}\n"};
  CHECK(model.holds("AG !(deadlock || timelock)"));
}

TEST_CASE("a run into a lock counts") {
  Model model{"location:P:A{initial: : invariant:x<5}\nlocation:P:B{}\nedge:P:A:B:e{provided:x<=2}\n"};
  CHECK(model.holds("AG (timelock imply x > 2)"));
  CHECK(model.holds("AG ((P.A && x > 2) imply (timelock && deadlock))"));
  CHECK(model.trace("AF P.B").ending == Ending::Deadlock);
  CHECK(model.trace("AG !timelock").ending == Ending::Timelock);
  CHECK(model.response("response(P.A, P.B)").kind == tctl::Response::Kind::Unbounded);
}

TEST_CASE("a run into a timelock goes on to its cause") {
  const std::string start = "location:P:A{initial: : invariant:x<=3}\nlocation:P:B{invariant:x<=3}\n"
                            "edge:P:A:B:e{provided:x==3}\n";
  const evidence::Trace stuck = Model{start}.trace("AG !timelock");
  CHECK(stuck.ending == Ending::Timelock);
  CHECK(end_of(stuck) == 3);
  const evidence::Trace spinning = Model{start + "edge:P:B:B:e{}\n"}.trace("AG !timelock");
  CHECK(spinning.ending == Ending::ZenoLoop);
  CHECK(spinning.moments.at(spinning.loop_start).time == "3");
}

TEST_CASE("until needs either side, not the left one, before its goal") {
  Model model{"location:P:A{initial:}\n"};
  CHECK(model.holds("A(x <= 2 U x > 2)"));
  CHECK_FALSE(model.holds("E(x < 2 U x > 2)"));
  CHECK(model.holds("A(x < 1 U[==3] x >= 1)"));
  CHECK(model.holds("AG reset z in AF (z == 1/2 && x >= 1/2)"));
}

TEST_CASE("a witness ends with the delay that makes its goal true", "[pitfall]") {
  CHECK(end_of(Model{zeno_loop}.trace("EF (P.B && EF[<=1] y == 9)")) == 9);
}

TEST_CASE("a loop may start in the initial state", "[pitfall]") {
  const evidence::Trace trace = Model{ticking}.trace("AF P.B");
  CHECK(trace.ending == Ending::Loop);
  const auto prefix = std::span{trace.moments}.first(trace.loop_start);
  CHECK(std::ranges::all_of(prefix, [](const evidence::Moment& moment) { return moment.firings.empty(); }));
}

TEST_CASE("a loop that lets time pass is found beside loops that do not") {
  Model model{"location:P:A{initial: : invariant:x<=3}\nlocation:P:B{invariant:x<=3}\n"
              "edge:P:A:A:e\nedge:P:A:B:e\nedge:P:B:B:e\nedge:P:B:A:e{do:x=0}\n"};
  CHECK(model.trace("EG true").ending == Ending::Loop);
}

TEST_CASE("a loop avoids what it must without leaning on the timer") {
  Model model{"location:P:A{initial: : invariant:x<=3}\nlocation:P:B{invariant:x<=3}\n"
              "edge:P:A:B:e{provided:x>=1}\nedge:P:B:A:e{do:x=0}\n"};
  CHECK(model.trace("EG (P.B imply x == 3)").ending == Ending::Loop);
}

TEST_CASE("a far bound does not cost a round for each turn of a loop") {
  Model model{ticking};
  CHECK_FALSE(model.holds("AF[<=1000000000000] P.B"));
  CHECK(model.trace("AF[<=1000000000000] P.B").ending == Ending::Loop);
}

TEST_CASE("a huge invariant does not cost a round for each tick") {
  Model model{"location:P:A{initial: : invariant:x<=1000000001}\nedge:P:A:A:e{provided:y<=2 || x>=1}\n"};
  CHECK(model.holds("timelock"));
}

TEST_CASE("assigned clocks have exactly their values", "[pitfall]") {
  Model model{"location:P:A{initial:}\nlocation:P:B{urgent:}\nedge:P:A:B:e{provided:x==2 : do:y=x+3;x=7}\n"};
  CHECK(model.holds("AG (P.B imply (x == 7 && y == 5))"));
  CHECK(model.holds("EF[==2] P.B"));
}

TEST_CASE("response times are exact") {
  Model model{"location:P:A{initial: : invariant:x<7}\nlocation:P:B{}\nlocation:P:C{}\nedge:P:A:B:e\n"};
  const tctl::Response open = model.response("response(P.A, P.B)");
  CHECK(open.time == 7);
  CHECK_FALSE(open.attained);
  CHECK(end_of(model.replay(open.path)) >= base::Rational{69, 10});
  const tctl::Response just_after = model.response("response(x == 0, x > 2)");
  CHECK(just_after.time == 2);
  CHECK(just_after.attained);
  CHECK(model.response("response(P.C, P.B)").kind == tctl::Response::Kind::None);
  CHECK(model.response("response(P.B, P.B)").kind == tctl::Response::Kind::Number);
}

TEST_CASE("a checker outlives a limit, and refuses stopwatches") {
  Model model{ticking};
  const std::vector formulas{model.parse(query::query_text("query", "EF[==1000000000] (P.A && x == 0)")).formula,
                             model.parse(query::query_text("query", "AG EF P.B")).formula};
  tctl::Checker checker{model.network(), formulas};
  base::Budget brief{{.seconds = 0.01}};
  CHECK_THROWS_AS(checker.holds(formulas[0], brief), base::LimitReached);
  base::Budget ample;
  CHECK(checker.holds(formulas[1], ample));

  model.network().clocks.back().running = model::at({}, {});
  CHECK_THROWS_AS(model.holds("AG EF P.B"), base::Unsupported);
}
