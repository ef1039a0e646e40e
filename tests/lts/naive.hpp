// The relations and the logic, straight from their definitions.
#pragma once

#include <set>
#include <utility>

#include "lts/compare.hpp"

namespace naive {

using lts::Arc;
using lts::Graph;
using lts::Label;
using lts::State;
using States = std::set<State>;

inline States step(const Graph& graph, const States& from, Label label) {
  States to;
  for (const State state : from) {
    for (const Arc arc : graph.arcs(state)) {
      if (arc.label == label) {
        to.insert(arc.target);
      }
    }
  }
  return to;
}

inline States closure(const Graph& graph, States states) {
  for (std::size_t size = 0; size != states.size();) {
    size = states.size();
    states.merge(step(graph, states, lts::tau));
  }
  return states;
}

inline States weak_step(const Graph& graph, const States& from, Label label) {
  const States before = closure(graph, from);
  return label == lts::tau ? before : closure(graph, step(graph, before, label));
}

// The greatest relation in which each step has an answer. For Simulation: [s][t] if t simulates s.
inline std::vector<std::vector<bool>> greatest_relation(const Graph& graph, lts::Relation relation) {
  std::vector related(graph.states(), std::vector(graph.states(), true));
  const auto has_answer = [&](State s, Arc arc, State t) {
    const auto any_related = [&](const States& states) {
      return std::ranges::any_of(states, [&](State u) -> bool { return related[arc.target][u]; });
    };
    if (relation == lts::Relation::Branching) {
      return (arc.label == lts::tau && related[arc.target][t]) ||
             std::ranges::any_of(closure(graph, {t}),
                                 [&](State u) { return related[s][u] && any_related(step(graph, {u}, arc.label)); });
    }
    return any_related(relation == lts::Relation::Weak ? weak_step(graph, {t}, arc.label)
                                                       : step(graph, {t}, arc.label));
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (State s = 0; s < graph.states(); ++s) {
      for (State t = 0; t < graph.states(); ++t) {
        if (related[s][t] && !std::ranges::all_of(graph.arcs(s), [&](Arc arc) { return has_answer(s, arc, t); })) {
          related[s][t] = false;
          related[t][s] = related[t][s] && relation == lts::Relation::Simulation;
          changed = true;
        }
      }
    }
  }
  return related;
}

// The length of the shortest trace that only one has, or with `one_way` that only the first has; 0 if none.
inline std::size_t trace_distance(const Graph& graph, State first, State second, Label labels, bool weakly,
                                  bool one_way) {
  std::set<std::pair<States, States>> seen;
  std::vector<std::pair<States, States>> level{{{first}, {second}}};
  for (std::size_t length = 1; !level.empty(); ++length) {
    for (const auto& [ours, theirs] : std::exchange(level, {})) {
      for (Label label = weakly ? 1 : 0; label < labels; ++label) {
        const auto after = weakly ? weak_step : step;
        const std::pair next{after(graph, ours, label), after(graph, theirs, label)};
        if (next.first.empty() != next.second.empty() && (!one_way || next.second.empty())) {
          return length;
        }
        if (seen.insert(next).second) {
          level.push_back(next);
        }
      }
    }
  }
  return 0;
}

inline bool has_trace(const Graph& graph, State state, const std::vector<Label>& trace, bool weakly) {
  States states{state};
  for (const Label label : trace) {
    states = (weakly ? weak_step : step)(graph, states, label);
  }
  return !states.empty();
}

inline States satisfying(const Graph& graph, const lts::Formula& formula) {
  using Kind = lts::Formula::Kind;
  std::vector<States> values;
  for (const lts::Formula::Node& node : formula.nodes()) {
    States value;
    const auto meets = [](const States& a, const States& b) {
      return std::ranges::any_of(a, [&](State state) { return b.contains(state); });
    };
    const auto holds = [&](State s) {
      switch (node.kind) {
      case Kind::And:
        return std::ranges::all_of(node.operands, [&](auto id) { return values[id].contains(s); });
      case Kind::Not:
        return !values[node.operands[0]].contains(s);
      case Kind::Step:
        return meets(step(graph, {s}, node.label), values[node.operands[0]]);
      case Kind::WeakStep:
        return meets(weak_step(graph, {s}, node.label), values[node.operands[0]]);
      case Kind::Until:
        break;
      }
      const States& goal = values[node.operands[1]];
      return (node.label == lts::tau && goal.contains(s)) ||
             (values[node.operands[0]].contains(s) &&
              (meets(step(graph, {s}, node.label), goal) || meets(step(graph, {s}, lts::tau), value)));
    };
    for (bool grew = true; grew;) {
      grew = false;
      for (State s = 0; s < graph.states(); ++s) {
        grew = (holds(s) && value.insert(s).second) || grew;
      }
    }
    values.push_back(value);
  }
  return values[formula.root];
}

} // namespace naive
