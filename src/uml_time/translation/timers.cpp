#include "uml_time/translation/timers.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace uml_time::translation {
namespace {

Expr restart(const Timer& timer) {
  return timer.clock == model::zero_clock ? skip() : model::reset_clock(timer.clock);
}

Expr start(const Timer& timer) {
  return sequence({timer.held.start, set(timer.running, 1), restart(timer)});
}

} // namespace

Timers::Timers(System& system, Instance& self, Code& code)
    : system_{system}, self_{self}, chart_{*self.chart}, configuration_{*self.configuration},
      timers_(chart_.machine().vertices.size()) {
  for (const VertexId state : chart_.states_within(chart_.machine().top)) {
    collect(state, code);
    for (std::size_t i = 0; i < timers_[state].size(); ++i) {
      declare(timers_[state][i], i);
    }
  }
}

void Timers::collect(VertexId state, Code& code) {
  std::vector<Timer>& timers = timers_[state];
  for (const TransitionId transition : chart_.outgoing(state)) {
    for (const Trigger& trigger : chart_[transition].triggers) {
      if (!trigger.time) {
        continue;
      }
      const Span span = self_.scope->span(*trigger.time);
      auto timer = std::ranges::find_if(
          timers, [&](const Timer& known) { return known.kind == trigger.kind && known.held.span == span; });
      if (timer == timers.end()) {
        timer = timers.insert(timer, {trigger.kind, state, &*trigger.time, trigger.name.text, {}, {span}});
      }
      if (timer->transitions.empty() || timer->transitions.back() != transition) {
        timer->transitions.push_back(transition);
      }
    }
  }
  if (const std::optional<Interval>& activity = chart_[state].activity) {
    const Span span = self_.scope->span(*activity);
    // Only a completion transition can tell that an activity has ended.
    if (configuration_.has_completion(state)) {
      timers.push_back({.state = state, .interval = &*activity, .held = {span}});
    }
  }
  for (Timer& timer : timers) {
    timer.held = code.hold(timer.held.span, *timer.interval);
  }
}

void Timers::declare(Timer& timer, std::size_t number) {
  Builder& builder = system_.builder();
  const Span& span = timer.held.span;
  const auto flag = [&](std::string_view name) {
    return configuration_.flag(timer.state, fmt::format("{}{}", name, number));
  };
  const std::string name = fmt::format("{}.{}_timer{}", self_.name, chart_[timer.state].name, number);
  if (timer.kind == TriggerKind::At) {
    timer.is_past = builder.flag(name + "_is_past");
    builder.lasting.insert(timer.is_past->as<model::VariableId>());
    for (const Expr& cell : timer.held.cells) {
      builder.lasting.insert(cell->as<model::VariableId>());
    }
    timer.running = negation(timer.is_past);
    timer.due = flag("due");
    timer.clock = system_.time_since_start(timer.running);
    return;
  }
  if (timer.kind == TriggerKind::Every && span.upper && model::is_false(*span.upper)) {
    throw syntax::InputError{timer.interval->lower.where, "a period of 0 would stop time for ever"};
  }
  const bool may_be_busy = self_.may_be_kept || chart_.can_suspend_in(timer.state);
  if (may_be_busy && (timer.kind == TriggerKind::Every || (timer.kind && span.upper))) {
    timer.due = flag("due");
  }
  if (!timer.kind || (timer.kind == TriggerKind::After && (may_be_busy || !always_leaves(timer)))) {
    timer.running = flag("running");
  }
  for (const Expr& cell : timer.held.cells) {
    configuration_.add_cell(timer.state, cell);
  }
  if (span.needs_clock()) {
    timer.clock = builder.clock(name, is_ticking(timer), timer.interval->lower.where);
  }
}

// Then the timer needs no flag to say that it has been dispatched.
bool Timers::always_leaves(const Timer& timer) const {
  const auto leaves = [&](TransitionId id) { return chart_[id].kind == TransitionKind::External; };
  const auto is_certain = [&](TransitionId id) {
    return chart_[id].guard.kind == GuardKind::None && !chart_.is_junction(chart_[id].target);
  };
  return std::ranges::all_of(timer.transitions, leaves) && std::ranges::any_of(timer.transitions, is_certain);
}

