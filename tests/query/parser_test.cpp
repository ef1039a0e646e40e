#include "query/parser.hpp"

#include "formats/tchecker.hpp"
#include "support/catch.hpp"

namespace {

using base::Rational;
using model::Op;
using query::Formula;
using query::Query;

struct Model {
  query::Specification specification = formats::read_tchecker(syntax::make_source("m", R"(
    system:s
    clock:1:x
    clock:1:y
    int:1:0:9:0:n
    int:2:0:9:0:EF
    int:1:0:9:0:sup
    process:P
    location:P:A{initial: : labels: green}
    location:P:E
    location:P:U{labels: deadlock_free, a-b}
  )"));

  Query parse(const std::string& text) const {
    return query::parse_query(query::query_text("q", text), *specification.vocabulary);
  }

  Formula formula(const std::string& text) const {
    const Query query = parse(text);
    INFO(text << ": " << query.reason);
    REQUIRE(query.kind == Query::Kind::Truth);
    return query.formula;
  }

  bool same(const std::string& a, const std::string& b) const { return formula(a) == formula(b); }
};

} // namespace

TEST_CASE_METHOD(Model, "bounds") {
  CHECK(formula("EF[<5] A").interval == query::Interval{0, false, 5, true});
  CHECK(formula("EG[==1/3] A").interval == query::Interval{Rational{1, 3}, false, Rational{1, 3}, false});
  CHECK(formula("AG[>=2] A").interval == query::Interval{2, false});
  CHECK(formula("A(A U[>2,<=5.5] E)").interval == query::Interval{2, true, Rational{11, 2}, false});
  CHECK(same("AF[2,5] A", "AF[>=2,<=5] A"));
}

TEST_CASE_METHOD(Model, "forms that mean the same") {
  CHECK(same("AG A imply EF E", "AG (!P.A || (EF P.E))"));
  CHECK(same("A --> E", "A[] (A imply A<> E)"));
  CHECK(same("E<> A", "EF A"));
  CHECK_FALSE(same("A<> A", "AF A"));
  CHECK(same("forall (i : int[0,1]) EF n == i", "(EF n == 0) and (EF n == 1)"));
  CHECK(same("exists (i : 0..1) EF[i] > 2", "EF[0] > 2 || EF[1] > 2"));
  CHECK(same("EF 3 < x < 4", "EF x > 3 && x < 4"));
}

TEST_CASE_METHOD(Model, "clock comparisons in any arrangement") {
  const model::Expr x = model::clock(model::ClockId{1});
  const model::Expr y = model::clock(model::ClockId{2});
  CHECK(formula("x - y < 1/2").predicate == model::compare_clocks(Op::Less, x, y, model::constant(1), Rational{1, 2}));
  CHECK(formula("5 >= x").predicate == model::compare_clock(Op::LessEqual, model::ClockId{1}, 5));
  CHECK(same("x < y + 2", "x - y < 2"));
  CHECK(same("1 - x + 1 > -y", "x - y < 2"));
  CHECK(same("x <= 1/2 + 1/3", "x <= 5/6"));
  CHECK(same("n == 7/2", "n == 3"));
  CHECK(same("n == 20 - 1 - 2 + 3 - 4 - 5 + 6", "n == 17"));
  CHECK(parse("x + y < 2").kind == Query::Kind::Malformed);
}

TEST_CASE_METHOD(Model, "a long sum is not deep") {
  std::string text = "n";
  for (int i = 0; i < 30000; ++i) {
    text += i % 3 == 0 ? " - n" : " + n";
  }
  int nodes = 0;
  model::visit(formula(text + " > 0").predicate, [&](const model::Expr&) { ++nodes; });
  CHECK(nodes == 60003);
}

TEST_CASE_METHOD(Model, "names that look like keywords") {
  CHECK(same("E(A U U)", "E(P.A U P.U)"));
  CHECK(same("A(U U E)", "A(P.U U P.E)"));
  CHECK(same("EF U && E", "EF (P.U && P.E)"));
  CHECK(same("EF EF[1] == sup", "EF (EF[1] == sup)"));
  CHECK(same("deadlock_free", "\"a-b\""));
  CHECK(formula("deadlock").predicate == model::stuck());
  CHECK(formula("!timelock").operands.at(0).kind == Formula::Kind::Timelock);
  CHECK(parse("sup: sup").kind == Query::Kind::Supremum);
  CHECK(parse("sup: AG A").name == "sup");
}

TEST_CASE_METHOD(Model, "formula clocks, values and premises") {
  const Query timed = parse("reset z in EF (z > 1 && reset w in AF w < 2)");
  CHECK(timed.formula_clocks == std::vector<std::string>{"z", "w"});
  CHECK(timed.formula.clock == model::ClockId{3});
  CHECK(parse("(reset z in EF A) && z > 1").kind == Query::Kind::Malformed);
  const Query least = parse("inf{A}: x, n + 1");
  REQUIRE(least.measures.size() == 2);
  CHECK(least.measures[0].expr->op == Op::Clock);
  CHECK(least.measures[1].text == "n + 1");
  CHECK(parse("response(A, E)").answer == formula("E"));
  CHECK(parse("AG (A && n > 1 imply E || U)").premises.at(0).text == "A && n > 1");
}

TEST_CASE_METHOD(Model, "what is refused says why") {
  CHECK(parse("AG gren").reason == "q:1:4: unknown name 'gren'; did you mean 'green'?");
  for (const char* text : {"", "AG", "EF[5] A", "EF[5,2] A", "EF[<n] A", "EF n = 1", "E(A U)", "LTL G nothing"}) {
    CHECK(parse(text).kind == Query::Kind::Malformed);
  }
  for (const auto& [text, word] : {std::pair{"LTL G (A imply X (E U U))", "LTL"},
                                   {"Pr[<=9](<> A)", "Pr"},
                                   {"simulate [<=9] {n}", "simulate"},
                                   {"E[<=9; 5](max: n)", "statistical"},
                                   {"strategy S = control: A[] A", "strategy"},
                                   {"A<> A under S", "under"}}) {
    const Query query = parse(text);
    CHECK(query.kind == Query::Kind::Unsupported);
    CHECK(query.reason.find(word) != std::string::npos);
  }
}

TEST_CASE_METHOD(Model, "times have units everywhere or nowhere") {
  CHECK(parse("EF[<5] nothing").kind == Query::Kind::Malformed);
  CHECK(formula("EF[<=5ms] x > n * 1ms && y == 0").interval.upper == Rational{1, 200});
  CHECK(parse("EF x > 3").reason.starts_with("q:1:8: this time has no unit, but the one at q:1:6 has one"));
  CHECK(parse("EF x > 3s + 1").kind == Query::Kind::Malformed);
}

TEST_CASE_METHOD(Model, "query files") {
  const auto texts = query::split_query_file(syntax::make_source(
      "f",
      "\xEF\xBB\xBF// it's\r\n/* a\r\nb */\r\nno-crash 2: AG /* c */ A \\\r\n || E // d\r\n\r\n# e\nEF (\nsup: n"));
  REQUIRE(texts.size() == 3);
  const auto old_mac = query::split_query_file(syntax::make_source("f", "// a\rAG \\\rA\r// b\r EF E"));
  REQUIRE(old_mac.size() == 2);
  CHECK(old_mac[1].where.to_string() == "f:5:2");
  const Query first = query::parse_query(texts[0], *specification.vocabulary);
  CHECK(first.name == "no-crash 2");
  CHECK(first.text == "AG A || E");
  CHECK(query::parse_query(texts[1], *specification.vocabulary).reason.starts_with("f:8:5:"));
  CHECK(query::parse_query(texts[2], *specification.vocabulary).kind == Query::Kind::Supremum);
}
