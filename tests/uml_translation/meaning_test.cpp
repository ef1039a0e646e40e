#include <algorithm>
#include <sstream>

#include "uml_translation/designs.hpp"

using namespace designs;

namespace {

const std::string with_log = "log : int[0..999999]\nx : int[0..3]";

std::string logs(int digit) {
  return "log = log * 10 + " + std::to_string(digit);
}

// PlantUML has no notation for local transitions.
uml_time::Design with_local(const std::string& text, const std::string& label) {
  uml_time::Design design = read(text);
  for (uml_time::Transition& transition : design.classes.front().machine->transitions) {
    transition.kind = transition.label.starts_with(label) ? uml_time::TransitionKind::Local : transition.kind;
  }
  return design;
}

} // namespace

TEST_CASE("each rule of the semantics gives its expected answers") {
  const std::string folder = "tests/uml_translation/rules/";
  std::istringstream table{syntax::read_source(folder + "expected.tsv")->text};
  std::string file;
  std::string kind;
  Claim claim;
  int rows = 0;
  std::getline(table, kind);
  while (std::getline(table, file, '\t') && std::getline(table, claim.formula, '\t') &&
         std::getline(table, claim.expected, '\t') && std::getline(table, kind)) {
    INFO(file);
    expect(uml_time::read_plantuml(syntax::read_source(folder + file)), {claim});
    ++rows;
  }
  CHECK(rows == 189);
}

TEST_CASE("actions run in the order written", "[pitfall]") {
  expect(single("i : int[0..3]\nj : int[0..3]", "[*] --> S\nS --> T : after(1) / i = i + 1; j = i"),
         {{"AG (a.T imply a.j == 1)"}, {"EF a.T"}});
}

TEST_CASE("an internal after fires once for each stay", "[pitfall]") {
  expect(single(with_log, "[*] --> S\nS : after(1) / x++\nS --> S : after(5) [x == 1]"),
         {{"EF[<6] a.x == 2", "fails"}, {"EF[<=6] a.x == 2"}, {"AG a.x <= 2"}});
}

TEST_CASE("a witness ends with the step into the goal", "[pitfall]") {
  const query::Specification specification =
      uml_time::translate(read(single(with_log, "[*] --> S\nS --> T : after(1) / x = 2")));
  const query::Query query = query::parse_query(query::query_text("query", "EF a.T"), *specification.vocabulary);
  const evidence::Answer found = verify::check(*specification.network, {&query, 1}).answers.front();
  REQUIRE(found.trace);
  std::vector<std::string> fired;
  for (const auto& moment : found.trace->moments) {
    for (const product::EmittedNote& emitted : moment.notes) {
      if (const auto arrow = specification.network->outline.notes[emitted.note].arrow) {
        fired.push_back(specification.network->outline.actors.front().arrows[*arrow].label);
      }
    }
  }
  CHECK(fired == std::vector<std::string>{"", "after(1) / x = 2"});
}

TEST_CASE("a junction is read before the effect that leads to it") {
  expect(single(with_log, "state j1 <<junction>>\nstate j2 <<junction>>\n[*] --> S\n"
                          "S --> j1 : after(1) / x = 1\nj1 --> j2 : [x == 0] / x = 2\n"
                          "j1 --> Late : [x == 1]\nj2 --> Early : [x == 0]\nj2 --> Late : [else]"),
         {{"EF (a.Early && a.x == 2)"}, {"EF a.Late", "fails"}});
}

TEST_CASE("a closed junction disables its transition, so an outer one fires") {
  expect(single(with_log, "state P {\nstate j <<junction>>\n[*] --> S\nS --> j : go / x = 1\n"
                          "j --> T : [x == 1]\n}\n[*] --> P\nP --> Out : go"),
         {{"EF a.Out"}, {"AG a.x == 0"}, {"AG !range_error"}});
}

