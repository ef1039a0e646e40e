// LTL and fairness against slow, obvious evaluations.
#include <algorithm>
#include <bitset>

#include <fmt/core.h>

#include "asking.hpp"
#include "oracle/generator.hpp"
#include "oracle/oracle.hpp"
#include "tctl/checker.hpp"

namespace {

using query::Formula;
using Kind = Formula::Kind;
using Positions = std::bitset<8>;

// Positions 0 to length - 1, after which it goes back to `loop_start`.
struct Word {
  std::size_t length = 0;
  std::size_t loop_start = 0;
  std::array<Positions, 3> letters;

  [[nodiscard]] std::size_t next(std::size_t i) const { return i + 1 == length ? loop_start : i + 1; }

  [[nodiscard]] Positions until(Positions p, Positions q) const {
    for (std::size_t i = 0; i < length * length; ++i) {
      q[i % length] = q[i % length] || (p[i % length] && q[next(i % length)]);
    }
    return q;
  }
};

struct Evaluated {
  std::string text;
  Positions holds;
};

Evaluated random_formula(support::Random& random, const Word& word, int depth) {
  if (depth == 0 || random.percent(10)) {
    const auto atom = random.between<std::size_t>(0, 2);
    return {fmt::format("p{}", atom), word.letters.at(atom)};
  }
  const auto [left, p] = random_formula(random, word, depth - 1);
  const auto [right, q] = random_formula(random, word, depth - 1);
  const Positions all = ~Positions{};
  return random.pick(
      std::vector<Evaluated>{{"(!" + left + ")", ~p},
                             {"(F " + left + ")", word.until(all, p)},
                             {"(G " + left + ")", ~word.until(all, ~p)},
                             {"(" + left + " && " + right + ")", p & q},
                             {"(" + left + " imply " + right + ")", ~p | q},
                             {"(" + left + " U " + right + ")", word.until(p, q)},
                             {"(" + left + " R " + right + ")", ~word.until(~p, ~q)},
                             {"(" + left + " W " + right + ")", word.until(p, q) | ~word.until(all, ~p)}});
}

// A last letter that repeats alone may also be a deadlock, or an endless delay.
std::string automaton_of(const Word& word, support::Random& random) {
  std::string text = "clock:1:x\nprocess:P\nlocation:P:unused{labels:p0,p1,p2}\n";
  const bool stops = word.loop_start + 1 == word.length && random.percent(60);
  for (std::size_t i = 0; i < word.length; ++i) {
    const bool is_unhurried = stops && i == word.loop_start && random.percent(50);
    text += fmt::format("location:P:l{}{{{}invariant:{} : labels:any", i, i == 0 ? "initial: : " : "",
                        is_unhurried ? "x>=0" : "x<=1");
    for (std::size_t atom = 0; atom < word.letters.size(); ++atom) {
      text += word.letters.at(atom)[i] ? fmt::format(",p{}", atom) : "";
    }
    text += "}\n";
  }
  for (std::size_t i = 0; i < word.length - (stops ? 1 : 0); ++i) {
    text += fmt::format("edge:P:l{}:l{}:a{{do:x=0}}\n", i, word.next(i));
  }
  return text;
}

TEST_CASE("LTL on a model with one path is LTL on that word") {
  for (int seed = 0; seed < support::rounds(300); ++seed) {
    support::Random random{static_cast<std::uint64_t>(seed)};
    Word word{.length = random.between<std::size_t>(1, 6)};
    word.loop_start = random.between<std::size_t>(0, word.length - 1);
    std::ranges::generate(word.letters, [&] { return Positions{random.between(0ULL, 255ULL)}; });
    const auto [text, holds] = random_formula(random, word, 4);
    const std::string model = automaton_of(word, random);
    INFO(model << text);
    const evidence::Answer answer = asking::answer(asking::automata(model), "LTL " + text);
    REQUIRE(asking::outcome(answer) == (holds[0] ? "holds" : "fails"));
    CHECK((holds[0] || answer.trace));
  }
}

Formula finally(Formula p) {
  return query::temporal(Kind::Until, {query::state({}), std::move(p)});
}

Formula globally(Formula p) {
  return query::temporal(Kind::Release, {query::state(model::constant(0)), std::move(p)});
}

TEST_CASE("the Buchi product agrees with the region graph on the twins in TCTL") {
  int compared = 0;
  for (int seed = 0; seed < support::rounds(40); ++seed) {
    oracle::Generator generator{static_cast<std::uint64_t>(seed), {.clock_copies = false}};
    const model::Network& network = generator.network();
    const Formula p = generator.predicate();
    const Formula q = generator.predicate();
    const Formula af_q = query::temporal(Kind::AF, {q});
    const std::vector<std::pair<Formula, Formula>> twins{
        {globally(p), query::temporal(Kind::AG, {p})},
        {finally(q), af_q},
        {query::temporal(Kind::Until, {p, q}), query::temporal(Kind::AU, {p, q})},
        {globally(query::any_of({p, finally(q)})), query::temporal(Kind::AG, {query::any_of({p, af_q})})}};
    base::Budget budget{{.seconds = 60}};
    tctl::Checker checker{network, std::vector{p, q}};
    checker.assume({});
    try {
      for (const auto& [linear, branching] : twins) {
        INFO("seed " << seed << ", comparison " << compared << ", p = " << p.text << ", q = " << q.text << "\n"
                     << oracle::describe(network));
        const bool holds = oracle::holds(network, branching);
        REQUIRE(checker.holds_on_every_path(linear, budget) == holds);
        if (!holds) {
          CHECK_NOTHROW(evidence::make_trace(network, checker.violation(budget).value(), budget));
        }
        ++compared;
      }
    } catch (const oracle::GaveUp&) {
      continue;
    }
  }
  CHECK(compared > 100);
}

TEST_CASE("on timed networks fair TCTL agrees with fair LTL, lies between all paths and none, and its runs replay") {
  for (int seed = 0; seed < support::rounds(40); ++seed) {
    oracle::Generator generator{static_cast<std::uint64_t>(seed), {.clock_copies = false, .faults = false}};
    model::Network network = generator.network();
    network.outline = {};
    model::outline_processes(network);
    std::vector<query::Fairness> fairness{
        {query::Fairness::Kind::Weak}, {query::Fairness::Kind::Strong}, {query::Fairness::Kind::Strong}};
    for (const model::NoteId note : network.outline.notes.ids()) {
      fairness[generator.random().between<std::size_t>(0, 2)].notes.push_back(note);
    }
    const Formula q = generator.predicate();
    const Formula af_q = query::temporal(Kind::AF, {q});
    const std::vector<query::Query> queries{
        {.formula = af_q},
        {.formula = af_q, .fairness = fairness},
        {.kind = query::Query::Kind::Linear, .formula = finally(q), .fairness = fairness},
        {.formula = query::temporal(Kind::AF, {q}, generator.interval(), query::Paths::All), .fairness = fairness},
        {.formula = query::temporal(Kind::AG, {query::temporal(Kind::EG, {query::state({})})}), .fairness = fairness}};
    const auto answers = verify::check(network, queries, {.limits = {.seconds = 60}}).answers;
    const auto outcome = [&](std::size_t i) { return asking::outcome(answers[i]); };
    INFO("seed " << seed << ", q = " << q.text << "\n" << oracle::describe(network));
    if (outcome(0) == "holds" || outcome(0) == "fails") {
      CHECK((outcome(0) == "fails" || outcome(1) == "holds"));
      CHECK(outcome(1) == outcome(2));
      CHECK((answers[1].reason + answers[3].reason).empty());
      CHECK(outcome(4) == "holds");
    }
  }
}

// Each location has to be left within a second, if it can be. The last one is the goal.
struct Maze {
  struct Arc {
    std::size_t source = 0;
    std::size_t target = 0;
    std::size_t event = 0;
  };
  static constexpr std::size_t goal = 4;