Expr Timers::is_ticking(const Timer& timer) const {
  return timer.kind == TriggerKind::At ? timer.running : all_of({configuration_.active(timer.state), timer.running});
}

Expr Timers::at_start() const {
  std::vector<Expr> steps;
  for (const Timer& timer : timers_ | std::views::join) {
    if (timer.kind == TriggerKind::At) {
      steps.push_back(timer.held.start);
    }
  }
  return sequence(steps);
}

Expr Timers::before_entry(VertexId state) const {
  std::vector<Expr> steps;
  for (const Timer& timer : of(state)) {
    if (timer.kind && timer.kind != TriggerKind::At) {
      steps.push_back(start(timer));
    }
  }
  return sequence(steps);
}

Expr Timers::after_entry(VertexId state) const {
  if (!configuration_.has_completion(state)) {
    return skip();
  }
  return chart_[state].activity ? start(of(state).back()) : set(configuration_.completion_flag(state), 1);
}

Expr Timers::activity_is_over(VertexId state) const {
  return chart_[state].activity && configuration_.has_completion(state) ? negation(of(state).back().running)
                                                                        : constant(1);
}

Expr Timers::some_is_due() const {
  std::map<std::uint32_t, Expr> flags;
  for (const Timer& timer : timers_ | std::views::join) {
    if (!model::is_false(timer.due)) {
      flags.emplace(timer.due->id, timer.due);
    }
  }
  const auto each = flags | std::views::values;
  return any_of({each.begin(), each.end()});
}

// A period that ends while the last one is still due may be dispatched with it, or after it.
std::vector<Option> Timers::dispatches(const Timer& timer) const {
  const Expr told = system_.builder().emit({.kind = model::NoteKind::Timer,
                                            .actor = self_.actor(),
                                            .name = timer.name,
                                            .where = timer.interval->lower.where});
  std::vector<Option> ways{{timer.due, sequence({told, set(timer.due, 0)})}};
  if (timer.kind != TriggerKind::At) {
    const bool repeats = timer.kind == TriggerKind::Every;
    ways.push_back({all_of({timer.running, timer.held.span.has_begun(timer.clock)}),
                    sequence({told, repeats ? sequence({set(timer.due, 0), restart(timer)}) : set(timer.running, 0)})});
  }
  return ways;
}

Expr Timers::stops_time(const Timer& timer) {
  return any_of({timer.due, all_of({timer.running, timer.held.span.has_run_out(timer.clock)})});
}

Expr Timers::is_alive(const Timer& timer) const {
  return timer.kind ? any_of({timer.running, timer.due})
                    : all_of({timer.running, configuration_.are_final(chart_[timer.state].regions)});
}

std::vector<Option> Timers::silent_steps() const {
  // Under pre-emption a dispatch tests the clocks of other tasks. A step that tests only the timer's own lets the
  // search see at a glance that time never gets stuck there.
  const Expr may_wait = system_.is_preemptive(self_) ? constant(1) : negation(self_.free);
  std::vector<Option> steps;
  for (const Timer& timer : timers_ | std::views::join) {
    if (!timer.ends_silently()) {
      continue;
    }
    Expr condition = timer.held.span.has_begun(timer.clock);
    Expr effect;
    if (!timer.kind) {
      effect = sequence({set(timer.running, 0), set(configuration_.completion_flag(timer.state), 1)});
    } else if (timer.kind == TriggerKind::At) {
      effect =
          sequence({set(timer.is_past, 1), model::if_then_else(configuration_.active(timer.state), set(timer.due, 1))});
    } else if (timer.kind == TriggerKind::Every) {
      condition = all_of({may_wait, condition});
      effect = sequence({set(timer.due, 1), restart(timer)});
    } else {
      condition = all_of({may_wait, timer.held.span.has_run_out(timer.clock)});
      effect = sequence({set(timer.due, 1), set(timer.running, 0)});
    }
    steps.push_back(
        {.guard = all_of({is_ticking(timer), condition}), .flow = effect, .where = timer.interval->lower.where});
  }
  return steps;
}

Expr Timers::silent_invariant() const {
  std::vector<Expr> each;
  for (const Timer& timer : timers_ | std::views::join) {
    if (timer.ends_silently()) {
      each.push_back(model::implies(is_ticking(timer), timer.held.span.invariant(timer.clock)));
    }
  }
  return all_of(each);
}

} // namespace uml_time::translation