TEST_CASE("a fork starts each branch, and a join waits for them all") {
  expect(single(with_log, "state f <<fork>>\nstate e <<join>>\n[*] --> f\nf --> A1 : / " + logs(1) + "\nf --> B1 : / " +
                              logs(2) + "\nA1 --> A2 : after(1)\nB1 : do / takes(2..3)\n" +
                              "A2 --> e\nB1 --> e\ne --> Done : / x++"),
         {{"AG (a.log == 12 || a.log == 21)"},
          {"(EF a.log == 12) && EF a.log == 21"},
          {"AG (a.A2 imply a.B1)"},
          {"EF[<2] a.Done", "fails"},
          {"response(a.A1, a.Done)", "3"},
          {"AG a.x <= 1"}});
}

TEST_CASE("a local transition keeps the outer state") {
  const std::string composite = "[*] --> P\nstate P {\n[*] --> P1\nP1 --> P2 : after(2)\n}\nP : entry / " + logs(1) +
                                "\nP1 : entry / " + logs(2) + "\nP1 : exit / " + logs(3) + "\n";
  expect(with_local(single(with_log, composite + "P --> P2 : after(1)"), "after(1)"),
         {{"AG (a.P2 imply a.log == 123)"}, {"EF[<=1] a.P2"}});
  expect(with_local(single(with_log, composite + "P2 --> P : after(1) [x == 0] / x = 1"), "after(1)"),
         {{"EF (a.P1 && a.log == 1232)"}});
  expect(with_local(single(with_log, composite + "P --> P : after(1)"), "after(1)"),
         {{"EF[<=1] a.log == 1232"}, {"response(a.P, a.P2)", "3"}});
}

TEST_CASE("a choice may loop, and sees the arguments of its trigger") {
  expect(single(with_log + "\nput(v : int[1..3])", "state c <<choice>>\n[*] --> S\nS --> c : put(n)\n"
                                                   "c --> c : [x < n] / x++; takes(1); log += n\nc --> T : [else]"),
         {{"AG (a.T imply a.log == a.x * a.x)"}, {"EF (a.T && a.x == 3)"}, {"EF[<3] a.log == 9", "fails"}});
}

TEST_CASE("the higher priority of a thread goes first") {
  const auto design = [](const std::string& high) {
    return block("system", "object \"h : H\" as h {\nthread = cpu\npriority = 2\n}\n"
                           "object \"l : L\" as l {\nthread = cpu\npriority = 1\n}") +
           block("H", "[*] --> S\nS --> T : " + high + " / takes(1)") +
           block("L", "[*] --> S\nS --> T : after(2) / takes(5)");
  };
  expect(design("after(2)"), {{"response(h.S, h.T)", "3"}, {"EF[<8] l.T", "fails"}, {"AG !timelock"}});
  expect(design("after(2..3)"), {{"response(h.S, h.T)", "8"}});
}

TEST_CASE("a thread is lent along a chain of calls") {
  expect(block("system", "object \"a : A\" as a {\nthread = cpu\n}\nobject \"b : B\" as b\n"
                         "object \"c : C\" as c {\nthread = cpu\n}\na --> b\nb --> c") +
             block("A", "[*] --> S\nS --> [*] : after(1) / call b.op()") +
             block("B", "[*] --> S\nS --> [*] : op / call c.op()") + block("C", "[*] --> S\nS --> [*] : op / takes(1)"),
         {{"AG !deadlock"}, {"response(c.S, !c.S)", "1"}});
}

TEST_CASE("a bound that varies is read when its timer starts") {
  expect(single("n : int[0..9] = 3", "[*] --> S\nS : after(1ms) / n = 5\nS --> T : after(n * 1ms)\n"
                                     "T --> U : / takes(1ms..n * 2ms); n = 0"),
         {{"response(a.S, a.T)", "0.003"}, {"response(a.T, a.U)", "0.01"}});
  expect(single("n : int[0..9] = 3", "[*] --> S : / n = 1\nS --> T : after(2..n)"), {{"EF range_error"}});
}

TEST_CASE("a when on a clock fires at the instant at which it comes true") {
  const std::string design = single("t : clock\nx : int[0..3]", "[*] --> S\nS : after(2) / t = 0\n"
                                                                "S --> T : when(t >= 5)\nS --> Bad : poke [t >= 5]");
  expect(design, {{"response(a.S, a.T)", "7"},
                  {"EF[<7] a.T", "fails"},
                  {"EF a.Bad", "fails"},
                  {"EF (a.S && deadlock)", "fails"},
                  {"AG !timelock"}});
  expect(single("t : clock", "[*] --> S\nS --> S2 : after(1..4)\nS2 --> T : when(t == 3)"),
         {{"AG (a.S2 && a.t <= 3 imply AF[<=2] a.T)"},
          {"EF (a.S2 && deadlock)"},
          {"AG !timelock"},
          {"EF (a.S2 && deadlock && a.t <= 3)", "fails"}});
}

