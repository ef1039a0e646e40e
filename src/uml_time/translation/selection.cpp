#include "uml_time/translation/selection.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace uml_time::translation {

Toolkit::Toolkit(System& whole, Instance& instance)
    : system{whole}, builder{whole.builder()}, self{instance}, chart{*instance.chart}, messenger{whole, instance},
      code{whole, instance, messenger}, guards{builder, instance, code}, timers{whole, instance, code},
      interleaver{builder, instance.name}, firing{whole, instance, code, guards, timers, interleaver, endings} {}

Expr Toolkit::active(VertexId state, std::optional<VertexId> top) const {
  return state == top ? constant(1) : self.configuration->active(state);
}

void Selection::add_transition(TransitionId transition, const Trigger& trigger) {
  Candidate& candidate =
      candidates_.emplace_back(Candidate{transition, kit_.code.parameters(trigger), kit_.chart.scope(transition), {}});
  const Reading guard = kit_.guards.whole(transition, candidate.parameters);
  const Expr active = kit_.active(kit_.chart[transition].source, top_);
  candidate.enabled = {all_of({active, guard.may}), all_of({active, guard.must})};
}

void Selection::settle() {
  const Chart& chart = kit_.chart;
  // What keeps the event from the states around a state: deepest states first.
  std::map<std::pair<int, VertexId>, std::vector<Expr>, std::greater<>> claims;
  const auto claims_of = [&](VertexId state) -> auto& { return claims[{chart.depth(state), state}]; };
  for (const Candidate& candidate : candidates_) {
    claims_of(chart[candidate.transition].source).push_back(candidate.enabled.must);
  }
  for (const VertexId state : deferring_) {
    claims_of(state).push_back(kit_.active(state, top_));
  }
  std::map<VertexId, std::vector<Expr>> inner_claims;
  std::map<VertexId, Expr> is_claimed_inside;
  for (auto& [key, own] : claims) {
    const VertexId state = key.second;
    own.push_back(is_claimed_inside[state] = kit_.guards.shared(any_of(inner_claims[state])));
    if (const std::optional<VertexId> parent = chart.parent(state)) {
      claims_of(*parent);
      inner_claims[*parent].push_back(any_of(own));
    }
  }
  std::vector<Expr> may;
  std::vector<Expr> must;
  for (Candidate& candidate : candidates_) {
    const Reading unbeaten = candidate.enabled;
    const Expr is_left = negation(is_claimed_inside.at(chart[candidate.transition].source));
    candidate.enabled = {all_of({unbeaten.may, is_left}), all_of({unbeaten.must, is_left})};
    // A transition is only beaten by another, which then fires.
    const Reading& counted = deferring_.empty() ? unbeaten : candidate.enabled;
    may.push_back(counted.may);
    must.push_back(counted.must);
  }
  fires_ = {any_of(may), any_of(must)};
}

Expr Selection::is_deferred() const {
  std::vector<Expr> defers;
  defers.reserve(deferring_.size());
  for (const VertexId state : deferring_) {
    defers.push_back(kit_.active(state, top_));
  }
  return all_of({any_of(defers), negation(fires_.must)});
}

std::vector<Option> Selection::options() {
  const Chart& chart = kit_.chart;
  // The regions of each state, and of the machine, in which some scope lies.
  std::map<std::optional<VertexId>, std::set<RegionId>> used;
  for (const Candidate& candidate : candidates_) {
    for (std::optional<VertexId> state = candidate.scope; state; state = chart.parent(*state)) {
      used[chart.parent(*state)].insert(chart[*state].region);
    }
  }
  std::vector<Option> result;
  std::vector<Candidate*> sociable;
  for (Candidate& candidate : candidates_) {
    bool is_alone = true;
    for (std::optional<VertexId> state = candidate.scope; state; state = chart.parent(*state)) {
      is_alone = is_alone && used[chart.parent(*state)].size() == 1;
    }
    if (!is_alone) {
      sociable.push_back(&candidate);
      continue;
    }
    const Transition& transition = chart[candidate.transition];
    const Flow decide = kit_.guards.decide(transition.target);
    result.push_back({.guard = candidate.enabled.may,
                      .flow = in_turn({decide, kit_.firing.fire(candidate.transition, candidate.parameters)}),
                      .where = transition.where});
  }
  if (!sociable.empty()) {
    result.push_back(together(sociable));
  }
  return result;
}

