// Models with far too many states to list, whose answers are known in closed form.
#include <fmt/core.h>

#include "formats/uppaal.hpp"
#include "query/parser.hpp"
#include "support/catch.hpp"
#include "verify/load.hpp"
#include "verify/verify.hpp"

namespace {

using evidence::Verdict;

class Model {
public:
  explicit Model(query::Specification specification) : model_{std::move(specification)} {}
  // One process, which stays at most 2 in its location l, and at most that in m.
  Model(const std::string& declarations, const std::string& edges)
      : Model{formats::read_uppaal_xta(syntax::make_source(
            "test.xta", fmt::format("clock x; {} process P() {{ state l {{x <= 2}}, m {{x <= 2}}; init l; trans {}; }} "
                                    "system P;",
                                    declarations, edges)))} {}

  verify::Options options{.limits = {.seconds = 60}};

  evidence::Answer check(const std::string& text) {
    const query::Query query = query::parse_query(query::query_text("query", text), *model_.vocabulary);
    return verify::check(*model_.network, {&query, 1}, options).answers.at(0);
  }
  Verdict verdict(const std::string& text) { return check(text).verdict; }
  std::string value(const std::string& text) { return check(text).values.at(0).number.to_string(); }
  [[nodiscard]] evidence::Exploration explore() const { return verify::explore(*model_.network, options); }

private:
  query::Specification model_;
};

bool is_symbolic(const base::Statistics& statistics) {
  return statistics.algorithm.starts_with("symbolic");
}

Model shift_register() {
  return {"bool s[70]; void shift(bool v) { int i; for (i = 69; i > 0; i--) s[i] = s[i - 1]; s[0] = v; }",
          "l -> l { select v : int[0,1]; guard x >= 1; assign shift(v), x = 0; }"};
}

} // namespace

TEST_CASE("auto switches when the explicit search drowns, and counts past 2^64") {
  const evidence::Exploration exploration = shift_register().explore();
  CHECK(exploration.discrete_states == "1180591620717411303424");
  CHECK(is_symbolic(exploration.statistics));
}

TEST_CASE("auto stays explicit where sets of data stay small") {
  const evidence::Exploration exploration =
      Model{"int[0,100000] n;", "l -> l { guard n < 100000; assign n++; }"}.explore();
  CHECK(exploration.discrete_states == "100001");
  CHECK(!is_symbolic(exploration.statistics));
}

TEST_CASE("a shift register with feedback fills its set in as many rounds as it has bits") {
  Model model{"bool r[32]; void shift(bool b) { int i; for (i = 31; i > 0; i--) r[i] = r[i - 1]; "
              "r[0] = b ^ r[31] ^ r[20]; }",
              "l -> l { select b : int[0,1]; assign shift(b); }"};
  model.options.engine = verify::Engine::Symbolic;
  model.options.limits.seconds = 100;
  CHECK(model.explore().discrete_states == "4294967296");
}

TEST_CASE("time and data meet in a shift register") {
  Model model = shift_register();
  model.options.engine = verify::Engine::Symbolic;
  CHECK(model.verdict("EF[<70] s[69]") == Verdict::Fails);
  CHECK(model.check("EF[<=70] s[69] && !s[30]").trace.value().moments.back().time == "70");
  CHECK(model.value("response(s[0], s[9])") == "18");
  CHECK(model.check("AF s[3]").trace.value().ending == product::Ending::Loop);
}

TEST_CASE("registers that one input feeds lie side by side, and a query does not bend a queue of bytes") {
  Model twins{"bool a[60], b[60]; void shift(bool &s[60], bool v) { int i; for (i = 0; i < 59; i++) s[i] = s[i + 1]; "
              "s[59] = v; }",
              "l -> l { select v : int[0,1]; assign shift(a, v), shift(b, v); }"};
  twins.options.engine = verify::Engine::Symbolic;
  CHECK(twins.explore().discrete_states == "1152921504606846976");
  Model queue{"int[0,255] q[12]; void push(int v) { int i; for (i = 11; i > 0; i--) q[i] = q[i - 1]; q[0] = v; }",
              "l -> l { select v : int[0,200]; assign push(v); }"};
  queue.options.engine = verify::Engine::Symbolic;
  CHECK(queue.verdict("EF q[11] == q[0] + 7") == Verdict::Holds);
}

