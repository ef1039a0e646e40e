#include "base/errors.hpp"
#include "export/round_trip.hpp"
#include "oracle/generator.hpp"
#include "verify/load.hpp"

namespace {

using round_trip::keeps_answers;

std::vector<query::Query> queries_of(const query::Specification& model, const std::string& lines) {
  return round_trip::parse_all(model, query::split_query_file(syntax::make_source("queries", lines)));
}

void check_both(const query::Specification& model, const std::string& lines, base::Rational unit = 1) {
  const auto queries = lines.empty() ? round_trip::parse_all(model, model.queries) : queries_of(model, lines);
  for (const bool to_uppaal : {false, true}) {
    CHECK(keeps_answers(to_uppaal, *model.network, queries, unit));
  }
}

query::Specification xta(const std::string& text) {
  return formats::read_uppaal_xta(syntax::make_source("m.xta", text));
}

std::string refusal(const query::Specification& model) {
  try {
    round_trip::convert(false, *model.network);
  } catch (const base::Unsupported& reason) {
    return reason.what();
  }
  return "converted";
}

} // namespace

TEST_CASE("random networks keep their verdicts in both formats") {
  int kept = 0;
  for (int seed = 0; seed < support::rounds(120); ++seed) {
    const bool to_uppaal = seed % 2 == 0;
    oracle::Generator generator(seed, {.priorities = to_uppaal, .faults = false, .transient = seed % 3 == 0});
    CAPTURE(seed, oracle::describe(generator.network()));
    for (const query::Formula& formula : {query::temporal(query::Formula::Kind::EF, {generator.predicate()}),
                                          generator.formula(1), generator.formula()}) {
      try {
        kept +=
            keeps_answers(to_uppaal, generator.network(), {{.formula = formula, .formula_clocks = {"z", "w"}}}) ? 1 : 0;
      } catch (const base::Unsupported&) {
        break;
      }
    }
  }
  CHECK(kept > 250);
}

TEST_CASE("UML designs keep their verdicts and values, in milliseconds") {
  for (const char* name : {"crossing", "crossing-slow-gate", "alternating-bit", "microwave"}) {
    CAPTURE(name);
    check_both(verify::load(std::string{"examples/"} + name + ".puml"), "", {1, 1000});
  }
}

TEST_CASE("functions, selects, arrays and channels of every kind are kept") {
  check_both(xta(R"(
    const int N = 3; typedef int[0,N-1] id; const int wait[N] = {2, 5, 3};
    id queue[N]; int[0,N] length; int[0,9] heard; chan ask[N]; urgent chan go[N]; broadcast chan bell;
    bool queued(id e) { int i; for (i = 0; i < length; i++) { if (queue[i] == e) return true; } return false; }
    void push(id e) { queue[length++] = e; }
    void pop() { int i = 0; length--; while (i < length) { queue[i] = queue[i + 1]; i++; } queue[i] = 0; }
    process Client(const id me) {
      clock x; state idle, waiting, busy {x <= wait[me]}; init idle;
      trans idle -> waiting {sync ask[me]!;}, waiting -> busy {sync go[me]?; assign x = 0;},
            busy -> idle {guard x == wait[me]; sync bell!;}, idle -> idle {guard me > 0; sync bell?; assign heard = me;};
    }
    process Server() {
      state free, taken; init free;
      trans free -> free {select e : id; guard !queued(e); sync ask[e]?; assign push(e);},
            taken -> taken {select e : id; guard !queued(e); sync ask[e]?; assign push(e);},
            free -> taken {guard length > 0; sync go[queue[0]]!;}, taken -> free {sync bell?; assign pop();};
    }
    system Client, Server;)"),
             "A[] not deadlock\nE<> queued(0) && queued(2) && heard == 1\nA[] Client(0).busy + Client(1).busy <= 1\n"
             "Client(0).waiting --> Client(0).busy\nresponse(Client(0).waiting, Client(0).busy)\nsup: length\n"
             "E[] heard == 0\n");
}

TEST_CASE("bit operators and references to locals compute the same") {
  check_both(xta(R"(
    int[0,7] a, b; int[0,255] r;
    void twice(int[0,255]& v) { v = v * 2; }
    int mix() { int[0,255] t = a ^ b; twice(t); return t + (a & 5) + (a | b) + ((a << (b & 1)) >> 1); }
    process P() {
      state s, t; init s; trans s -> t {select i : int[0,7], j : int[0,7]; assign a = i, b = j, r = mix();};
    }
    system P;)"),
             "A[] r == 2 * (a ^ b) + (a & 5) + (a | b) + ((a << (b & 1)) >> 1)\nsup: r\n");
}

TEST_CASE("a fault stays an error, and a step out of range stays disabled") {
  check_both(xta("int[0,2] n; process P() { state a; init a; trans a -> a {assign n++;}; } system P;"), "A[] n < 3");
  check_both(formats::read_tchecker(syntax::make_source("m.tck", R"(system:s
    event:a
    int:1:0:2:0:n
    process:P
    location:P:p{initial:}
    location:P:q{initial: : labels: other}
    edge:P:p:p:a{do: n = n + 1})")),
             "EF (deadlock && n == 2)\nAG n < 3\nAF (n == 2 || other)\nP.p\n");
}

TEST_CASE("what a format lacks is refused by name") {
  const std::string processes = "process P() { state a; init a; } process Q() { state a; init a; }";
  CHECK(refusal(xta(processes + "system P < Q;")) == "the TChecker format cannot express priorities");
  CHECK(refusal(xta("clock x; process P() { state a {x' == 0}; init a; } system P;")) ==
        "the TChecker format cannot express stopwatches");
}

TEST_CASE("names stay text in a drawing, and become identifiers elsewhere") {
  model::Network network{.name = "a \"b\""};
  network.processes.add({.name = "int", .locations = {{.name = "<\"x\"> & y", .initial = true}}});
  CHECK(formats::write_dot(network).find(R"(label="<\"x\"> &amp; y\l")") != std::string::npos);
  CHECK(formats::write_tchecker(network).model.ends_with("process:int_2\nlocation:int_2:x_y{initial:}\n"));
}