Option Selection::together(const std::vector<Candidate*>& candidates) {
  const Chart& chart = kit_.chart;
  Forest forest;
  std::map<LaneId, std::map<std::int64_t, Flow>> firings;
  std::vector<Expr> enabled;
  for (Candidate* candidate : candidates) {
    forest.at[candidate->scope].push_back(candidate);
    for (std::optional<VertexId> state = candidate->scope; state; state = chart.parent(*state)) {
      forest.in[chart[*state].region].insert(*state);
    }
    std::map<std::int64_t, Flow>& in_lane = firings[chart.lane(candidate->scope)];
    candidate->pick = std::ssize(in_lane) + 1;
    in_lane.emplace(candidate->pick, kit_.firing.fire(candidate->transition, candidate->parameters));
    enabled.push_back(candidate->enabled.may);
  }
  std::vector<LaneId> lanes;
  std::vector<Task> tasks;
  for (auto& [lane, cases] : firings) {
    const auto [entry, is_new] = kit_.picks.try_emplace(lane);
    if (is_new) {
      entry->second = kit_.builder.flag(fmt::format("{}.lane{}_pick", kit_.self.name, base::index(lane)));
    }
    const Expr& pick = entry->second;
    std::int64_t& highest = kit_.builder.network().variables[pick->as<model::VariableId>()].max;
    highest = std::max<std::int64_t>(highest, std::ssize(cases));
    for (auto& [number, flow] : cases) {
      flow = in_turn({set(pick, 0), flow});
    }
    const Flow last = cases.rbegin()->second;
    cases.erase(std::prev(cases.end()));
    lanes.push_back(lane);
    tasks.push_back({by_value(pick, cases, last), negation(equals(pick, 0))});
  }
  const auto exclusive = [&](std::size_t a, std::size_t b) {
    return chart.is_within(lanes[a], lanes[b]) || chart.is_within(lanes[b], lanes[a]);
  };
  const std::vector<RegionId>& top = chart.machine().top;
  const Flow picking = pick_in(top, forest);
  return {kit_.guards.shared(any_of(enabled)),
          in_turn({picking, provided(is_certain() ? constant(1) : has_pick(top, forest)),
                   kit_.interleaver.any_order(tasks, exclusive)})};
}

bool Selection::is_certain() const {
  return std::ranges::all_of(candidates_, &Reading::is_certain, &Candidate::enabled);
}

Flow Selection::pick_in(const std::vector<RegionId>& regions, const Forest& forest) {
  std::vector<Flow> flows;
  for (const RegionId region : regions) {
    if (!forest.in.contains(region)) {
      continue;
    }
    std::map<std::int64_t, Flow> cases;
    for (const VertexId state : forest.in.at(region)) {
      cases.emplace(kit_.chart.code(state), pick_at(state, forest));
    }
    const bool is_known = top_ && kit_.chart[*top_].region == region;
    flows.push_back(is_known ? cases.begin()->second
                             : by_value(kit_.self.configuration->variable(kit_.chart.lane(region)), cases));
  }
  return in_turn(flows);
}

// Either one transition that leaves this state, or a maximal set inside it. An empty set is maximal only if no
// transition that leaves the state is enabled.
Flow Selection::pick_at(VertexId state, const Forest& forest) {
  const std::vector<RegionId>& regions = kit_.chart[state].regions;
  Flow inside = pick_in(regions, forest);
  if (!forest.at.contains(state)) {
    return inside;
  }
  std::vector<Option> options;
  std::vector<Expr> enabled;
  bool excludes_inside = inside.does_nothing() || is_certain();
  for (const Candidate* candidate : forest.at.at(state)) {
    const Transition& transition = kit_.chart[candidate->transition];
    options.push_back({candidate->enabled.may, in_turn({set(kit_.picks.at(kit_.chart.lane(state)), candidate->pick),
                                                        kit_.guards.decide(transition.target)})});
    enabled.push_back(candidate->enabled.must);
    excludes_inside = excludes_inside && (inside.does_nothing() || transition.source == state);
  }
  const Expr none = negation(any_of(enabled));
  options.push_back(excludes_inside
                        ? Option{none, inside}
                        : Option{.flow = in_turn({inside, provided(any_of({has_pick(regions, forest), none}))})});
  return one_of(std::move(options));
}

Expr Selection::has_pick(const std::vector<RegionId>& regions, const Forest& forest) const {
  std::set<LaneId> lanes;
  for (const VertexId state : kit_.chart.states_within(regions)) {
    if (forest.at.contains(state)) {
      lanes.insert(kit_.chart.lane(state));
    }
  }
  std::vector<Expr> picks;
  picks.reserve(lanes.size());
  for (const LaneId lane : lanes) {
    picks.push_back(kit_.picks.at(lane));
  }
  return any_of(picks);
}

} // namespace uml_time::translation
