// Both systems go into one graph, which is first shrunk by a bisimulation that is at least as fine as the relation.
#include "lts/compare.hpp"

#include "lts/simulation.hpp"
#include "lts/traces.hpp"

namespace lts {
namespace {

struct Sides {
  Graph graph;
  State first = 0;
  State second = 0;

  void replace(Image image) {
    graph = std::move(image.graph);
    first = image.of[first];
    second = image.of[second];
  }
};

Sides side_by_side(const Lts& first, const Lts& second, Alphabet& alphabet) {
  std::vector<Label> labels{tau};
  for (Label label = 1; label < second.alphabet.names().size(); ++label) {
    labels.push_back(alphabet.add(second.alphabet[label]));
  }
  const State offset = first.graph.states();
  Sides sides{first.graph, first.initial, offset + second.initial};
  std::vector<Arc> arcs;
  for (State state = 0; state < second.graph.states(); ++state) {
    arcs.clear();
    for (const Arc arc : second.graph.arcs(state)) {
      arcs.push_back({labels[arc.label], offset + arc.target});
    }
    sides.graph.add_state(arcs);
  }
  return sides;
}

std::optional<Formula> refute_bisimulation(Sides sides, Relation relation, base::Budget& budget) {
  Formula::Kind step = Formula::Kind::Step;
  if (relation != Relation::Strong) {
    sides.replace(merge_internal_cycles(sides.graph));
    step = relation == Relation::Weak ? Formula::Kind::WeakStep : Formula::Kind::Until;
  }
  if (relation == Relation::Weak) {
    sides.graph = saturate(sides.graph, budget);
  }
  const Partition partition =
      refine(sides.graph, relation == Relation::Branching ? Internal::Branching : Internal::Visible, budget);
  if (partition.blocks[sides.first] == partition.blocks[sides.second]) {
    return std::nullopt;
  }
  return distinguish(sides.graph, partition, step, sides.first, sides.second, budget);
}

} // namespace

std::optional<Difference> compare(const Lts& first, const Lts& second, Question question, base::Budget& budget) {
  const Relation relation = question.relation;
  const bool weakly = ignores_internal_steps(relation);
  Difference difference;
  for (Label label = 1; label < first.alphabet.names().size(); ++label) {
    difference.alphabet.add(first.alphabet[label]);
  }
  Sides sides = side_by_side(first, second, difference.alphabet);
  sides.replace(merge_bisimilar(sides.graph, weakly ? Internal::Branching : Internal::Visible, budget));
  if (sides.first == sides.second) {
    return std::nullopt;
  }

  const bool by_traces = relation == Relation::Trace || relation == Relation::WeakTrace;
  if (by_traces || question.prefer_trace) {
    const std::size_t effort =
        by_traces ? std::numeric_limits<std::size_t>::max() : 1'000'000 + 8 * sides.graph.transitions();
    // The first side's traces are among the second's exactly when adding them changes nothing.
    std::vector<State> ours = question.one_way ? std::vector{sides.first, sides.second} : std::vector{sides.first};
    if (auto found = shortest_difference(sides.graph, std::move(ours), {sides.second}, weakly, budget, effort)) {
      difference.in_first = found->in_first;
      difference.trace = std::move(found->trace);
      return difference;
    }
  }
  if (relation == Relation::Simulation) {
    difference.formula = refute_simulation(sides.graph, sides.first, sides.second, budget);
    if (!difference.formula && !question.one_way) {
      difference.in_first = false;
      difference.formula = refute_simulation(sides.graph, sides.second, sides.first, budget);
    }
  } else if (!by_traces) {
    difference.formula = refute_bisimulation(std::move(sides), relation, budget);
  }
  return difference.formula ? std::optional{std::move(difference)} : std::nullopt;
}

} // namespace lts