  std::vector<Arc> arcs;
  std::array<bool, 2> is_strong{}; // The fairness to the events a and b; c has none.

  [[nodiscard]] Positions reach(std::size_t from, Positions used) const {
    Positions seen = Positions{}.set(from);
    for (std::size_t i = 0; i < arcs.size() * arcs.size(); ++i) {
      if (const Arc& arc = arcs[i % arcs.size()]; used[i % arcs.size()] && seen[arc.source] && arc.target != goal) {
        seen.set(arc.target);
      }
    }
    return seen;
  }

  // Whether a path that takes just these arcs infinitely often is fair.
  [[nodiscard]] bool is_fair(Positions used) const {
    Positions visited;
    std::array<Positions, 3> enabled;
    std::array<bool, 3> taken{};
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      enabled.at(arcs[i].event).set(arcs[i].source);
      visited[arcs[i].source] = visited[arcs[i].source] || used[i];
      taken.at(arcs[i].event) = taken.at(arcs[i].event) || used[i];
    }
    return std::ranges::all_of(std::array<std::size_t, 2>{0, 1}, [&](std::size_t event) {
      return taken.at(event) ||
             (is_strong.at(event) ? (visited & enabled.at(event)).none() : (visited & ~enabled.at(event)).any());
    });
  }

  [[nodiscard]] bool can_avoid_goal() const {
    const Positions reachable = reach(0, ~Positions{});
    for (std::size_t place = 0; place < goal; ++place) {
      if (reachable[place] && std::ranges::count(arcs, place, &Arc::source) == 0) {
        return true;
      }
      for (unsigned bits = 1; reachable[place] && bits < 1U << arcs.size(); ++bits) {
        const Positions used{bits};
        bool is_cycle = true;
        for (std::size_t i = 0; i < arcs.size(); ++i) {
          is_cycle = is_cycle && (!used[i] || (arcs[i].target != goal && reach(place, used)[arcs[i].source] &&
                                               reach(arcs[i].target, used)[place]));
        }
        if (is_cycle && is_fair(used)) {
          return true;
        }
      }
    }
    return false;
  }
};