TEST_CASE("two wide words are chosen in one step and compared, and the trace shows them") {
  Model model{"typedef int[0,1073741823] w; w a, b; int[0,2147483647] sum;",
              "l -> m { select u : w, v : w; assign a = u, b = v, sum = a + b; }"};
  CHECK(model.explore().discrete_states == "1152921504606846977");
  CHECK(model.value("sup{a < b}: sum") == "2147483645");
  const evidence::Trace trace = model.check("EF a == b + 12345 && sum == 1000012345").trace.value();
  CHECK(trace.moments.at(1).changes.at(1).value == "500000000");
}

TEST_CASE("a fault that one value in a billion causes is found, with its run") {
  Model model{"int[0,1073741823] a; int b;", "l -> m { select u : int[0,1073741823]; assign a = u; },"
                                             "m -> m { assign b = 1 / (a - 987654321); }"};
  const evidence::Answer answer = model.check("AG b < 2");
  CHECK(answer.verdict == Verdict::Error);
  CHECK(answer.reason.find("division by zero") != std::string::npos);
}

TEST_CASE("a loop that BDDs cannot unroll makes its variable explicit, and no other") {
  Model model{"int[0,30000] n; bool s[40]; int steps() { int k = 0; while (k < n) k++; return k; }",
              "l -> m { assign n = 20000; }, m -> m { select i : int[0,39]; guard steps() > 5; assign s[i] = true; }"};
  model.options.engine = verify::Engine::Symbolic;
  const evidence::Exploration exploration = model.explore();
  CHECK(exploration.discrete_states == "1099511627777");
  CHECK(exploration.statistics.counters.at("symbolic_bits") == 40);
}

TEST_CASE("the split can be overridden, by names that exist") {
  Model model{"bool s[4]; int[0,3] i;", "l -> l { assign s[i] = !s[i], i = (i + 1) % 4; }"};
  model.options.engine = verify::Engine::Symbolic;
  const auto bits = [&] { return model.explore().statistics.counters.at("symbolic_bits"); };
  CHECK(bits() == 4);
  model.options.split = {.keep_explicit = {"s[2]"}, .make_symbolic = {"i"}};
  CHECK(bits() == 5);
  CHECK(model.explore().discrete_states == "8");
  model.options.split.keep_explicit = {"t"};
  CHECK_THROWS_AS(model.explore(), syntax::InputError);
}

TEST_CASE("a limit stops an operation on BDDs, and the next query is unharmed") {
  Model model{"typedef int[0,1073741823] w; w a, b;",
              "l -> m { select u : w; assign a = u, b = (u >> 15) | ((u & 32767) << 15); }"};
  model.options.limits.on_work = [](std::int64_t work) {
    if (work > 20'000) {
      throw base::LimitReached{"enough"};
    }
  };
  const evidence::Answer answer = model.check("AG a >= 0");
  CHECK(answer.verdict == Verdict::Unknown);
  CHECK(answer.reason == "enough");
  Model other = shift_register();
  other.options.engine = verify::Engine::Symbolic;
  CHECK(other.verdict("EF s[5]") == Verdict::Holds);
}

TEST_CASE("the press with forty switches stops within its deadline, and no sooner") {
  Model model{verify::load("examples/press-guard.puml")};
  CHECK(model.verdict("AG (panel.open1 imply AF[<=8ms] press.Stopped)") == Verdict::Holds);
  const evidence::Answer late = model.check("AG (panel.open1 imply AF[<8ms] press.Stopped)");
  CHECK(late.verdict == Verdict::Fails);
  CHECK(late.trace.has_value());
  CHECK(is_symbolic(late.statistics));
}
