#include "uml_time/translation/chart.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "uml_time/hierarchy.hpp"

namespace uml_time::translation {
namespace {

bool suspends(const Actions& actions) {
  bool found = false;
  for_each_action(actions, [&](const Action& action) {
    found = found || action.kind == ActionKind::Takes || action.kind == ActionKind::Call;
  });
  return found;
}

} // namespace

Parameters parameters_of(const Trigger& trigger) {
  Parameters parameters;
  for (const Name& name : trigger.parameters) {
    if (!parameters.emplace(name.text, parameters.size()).second) {
      throw syntax::InputError{name.where, fmt::format("two parameters are named '{}'", name.text)};
    }
  }
  return parameters;
}

Chart::Chart(Machine machine) : machine_{std::move(machine)} {
  facts_.resize(machine_.vertices.size());
  regions_.resize(machine_.regions.size());
  for (const TransitionId id : machine_.transitions.ids()) {
    facts_[(*this)[id].source].outgoing.push_back(id);
    facts_[(*this)[id].target].incoming.push_back(id);
  }
  for (const RegionId region : machine_.top) {
    number(region, lanes_.add({}), 0);
  }
  place_joins();
  find_reach();
  find_parameters();
  find_suspensions();
}

void Chart::number(RegionId region, LaneId in_lane, int at_depth) {
  regions_[region] = {.depth = at_depth, .lane = in_lane};
  for (const VertexId vertex : (*this)[region].vertices) {
    if (!is_state(vertex)) {
      continue;
    }
    regions_[region].states.push_back(vertex);
    facts_[vertex].code = ++lanes_[in_lane].states;
    const std::vector<RegionId>& inner = (*this)[vertex].regions;
    for (std::size_t i = 0; i < inner.size(); ++i) {
      if (i == lanes_[in_lane].children.size()) {
        const LaneId child = lanes_.add({.parent = in_lane});
        lanes_[in_lane].children.push_back(child);
      }
      number(inner[i], lanes_[in_lane].children[i], at_depth + 1);
    }
  }
}

// Wherever a join is drawn, it is reached once all its sources are left: it lies in the region that holds them all.
void Chart::place_joins() {
  for (const VertexId join : machine_.vertices.ids()) {
    if ((*this)[join].kind != VertexKind::Join) {
      continue;
    }
    for (const TransitionId arrow : incoming(join)) {
      const std::optional<RegionId> common = common_region((*this)[arrow].source, join);
      if (!common) {
        throw syntax::InputError{(*this)[arrow].where, "a join cannot gather the top regions of a machine",
                                 "put the regions into a composite state"};
      }
      machine_.vertices[join].region = *common;
    }
  }
}

void Chart::find_reach() {
  std::vector<VertexId> waiting;
  for (const VertexId vertex : machine_.vertices.ids()) {
    facts_[vertex].reach = depth(vertex);
    if (!is_state(vertex)) {
      for (const TransitionId arrow : outgoing(vertex)) {
        const std::optional<RegionId> region = domain(arrow);
        facts_[vertex].reach = std::min(reach(vertex), region ? depth(*region) : depth(vertex));
      }
      waiting.push_back(vertex);
    }
  }
  while (!waiting.empty()) {
    const VertexId vertex = waiting.back();
    waiting.pop_back();
    for (const TransitionId arrow : incoming(vertex)) {
      const VertexId source = (*this)[arrow].source;
      if (!is_state(source) && reach(source) > reach(vertex)) {
        facts_[source].reach = reach(vertex);
        waiting.push_back(source);
      }
    }
  }
  for (const Region& region : machine_.regions) {
    if (region.initial && reach(*region.initial) < depth(*region.initial)) {
      throw syntax::InputError{(*this)[outgoing(*region.initial).front()].where,
                               fmt::format("this initial arrow can lead out of '{}'", (*this)[*region.owner].name),
                               "let it end in a state of its own region"};
    }
  }
}

void Chart::find_parameters() {
  std::vector<std::pair<VertexId, Parameters>> waiting;
  for (const Transition& transition : machine_.transitions) {
    for (const Trigger& trigger : transition.triggers) {
      waiting.emplace_back(transition.target, parameters_of(trigger));
    }
    if (transition.triggers.empty() && (is_state(transition.source) || incoming(transition.source).empty())) {
      waiting.emplace_back(transition.target, Parameters{});
    }
  }
  while (!waiting.empty()) {
    auto [vertex, names] = std::move(waiting.back());
    waiting.pop_back();
    std::optional<Parameters>& known = facts_[vertex].parameters;
    if (known) {
      std::erase_if(names, [&](const auto& name) { return std::ranges::find(*known, name) == known->end(); });
    }
    if (!is_state(vertex) && known != names) {
      known = names;
      for (const TransitionId arrow : outgoing(vertex)) {
        waiting.emplace_back((*this)[arrow].target, names);
      }
    }
  }
}

// Code runs while the states around it are active, and those in the regions beside them.
void Chart::find_suspensions() {
  std::set<RegionId> suspending;
  std::set<VertexId> suspending_throughout;
  const auto mark = [&](RegionId region) {
    while (suspending.insert(region).second && (*this)[region].owner) {
      facts_[*(*this)[region].owner].can_suspend = true;
      region = (*this)[*(*this)[region].owner].region;
    }
  };
  const auto mark_state = [&](VertexId state) {
    facts_[state].can_suspend = true;
    mark((*this)[state].region);
  };
  for (const VertexId vertex : machine_.vertices.ids()) {
    if (suspends((*this)[vertex].entry) || suspends((*this)[vertex].exit)) {
      mark_state(vertex);
    }
  }
  for (const TransitionId id : machine_.transitions.ids()) {
    const VertexId source = (*this)[id].source;
    if (!suspends((*this)[id].effect)) {
      continue;
    }
    if (const std::optional<RegionId> region = domain(id)) {
      mark(*region);
    } else {
      mark_state(ancestor(source, depth(source)));
      suspending_throughout.insert(source);
    }
  }
  can_suspend_ = !suspending.empty();
  for (const VertexId state : states_within(machine_.top)) {
    const std::optional<VertexId> owner = parent(state);
    const auto suspends_beside = [&](RegionId other) {
      return other != (*this)[state].region && suspending.contains(other);
    };
    if ((owner && suspending_throughout.contains(*owner)) ||
        std::ranges::any_of(owner ? (*this)[*owner].regions : machine_.top, suspends_beside)) {
      facts_[state].can_suspend = true;
      suspending_throughout.insert(state);
    }
  }
}

bool Chart::is_state(VertexId vertex) const {
  return !is_pseudostate((*this)[vertex].kind);
}

std::vector<VertexId> Chart::states_within(const std::vector<RegionId>& regions) const {
  std::vector<VertexId> found;
  const auto add = [&](const std::vector<RegionId>& inner) {
    for (const RegionId region : inner) {
      found.insert(found.end(), states(region).begin(), states(region).end());
    }
  };
  add(regions);
  for (std::size_t done = 0; done < found.size();) {
    add((*this)[found[done++]].regions);
  }
  return found;
}

VertexId Chart::ancestor(VertexId vertex, int at_depth) const {
  vertex = (*this)[vertex].border.value_or(vertex);
  while (depth(vertex) > at_depth) {
    vertex = *parent(vertex);
  }
  return vertex;
}

bool Chart::is_inside(VertexId inner, VertexId state) const {
  return depth(inner) > depth(state) && ancestor(inner, depth(state)) == state;
}

bool Chart::are_side_by_side(VertexId a, VertexId b) const {
  const std::optional<RegionId> common = common_region(a, b);
  return !common ||
         (a != b && !is_inside(a, b) && !is_inside(b, a) && ancestor(a, depth(*common)) == ancestor(b, depth(*common)));
}

bool Chart::is_within(LaneId inner, LaneId outer) const {
  return inner == outer || (lanes_[inner].parent && is_within(*lanes_[inner].parent, outer));
}

std::optional<RegionId> Chart::common_region(VertexId a, VertexId b) const {
  for (int level = std::min(depth(a), depth(b)); level >= 0; --level) {
    a = ancestor(a, level);
    b = ancestor(b, level);
    if ((*this)[a].region == (*this)[b].region) {
      return (*this)[a].region;
    }
  }
  return std::nullopt;
}

std::optional<RegionId> Chart::domain(TransitionId arrow) const {
  const Transition& transition = (*this)[arrow];
  const Vertex& source = (*this)[transition.source];
  const Vertex& target = (*this)[transition.target];
  const bool is_local = transition.kind == TransitionKind::Local;
  const auto region_below = [&](VertexId outer, VertexId inner) {
    return (*this)[ancestor(inner, depth(outer) + 1)].region;
  };
  if ((transition.kind != TransitionKind::External && transition.source == transition.target) ||
      (source.kind == VertexKind::EntryPoint && is_inside(transition.target, *source.border))) {
    return std::nullopt;
  }
  if (is_local && is_inside(transition.target, transition.source)) {
    return region_below(transition.source, transition.target);
  }
  if ((is_local || target.kind == VertexKind::ExitPoint) &&
      is_inside(transition.source, target.border.value_or(transition.target))) {
    return region_below(transition.target, transition.source);
  }
  const std::optional<RegionId> common = common_region(transition.source, transition.target);
  if (!common) {
    throw syntax::InputError{transition.where, "this arrow leads from one top region to another"};
  }
  return common;
}

VertexId Chart::scope(TransitionId transition) const {
  const std::optional<RegionId> region = domain(transition);
  const VertexId source = (*this)[transition].source;
  return region ? ancestor(source, std::min(depth(*region), reach((*this)[transition].target))) : source;
}

bool Chart::is_fork(VertexId vertex) const {
  if ((*this)[vertex].kind != VertexKind::EntryPoint) {
    return (*this)[vertex].kind == VertexKind::Fork;
  }
  std::set<RegionId> entered;
  return std::ranges::all_of(outgoing(vertex), [&](TransitionId arrow) {
    return !domain(arrow) && (*this)[arrow].guard.kind == GuardKind::None &&
           entered.insert((*this)[ancestor((*this)[arrow].target, depth(vertex) + 1)].region).second;
  });
}

bool Chart::is_junction(VertexId vertex) const {
  const VertexKind kind = (*this)[vertex].kind;
  return kind == VertexKind::Junction || kind == VertexKind::Join || kind == VertexKind::ExitPoint ||
         (kind == VertexKind::EntryPoint && !is_fork(vertex));
}

const Parameters& Chart::parameters(VertexId pseudostate) const {
  static const Parameters none;
  return facts_[pseudostate].parameters ? *facts_[pseudostate].parameters : none;
}

std::vector<TransitionId> Chart::completion_transitions(VertexId state) const {
  std::vector<TransitionId> found;
  std::ranges::copy_if(outgoing(state), std::back_inserter(found),
                       [&](TransitionId arrow) { return (*this)[arrow].triggers.empty(); });
  return found;
}

} // namespace uml_time::translation
