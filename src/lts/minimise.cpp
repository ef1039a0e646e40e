#include "lts/minimise.hpp"

#include "base/errors.hpp"
#include "lts/traces.hpp"

namespace lts {
namespace {

Image compose(Image first, Image second) {
  for (State& state : first.of) {
    state = state == no_state ? no_state : second.of[state];
  }
  return {std::move(second.graph), std::move(first.of)};
}

// Drops each step that other steps imply as a weak step. What remains is unique.
// Requires that internal steps go to lower numbers.
Graph without_implied_steps(const Graph& graph, base::Budget& budget) {
  const Graph weak = saturate(graph, budget);
  Graph result;
  std::vector<Arc> implied;
  std::vector<Arc> kept;
  for (State state = 0; state < graph.states(); ++state) {
    implied.clear();
    for (const Arc first : graph.arcs(state)) {
      for (const Arc rest : first.label == tau ? weak.arcs(first.target) : weak.arcs(first.target, tau)) {
        if (rest != Arc{tau, first.target}) {
          implied.push_back({std::max(first.label, rest.label), rest.target});
        }
      }
    }
    budget.poll(1 + static_cast<std::int64_t>(implied.size() / 16));
    make_set(implied);
    kept.clear();
    std::ranges::set_difference(graph.arcs(state), implied, std::back_inserter(kept));
    result.add_state(kept);
  }
  return result;
}

// Branching bisimulation is finer and far cheaper, so it goes first.
Image merge_weakly_bisimilar(const Graph& graph, base::Budget& budget) {
  Image image = merge_bisimilar(graph, Internal::Branching, budget);
  const auto then = [&](Image next) { image = compose(std::move(image), std::move(next)); };
  then(merge_internal_cycles(image.graph));
  then(
      merge(image.graph, refine(saturate(image.graph, budget), Internal::Visible, budget).blocks, InternalLoops::Drop));
  then(merge_internal_cycles(image.graph));
  image.graph = without_implied_steps(image.graph, budget);
  return image;
}

} // namespace

Image merge_bisimilar(const Graph& graph, Internal internal, base::Budget& budget) {
  if (internal == Internal::Visible) {
    return merge(graph, refine(graph, internal, budget).blocks, InternalLoops::Keep);
  }
  Image sorted = merge_internal_cycles(graph);
  Image merged = merge(sorted.graph, refine(sorted.graph, internal, budget).blocks, InternalLoops::Drop);
  return compose(std::move(sorted), std::move(merged));
}

Graph saturate(const Graph& graph, base::Budget& budget) {
  Graph closure;
  Graph weak;
  std::vector<Arc> arcs;
  const auto append = [&](std::span<const Arc> more, Label label) {
    budget.poll(1 + static_cast<std::int64_t>(more.size() / 16));
    for (const Arc arc : more) {
      arcs.push_back({std::max(label, arc.label), arc.target});
    }
  };
  for (State state = 0; state < graph.states(); ++state) {
    arcs.assign(1, {tau, state});
    for (const Arc arc : graph.arcs(state, tau)) {
      append(closure.arcs(arc.target), tau);
    }
    closure.add_state(arcs);
  }
  for (State state = 0; state < graph.states(); ++state) {
    arcs.assign(1, {tau, state});
    for (const Arc arc : graph.arcs(state)) {
      append((arc.label == tau ? weak : closure).arcs(arc.target), arc.label);
    }
    weak.add_state(arcs);
  }
  return weak;
}

Image minimise(const Graph& graph, State initial, Relation relation, base::Budget& budget) {
  if (relation == Relation::Simulation) {
    throw base::Unsupported{"minimisation modulo simulation is not supported"};
  }
  const bool weakly = ignores_internal_steps(relation);
  Image image = relation == Relation::Weak
                    ? merge_weakly_bisimilar(graph, budget)
                    : merge_bisimilar(graph, weakly ? Internal::Branching : Internal::Visible, budget);
  if (relation == Relation::Trace || relation == Relation::WeakTrace) {
    return {minimise(determinise(image.graph, image.of[initial], weakly, budget), 0, Relation::Strong, budget).graph};
  }
  Image live = reachable(image.graph, image.of[initial]);
  return compose(std::move(image), std::move(live));
}

} // namespace lts