TEST_CASE("weak and strong fairness agree with trying every set of edges, and their loops are fair") {
  int loops = 0;
  for (int seed = 0; seed < support::rounds(100); ++seed) {
    support::Random random{static_cast<std::uint64_t>(seed)};
    Maze maze{.is_strong = {random.percent(50), random.percent(50)}};
    std::string text = "clock:1:x\nprocess:P\nlocation:P:l0{initial: : invariant:x<=1}\n";
    for (std::size_t place = 1; place <= Maze::goal; ++place) {
      text += fmt::format("location:P:l{}{{invariant:x<=1}}\n", place);
    }
    for (std::size_t i = 0; i < 7; ++i) {
      const auto any = [&](std::size_t most) { return random.between<std::size_t>(0, most); };
      maze.arcs.push_back({i < 3 ? i : any(3), any(Maze::goal), i < 2 ? i : any(2)});
      const Maze::Arc& arc = maze.arcs.back();
      text += fmt::format("edge:P:l{}:l{}:{}{{do:x=0}}\n", arc.source, arc.target, "abc"[arc.event]);
    }
    const std::string fairness =
        fmt::format("fair {} transition P.a\nfair {} transition P.b\n", maze.is_strong[0] ? "strong" : "weak",
                    maze.is_strong[1] ? "strong" : "weak");
    const query::Specification model = asking::automata(text);
    const bool fails = maze.can_avoid_goal();
    for (const char* formula : {"AF P.l4", "LTL F G P.l4"}) {
      INFO(text << fairness << formula);
      const evidence::Answer answer = asking::answer(model, fairness + formula);
      REQUIRE(asking::outcome(answer) == (fails ? "fails" : "holds"));
      if (fails && answer.trace.value().ending == product::Ending::Loop) {
        Positions used;
        for (const evidence::Moment& moment : std::span{answer.trace->moments}.subspan(answer.trace->loop_start)) {
          std::ranges::for_each(moment.firings,
                                [&](const product::Firing& firing) { used.set(base::index(firing.edge)); });
        }
        CHECK(maze.is_fair(used));
        ++loops;
      }
    }
  }
  CHECK(loops > 20);
}

} // namespace
