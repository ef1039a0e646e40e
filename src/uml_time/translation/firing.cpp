#include "uml_time/translation/firing.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/override.hpp"

namespace uml_time::translation {

Firing::Firing(System& system, Instance& self, Code& code, Guards& guards, const Timers& timers,
               Interleaver& interleaver, const Endings& endings)
    : system_{system}, builder_{system.builder()}, self_{self}, chart_{*self.chart},
      configuration_{*self.configuration}, code_{code}, guards_{guards}, timers_{timers}, interleaver_{interleaver},
      endings_{endings}, histories_{builder_, chart_, self.name} {}

template <class Key, class Make>
Flow Firing::once(std::map<Key, Flow>& known, const Key& key, const char* name, Make make) {
  if (!known.contains(key)) {
    known.emplace(key, shared(builder_, self_.name + name, make()));
  }
  return known.at(key);
}

Flow Firing::start() {
  // Code that no arrow leads to may have errors too.
  for (const VertexId vertex : chart_.machine().vertices.ids()) {
    if (chart_.is_state(vertex)) {
      activate(vertex);
      leave(vertex);
    }
  }
  std::vector<Flow> regions;
  for (const RegionId region : chart_.machine().top) {
    regions.push_back(enter(region));
  }
  return interleaver_.any_order(regions);
}

Flow Firing::fire(TransitionId transition, const Parameters& parameters) {
  const std::pair key{transition, parameters};
  if (!firings_.contains(key)) {
    firings_.emplace(key, fire_together({transition}, parameters));
  }
  return firings_.at(key);
}

Flow Firing::fire_together(const std::vector<TransitionId>& arrows, const Parameters& parameters) {
  const Transition& first = chart_[arrows.front()];
  std::optional<RegionId> domain;
  std::vector<Flow> effects;
  Targets targets;
  for (const TransitionId arrow : arrows) {
    const std::optional<RegionId> region = chart_.domain(arrow);
    if (region && (!domain || chart_.depth(*region) < chart_.depth(*domain))) {
      domain = region;
    }
    effects.push_back(effect(arrow, parameters));
    if (std::ranges::find(targets, chart_[arrow].target) == targets.end()) {
      targets.push_back(chart_[arrow].target);
    }
  }
  Flow effect = interleaver_.any_order(effects);
  if (first.kind == TransitionKind::Internal) {
    return effect;
  }
  if (first.kind == TransitionKind::Local) {
    // The outer state stays active, but can complete anew.
    const VertexId outer = chart_.depth(first.source) < chart_.depth(first.target) ? first.source : first.target;
    if (configuration_.has_completion(outer) && !chart_[outer].regions.empty()) {
      const Expr rearm = set(configuration_.completion_flag(outer), 1);
      effect = in_turn({effect, model::if_then_else(timers_.activity_is_over(outer), rearm)});
    }
    if (!domain) {
      return in_turn({leave_regions(outer), effect, enter_regions(outer, {}, true)});
    }
  }
  if (!domain) {
    return in_turn({effect, enter_regions(*chart_[first.source].border, targets, true)});
  }
  const int depth = chart_.depth(*domain);
  Flow exits;
  if (chart_.depth(first.source) < depth) {
    exits = leave(*domain);
  } else if (const VertexId outermost = chart_.ancestor(first.source, depth); chart_.is_state(outermost)) {
    exits = leave(outermost);
  }
  if (chart_.depth(first.target) >= depth) {
    return in_turn({exits, effect, enter(*domain, targets, true)});
  }
  // The arrow ends on the border around its domain: at an exit point, or as a local transition.
  return in_turn({exits, effect, chart_.is_state(first.target) ? enter(*domain) : go_on(first.target)});
}

Flow Firing::effect(TransitionId arrow, const Parameters& parameters) {
  const Expr fired = builder_.emit({.kind = model::NoteKind::Fired,
                                    .actor = self_.actor(),
                                    .arrow = static_cast<model::ArrowId>(arrow),
                                    .where = chart_[arrow].where});
  return in_turn({fired, code_.actions(chart_[arrow].effect, parameters)});
}

bool Firing::has_exit_code(VertexId state) const {
  const auto holds_some = [&](RegionId region) {
    return std::ranges::any_of(chart_.states(region), [&](VertexId inner) { return has_exit_code(inner); });
  };
  return !chart_[state].exit.empty() || std::ranges::any_of(chart_[state].regions, holds_some);
}

Flow Firing::leave(VertexId state) {
  return once(leavings_, state, ".leave", [&] {
    return in_turn({leave_regions(state), code_.actions(chart_[state].exit), configuration_.clear({state})});
  });
}

Flow Firing::leave_regions(VertexId state) {
  std::vector<Flow> regions;
  for (const RegionId region : chart_[state].regions) {
    regions.push_back(leave(region));
  }
  return interleaver_.any_order(regions);
}

// The states without exit code need not be told apart.
Flow Firing::leave(RegionId region) {
  std::map<std::int64_t, Flow> cases;
  std::vector<VertexId> quiet;
  for (const VertexId state : chart_.states(region)) {
    if (has_exit_code(state)) {
      cases.emplace(chart_.code(state), leave(state));
    } else {
      const std::vector<VertexId> inner = chart_.states_within(chart_[state].regions);
      quiet.insert(quiet.end(), inner.begin(), inner.end());
      quiet.push_back(state);
    }
  }
  return by_value(configuration_.variable(chart_.lane(region)), cases, configuration_.clear(quiet));
}

Flow Firing::activate(VertexId state) {
  return once(activations_, state, ".activate", [&] {
    const Expr before =
        sequence({set(configuration_.variable(chart_.lane(state)), chart_.code(state)), histories_.on_entry(state),
                  chart_[state].progress ? set(system_.progress(), 1) : skip(), timers_.before_entry(state)});
    return in_turn({before, code_.actions(chart_[state].entry), timers_.after_entry(state)});
  });
}

Flow Firing::enter(VertexId state) {
  if (chart_[state].regions.empty()) {
    return activate(state);
  }
  return once(entries_, state, ".enter", [&] { return in_turn({activate(state), enter_regions(state, {}, false)}); });
}

Flow Firing::enter(RegionId region) {
  const std::optional<VertexId> initial = chart_[region].initial;
  if (!initial) {
    return {};
  }
  // At the top it goes to an ending, which shared code cannot.
  return chart_.depth(region) == 0 ? go_on(*initial)
                                   : once(default_entries_, region, ".enter", [&] { return go_on(*initial); });
}

// A pseudostate goes on within the innermost region that none of its branches leaves, so that the region is entered
// whole. The regions beside that one have been entered by then, or wait.
Flow Firing::enter(RegionId region, const Targets& targets, bool is_outermost) {
  const int depth = chart_.depth(region);
  const VertexId first = targets.front();
  const VertexId vertex = chart_.ancestor(first, depth);
  for (const VertexId other : targets) {
    if (other != first && (chart_.depth(first) == depth || !chart_.is_inside(other, vertex))) {
      throw syntax::InputError{chart_[other].where,
                               fmt::format("a fork leads to '{}' and '{}', which cannot be entered side by side",
                                           chart_[first].name, chart_[other].name),
                               "let its arrows end in different regions of one state"};
    }
  }
  std::vector<Flow> flows;
  if (chart_.depth(first) > depth) {
    flows = {activate(vertex), enter_regions(vertex, targets, false)};
  } else if (chart_.is_state(vertex)) {
    flows = {vertex == first ? enter(vertex) : activate(vertex)};
  }
  for (const VertexId target : targets) {
    if (!chart_.is_state(target) && (chart_.reach(target) == depth || (is_outermost && chart_.reach(target) < depth))) {
      flows.push_back(go_on(target));
    }
  }
  // Each branch from a pseudostate at the top goes to an ending itself. One continuation for all keeps it one copy.
  const bool is_free_to_end = !chart_.is_state(vertex) && depth == 0 && !endings_.empty();
  return ending_in(is_free_to_end ? endings_.begin()->first : vertex, in_turn(flows));
}

Flow Firing::enter_regions(VertexId state, const Targets& targets, bool is_outermost) {
  const int depth = chart_.depth(state) + 1;
  std::vector<Flow> regions;
  for (const RegionId region : chart_[state].regions) {
    Targets inside;
    std::ranges::copy_if(targets, std::back_inserter(inside),
                         [&](VertexId target) { return chart_[chart_.ancestor(target, depth)].region == region; });
    regions.push_back(inside.empty() ? enter(region) : enter(region, inside, false));
  }
  std::vector<Flow> flows{interleaver_.any_order(regions)};
  for (const VertexId target : targets) {
    if (is_outermost && !chart_.is_state(target) && chart_.reach(target) < depth) {
      flows.push_back(go_on(target));
    }
  }
  return in_turn(flows);
}

Flow Firing::ending_in(VertexId state, const Flow& flow) {
  const auto ending = endings_.find(state);
  return ending == endings_.end() ? flow : in_turn({flow, go(ending->second)});
}

Flow Firing::restore(VertexId history, RegionId region) {
  std::map<std::int64_t, Flow> cases;
  for (const VertexId state : chart_.states(region)) {
    if (chart_[state].kind == VertexKind::Final) {
      continue;
    }
    Flow entry = enter(state);
    if (chart_[history].kind == VertexKind::DeepHistory) {
      std::vector<Flow> regions;
      for (const RegionId inner : chart_[state].regions) {
        regions.push_back(restore(history, inner));
      }
      entry = in_turn({activate(state), interleaver_.any_order(regions)});
    }
    cases.emplace(chart_.code(state), ending_in(state, entry));
  }
  const bool has_own_arrow = region == chart_[history].region && !chart_.outgoing(history).empty();
  return by_value(histories_.memory(history, region), cases, has_own_arrow ? choose(history) : enter(region));
}

Flow Firing::go_on(VertexId pseudostate) {
  if (!passes_.contains(pseudostate)) {
    const base::Override deeper{nesting_, nesting_ + 1};
    if (nesting_ > max_pseudostates) {
      throw too_many_pseudostates(chart_[pseudostate]);
    }
    Flow& body = labelled_.emplace_back();
    passes_.emplace(pseudostate, label(body));
    body = pass(pseudostate);
    if (body.is_plain()) {
      passes_.at(pseudostate) = shared(builder_, self_.name + ".pass", body);
    }
  }
  return passes_.at(pseudostate);
}

Flow Firing::pass(VertexId pseudostate) {
  const Vertex& vertex = chart_[pseudostate];
  const std::vector<TransitionId>& arrows = chart_.outgoing(pseudostate);
  const Parameters& parameters = chart_.parameters(pseudostate);
  if (vertex.kind == VertexKind::ShallowHistory || vertex.kind == VertexKind::DeepHistory) {
    return restore(pseudostate, vertex.region);
  }
  if (arrows.empty() && vertex.kind == VertexKind::EntryPoint) {
    return enter_regions(*vertex.border, {}, false);
  }
  if (chart_.is_junction(pseudostate)) {
    const Expr way = guards_.way(pseudostate);
    std::vector<Option> options;
    options.reserve(arrows.size());
    for (const TransitionId arrow : arrows) {
      options.push_back({equals(way, std::ssize(options)), in_turn({set(way, 0), fire(arrow, parameters)})});
    }
    return one_of(std::move(options));
  }
  if (!chart_.is_fork(pseudostate)) {
    return choose(pseudostate);
  }
  std::vector<Flow> flows;
  for (const TransitionId arrow : arrows) {
    const Reading open = guards_.is_open(chart_[arrow].target);
    flows.push_back(branch(open.may, guards_.decide(chart_[arrow].target), no_way(pseudostate, open.may)));
  }
  flows.push_back(fire_together(arrows, parameters));
  return in_turn(flows);
}

// The author of free guards is taken to have covered every case.
Flow Firing::choose(VertexId pseudostate) {
  const Parameters& parameters = chart_.parameters(pseudostate);
  std::vector<Option> options;
  std::vector<Expr> open;
  bool is_total = false;
  for (const TransitionId arrow : chart_.outgoing(pseudostate)) {
    const Transition& transition = chart_[arrow];
    open.push_back(guards_.whole(arrow, parameters).may);
    options.push_back({.guard = open.back(),
                       .flow = in_turn({guards_.decide(transition.target), fire(arrow, parameters)}),
                       .where = transition.where});
    is_total = is_total || transition.guard.kind == GuardKind::Else;
  }
  is_total = is_total && std::ranges::none_of(chart_.outgoing(pseudostate), [&](TransitionId arrow) {
               return chart_.is_junction(chart_[arrow].target);
             });
  const Expr some = is_total ? constant(1) : any_of(open);
  options.push_back({negation(some), no_way(pseudostate, some)});
  return one_of(std::move(options));
}

Flow Firing::no_way(VertexId pseudostate, const Expr& is_open) {
  if (model::is_true(is_open)) {
    return {};
  }
  const Vertex& vertex = chart_[pseudostate];
  const std::string message = fmt::format("no branch from '{}' of {} is open", vertex.name, self_.name);
  return in_turn({builder_.raise(model::FaultKind::Range, message, vertex.where), provided(constant(0))});
}

} // namespace uml_time::translation