TEST_CASE("an input that can no longer fire leaves a deadlock") {
  expect(single("t : clock", "state T <<idle>>\n[*] --> S\nS --> T : poke [t >= 2 && t <= 4]"),
         {{"EF[<=4] deadlock", "fails"}, {"EF[<=5] deadlock"}});
  expect(single("poke(v : int[0..3])", "[*] --> S\nS --> S : poke(v) [v > 3]"), {{"AG deadlock"}});
  expect(single("poke(v : int[0..3])", "[*] --> S\nS --> S : poke(v) [9 / v > 9]"),
         {{"EF range_error"}, {"EF[<=0] !deadlock"}});
}

TEST_CASE("a deferred event fires once its guard holds") {
  expect(single("t : clock\nput(v : int[0..3])\nx : int[0..3]",
                "[*] --> S : / send self.put(1); send self.put(2)\nS : put / defer\n"
                "S : put(v) [t >= 4 || v == 2] / x = v"),
         {{"EF[<=0] a.x == 2"}, {"response(a.x == 2, a.x == 1)", "4"}, {"EF (deadlock && a.x != 1)", "fails"}});
}

TEST_CASE("a guard faults only when its event is dispatched") {
  expect(single(with_log, "[*] --> S\nS --> T : after(1) / x = 1\nS --> T : after(2) [3 / x == 1]"),
         {{"AG !range_error"}});
}

TEST_CASE("regions that commute can each be the first to fault") {
  expect(single("x : int[0..0]\n{queue = 1}", "[*] --> S\nS --> P : after(1)\nstate P {\n[*] --> A1 : / x++\n--\n"
                                              "[*] --> B1 : / send self.go; send self.go\nB1 : go / ignore\n}"),
         {{"EF overflow"}, {"EF range_error"}});
}

TEST_CASE("any picks every value, and faults outside the range") {
  expect(single(with_log, "[*] --> S : / x = 1; x = any(x..x + 1)"), {{"AG (a.x == 1 || a.x == 2)"}, {"EF a.x == 2"}});
  expect(single(with_log, "[*] --> S\nS --> T : after(1) / x = any(3..4)"), {{"EF range_error"}, {"EF a.x == 3"}});
}

TEST_CASE("progress means entering again and again") {
  const std::string marked = "state S <<progress>>\n[*] --> S\n";
  expect(single("", marked + "S --> S : after(1)"), {{"AG AF progress"}});
  expect(single("", marked + "S : every(1) / send self.go\nS : go / ignore"), {{"AG AF progress", "fails"}});
}

TEST_CASE("free guards go both ways, and an inner one may give way to an outer transition") {
  expect(block("m", "state c <<choice>>\n[*] --> P\nstate P {\n[*] --> A1\nA1 --> A2 : go [it rains]\n--\n"
                    "[*] --> B1\nB1 --> B2 : go [it snows]\n}\nP --> c : go\nc --> Yes : [yes]\nc --> No : [no]"),
         {{"EF (m.A2 && m.B1)"}, {"EF (m.A2 && m.B2)"}, {"(EF Yes) && EF No"}, {"AG !range_error"}, {"AG !deadlock"}});
}

TEST_CASE("what depends on unreadable code is unknown") {
  const auto doubted = [](const std::string& machine) {
    uml_time::Design design = read(single(with_log, machine));
    design.classes.front().attributes.front().uncertain = true;
    return design;
  };
  const uml_time::Design unread = doubted("[*] --> S\nS --> T : after(1) [x == 0]");
  expect(unread, {{"EF a.T"}});
  CHECK(answer(unread, "AG a.log == 0").verdict == evidence::Verdict::Unknown);
  CHECK(answer(doubted("[*] --> S\nS --> T : after(1) [log == 1]"), "EF a.T").verdict == evidence::Verdict::Unknown);
}
