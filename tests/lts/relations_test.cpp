#include "lts/naive.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace {

using namespace lts;

constexpr Label labels = 3;

Lts system_of(Graph graph, State initial) {
  Lts system{.graph = std::move(graph), .initial = initial};
  system.alphabet.add("a");
  system.alphabet.add("b");
  return system;
}

// Often nearly a chain, with few labels: states then differ only far ahead.
Graph random_graph(support::Random& random, State most) {
  const State states = random.between<State>(2, most);
  const bool is_narrow = random.percent(60);
  const int internal = random.between(10, 70);
  std::vector<Transition> transitions(random.between<State>(states, 2 * states + 2));
  for (auto& [source, label, target] : transitions) {
    source = random.between<State>(1, states - 1);
    label = random.percent(internal) ? tau : random.percent(75) ? 1 : 2;
    target = is_narrow && random.percent(92) ? source - random.between<State>(1, std::min<State>(source, 3))
                                             : random.between<State>(0, states - 1);
  }
  return {states, transitions};
}

std::optional<Difference> compare_states(const Graph& graph, State first, State second, Question question) {
  base::Budget budget;
  return compare(system_of(graph, first), system_of(graph, second), question, budget);
}

void check_evidence(const Graph& graph, State first, State second, Question question, const Difference& difference) {
  const State yes = difference.in_first ? first : second;
  const State no = difference.in_first ? second : first;
  const bool weakly = ignores_internal_steps(question.relation);
  const std::size_t shortest = naive::trace_distance(graph, first, second, labels, weakly, question.one_way);
  REQUIRE((difference.in_first || !question.one_way));
  if (difference.formula) {
    const naive::States states = naive::satisfying(graph, *difference.formula);
    REQUIRE((states.contains(yes) && !states.contains(no)));
    REQUIRE((shortest == 0 || !question.prefer_trace));
  } else {
    REQUIRE(naive::has_trace(graph, yes, difference.trace, weakly));
    REQUIRE(!naive::has_trace(graph, no, difference.trace, weakly));
    REQUIRE(difference.trace.size() == shortest);
  }
}

} // namespace

TEST_CASE("bisimulations agree with their definitions, with either kind of evidence", "[pitfall]") {
  for (int seed = 0; seed < support::rounds(150); ++seed) {
    support::Random random(seed);
    const Graph graph = random_graph(random, 14);
    for (const Relation relation : {Relation::Strong, Relation::Branching, Relation::Weak}) {
      CAPTURE(seed, relation);
      const auto related = naive::greatest_relation(graph, relation);
      for (State first = 1; first < graph.states(); ++first) {
        const State second = random.between<State>(0, first - 1);
        for (const bool prefer_trace : {false, true}) {
          const Question question{.relation = relation, .prefer_trace = prefer_trace};
          const auto difference = compare_states(graph, first, second, question);
          REQUIRE(difference.has_value() != related[first][second]);
          if (difference) {
            check_evidence(graph, first, second, question, *difference);
          }
        }
      }
    }
  }
}

TEST_CASE("traces and simulation agree with their definitions, both ways and one way") {
  for (int seed = 0; seed < support::rounds(600); ++seed) {
    support::Random random(seed);
    const Graph graph = random_graph(random, 9);
    const State first = random.between<State>(0, graph.states() - 1);
    const State second = random.between<State>(0, graph.states() - 1);
    const auto simulated = naive::greatest_relation(graph, Relation::Simulation);
    for (const Relation relation : {Relation::Trace, Relation::WeakTrace, Relation::Simulation}) {
      const bool one_way = random.percent(50);
      CAPTURE(seed, relation, one_way);
      const Question question{relation, one_way, random.percent(50)};
      const auto difference = compare_states(graph, first, second, question);
      const bool related =
          relation == Relation::Simulation
              ? simulated[first][second] && (one_way || simulated[second][first])
              : naive::trace_distance(graph, first, second, labels, relation == Relation::WeakTrace, one_way) == 0;
      REQUIRE(difference.has_value() != related);
      if (difference) {
        check_evidence(graph, first, second, question, *difference);
      }
    }
  }
}

TEST_CASE("a minimised system is equivalent, and merges exactly the equivalent states") {
  base::Budget budget;
  for (int seed = 0; seed < support::rounds(100); ++seed) {
    support::Random random(seed);
    const Graph graph = random_graph(random, 24);
    const State initial = graph.states() - 1;
    for (const Relation relation :
         {Relation::Strong, Relation::Branching, Relation::Weak, Relation::Trace, Relation::WeakTrace}) {
      CAPTURE(seed, relation);
      const Image image = minimise(graph, initial, relation, budget);
      REQUIRE(!compare(system_of(graph, initial), system_of(image.graph, 0), {relation}, budget));
      REQUIRE(minimise(image.graph, 0, relation, budget).graph.transitions() == image.graph.transitions());
      if (!image.of.empty()) {
        const auto related = naive::greatest_relation(graph, relation);
        for (State s = 0; s < graph.states(); ++s) {
          for (State t = 0; t < s && image.of[s] != no_state; ++t) {
            REQUIRE(related[s][t] == (image.of[s] == image.of[t]));
          }
        }
      }
    }
  }
}

TEST_CASE("weak minimisation drops the steps that others imply") {
  base::Budget budget;
  const Graph graph{3, std::vector<Transition>{{0, tau, 1}, {0, 1, 2}, {0, 2, 2}, {1, 1, 2}}};
  CHECK(minimise(graph, 0, Relation::Branching, budget).graph.transitions() == 4);
  CHECK(minimise(graph, 0, Relation::Weak, budget).graph.transitions() == 3);
}

TEST_CASE("long chains need neither quadratic time nor a deep stack") {
  constexpr State length = 20'000;
  base::Budget budget;
  // An internal chain, each state of which leads into a visible chain.
  std::vector<Transition> transitions;
  for (State i = 1; i < length; ++i) {
    transitions.insert(transitions.end(), {{i, 1, i - 1}, {length + i, tau, length + i - 1}, {length + i, 2, i}});
  }
  const Graph graph{std::size_t{2} * length, transitions};
  CHECK(minimise(graph, 2 * length - 1, Relation::Branching, budget).graph.states() == 2 * length - 1);
  CHECK(compare_states(graph, length - 1, length - 2, {Relation::Trace})->trace.size() == length - 1);
  for (const Relation relation : {Relation::Branching, Relation::Simulation}) {
    const auto difference =
        compare_states(graph, length - 1, length - 2, {.relation = relation, .prefer_trace = false});
    CHECK(difference->formula->lines(difference->alphabet).size() > 100);
  }
}

TEST_CASE("a formula tells an early choice from a late one") {
  const Graph graph{
      6, std::vector<Transition>{{0, 1, 1}, {1, 1, 5}, {1, 2, 5}, {2, 1, 3}, {2, 1, 4}, {3, 1, 5}, {4, 2, 5}}};
  const auto difference = compare_states(graph, 0, 2, {Relation::Simulation});
  CHECK(difference->in_first);
  CHECK(difference->formula->lines(difference->alphabet) == std::vector<std::string>{"<a>(<b>true && <a>true)"});
}
