#include "uml_time/translation/dispatch.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace uml_time::translation {
namespace {

using model::NoteKind;

constexpr std::uint64_t max_input_values = 1U << 16U;

// Whether evaluating a guard divides by zero, or uses a wrong index or reference.
Expr goes_wrong(const Expr& expr) {
  const std::vector<Expr>& parts = expr->operands;
  if (expr->op == Op::If) {
    return any_of({goes_wrong(parts[0]), all_of({parts[0], goes_wrong(parts[1])}),
                   all_of({negation(parts[0]), goes_wrong(parts[2])})});
  }
  Expr rest = expr->op == Op::Divide || expr->op == Op::Modulo ? equals(parts[1], 0) : constant(0);
  if (expr->op == Op::Checked) {
    rest = any_of({less(parts[0], constant(expr->value)), less(constant(expr->upper), parts[0])});
  } else if (expr->op == Op::Raise) {
    rest = constant(1);
  }
  for (const Expr& part : parts | std::views::reverse) {
    if (!model::is_false(rest) && (expr->op == Op::And || expr->op == Op::Or)) {
      rest = all_of({expr->op == Op::And ? part : negation(part), rest});
    }
    rest = any_of({goes_wrong(part), rest});
  }
  return rest;
}

// A guard that faults makes something happen too.
Expr leads_to_a_step(Builder& builder, const Expr& guard) {
  return eventually(builder.risks(guard).any() ? any_of({goes_wrong(guard), guard}) : guard);
}

bool may_be_queued(const Instance& self, SignalId signal) {
  return (self.receives && (*self.signals)[signal].is_sent) || self.waiting_inputs.contains(signal);
}

void check_input_size(const Toolkit& kit, const KnownSignal& input) {
  std::uint64_t values = 1;
  for (const Values& parameter : input.parameters) {
    const std::uint64_t last =
        static_cast<std::uint64_t>(parameter.range.upper) - static_cast<std::uint64_t>(parameter.range.lower);
    values *= std::min(last, max_input_values) + 1;
    if (values > max_input_values) {
      throw syntax::InputError{input.where,
                               fmt::format("the input '{}' of {} can have more than {} different arguments", input.name,
                                           kit.self.name, max_input_values),
                               "narrow the ranges to the values that the design tells apart"};
    }
  }
}

} // namespace

std::vector<Expr> any_arguments(Toolkit& kit, SignalId input) {
  const KnownSignal& signal = (*kit.self.signals)[input];
  check_input_size(kit, signal);
  std::vector<Expr> slots;
  slots.reserve(signal.parameters.size());
  for (const Values& parameter : signal.parameters) {
    slots.push_back(kit.builder.scratch("input", parameter.range));
  }
  return slots;
}

Expr with_arguments(const Instance& self, const Expr& condition, const std::vector<Expr>& values) {
  Substitution substitution;
  for (std::size_t i = 0; i < values.size(); ++i) {
    substitution.emplace(self.arguments[i]->as<model::VariableId>(), values[i]);
  }
  return values.empty() ? condition : substitute(condition, substitution);
}

Dispatcher::Dispatcher(Toolkit& kit, std::optional<VertexId> top)
    : kit_{kit}, self_{kit.self}, top_{top},
      states_{kit.chart.states_within(top ? kit.chart[*top].regions : kit.chart.machine().top)} {
  if (top) {
    states_.insert(states_.begin(), *top);
  }
  for (const VertexId state : states_) {
    collect(state);
  }
  for (auto& [signal, selection] : selections_) {
    selection.settle();
    if (const Expr is_deferred = selection.is_deferred();
        !model::is_false(is_deferred) && may_be_queued(self_, signal)) {
      const syntax::Position& where = (*self_.signals)[signal].where;
      deferrals_.emplace(signal, negation(kit.system.clock_flags().over_data(negation(is_deferred), where)));
    }
  }
  find_next_event();
}

void Dispatcher::collect(VertexId state) {
  const auto selection = [&](const Name& signal) -> Selection& {
    return selections_.try_emplace(self_.signals->id(signal.text), kit_, top_).first->second;
  };
  for (const Name& signal : kit_.chart[state].deferred) {
    selection(signal).add_deferral(state);
  }
  for (const TransitionId transition : kit_.chart.outgoing(state)) {
    for (const Trigger& trigger : kit_.chart[transition].triggers) {
      if (trigger.kind == TriggerKind::Signal) {
        selection(trigger.name).add_transition(transition, trigger);
      } else if (trigger.kind == TriggerKind::When) {
        const Expr holds = all_of({active(state), self_.scope->condition(*trigger.condition)});
        const Reading guard = kit_.guards.whole(transition, {});
        changes_.push_back({transition, &trigger, all_of({holds, guard.may}),
                            kit_.system.clock_flags().over_data(all_of({holds, guard.must}), trigger.name.where)});
      }
    }
  }
}

void Dispatcher::find_next_event() {
  if (deferrals_.empty()) {
    return;
  }
  const Fifo& queue = self_.queue;
  const Expr position = kit_.builder.scratch("position", {0, queue.slots()});
  std::map<std::int64_t, Expr> cases;
  for (const auto& [signal, is_deferred] : deferrals_) {
    const std::size_t count = (*self_.signals)[signal].parameters.size();
    cases.emplace(Fifo::code_of(signal), with_arguments(self_, is_deferred, queue.arguments(position, count)));
  }
  const Expr passes = all_of({less(position, queue.length()), look_up(queue.code(position), cases, constant(0))});
  const Expr body = sequence({set(position, 0), model::while_loop(passes, model::assign(position, plus(position, 1))),
                              model::return_value(position)});
  next_event_ = model::call(kit_.builder.function(self_.name + ".next_event", {}, body), {});
}

Expr Dispatcher::is_complete(VertexId state) const {
  const Configuration& configuration = *self_.configuration;
  return all_of(
      {active(state), configuration.completion_flag(state), configuration.are_final(kit_.chart[state].regions)});
}

// The flag of a simple state says it all, and is shared along its lane.
Expr Dispatcher::has_completion() const {
  std::set<LaneId> lanes;
  std::vector<Expr> ways;
  for (const VertexId state : states_) {
    if (!self_.configuration->has_completion(state)) {
      continue;
    }
    if (!kit_.chart[state].regions.empty()) {
      ways.push_back(is_complete(state));
    } else if (lanes.insert(kit_.chart.lane(state)).second) {
      ways.push_back(self_.configuration->completion_flag(state));
    }
  }
  return any_of(ways);
}

Expr Dispatcher::is_eager() const {
  const Fifo& queue = self_.queue;
  std::vector<Expr> ways{
      has_completion(), all_of({queue.has_message(), deferrals_.empty() ? Expr{} : less(next_event_, queue.length())})};
  for (const Change& change : changes_) {
    ways.push_back(change.is_urgent);
  }
  return any_of(ways);
}

Expr Dispatcher::is_overdue() const {
  std::vector<Expr> ways;
  for (const VertexId state : states_) {
    for (const Timer& timer : kit_.timers.of(state)) {
      if (timer.kind) {
        ways.push_back(all_of({active(state), Timers::stops_time(timer)}));
      }
    }
  }
  return any_of(ways);
}

Expr Dispatcher::is_alive() const {
  std::vector<Expr> ways;
  for (const VertexId state : states_) {
    for (const Timer& timer : kit_.timers.of(state)) {
      ways.push_back(all_of({active(state), kit_.timers.is_alive(timer)}));
    }
  }
  for (const Change& change : changes_) {
    ways.push_back(leads_to_a_step(kit_.builder, change.is_true));
  }
  const Fifo& queue = self_.queue;
  for (const auto& [signal, selection] : selections_) {
    if ((*self_.signals)[signal].is_input()) {
      ways.push_back(can_fire(signal));
    }
    const Expr& fires = selection.fires().must;
    const bool may_change = model::depends_on_clocks(fires) || kit_.builder.risks(fires).any();
    for (std::uint32_t i = 0; may_change && deferrals_.contains(signal) && i < queue.slots(); ++i) {
      const std::vector<Expr> arguments = queue.arguments(constant(i), (*self_.signals)[signal].parameters.size());
      ways.push_back(all_of({equals(queue.code(constant(i)), Fifo::code_of(signal)),
                             leads_to_a_step(kit_.builder, with_arguments(self_, fires, arguments))}));
    }
  }
  ways.push_back(is_eager());
  return any_of(ways);
}

// With some arguments.
Expr Dispatcher::can_fire(SignalId input) const {
  const KnownSignal& signal = (*self_.signals)[input];
  check_input_size(kit_, signal);
  std::vector<Expr> guards{selections_.at(input).fires().may};
  for (std::size_t i = 0; i < signal.parameters.size(); ++i) {
    const auto slot = self_.arguments[i]->as<model::VariableId>();
    const auto [lowest, highest] = signal.parameters[i].range;
    for (const Expr& guard : std::exchange(guards, {})) {
      const bool matters = model::accesses(kit_.builder.network(), guard).reads.contains(slot);
      for (std::int64_t offset = 0; offset <= (matters ? highest - lowest : 0); ++offset) {
        guards.push_back(substitute(guard, {{slot, constant(lowest + offset)}}));
      }
    }
  }
  for (Expr& guard : guards) {
    guard = leads_to_a_step(kit_.builder,
                            model::depends_on_clocks(guard) ? all_of({guard, self_.gap(input).is_over}) : guard);
  }
  return any_of(guards);
}

Expr Dispatcher::defers(SignalId signal) const {
  return deferrals_.contains(signal) ? deferrals_.at(signal) : constant(0);
}

Expr Dispatcher::ignores(SignalId signal) const {
  return negation(
      any_of({defers(signal), selections_.contains(signal) ? selections_.at(signal).fires().must : constant(0)}));
}

Expr Dispatcher::invariant() const {
  std::vector<Expr> each;
  for (const VertexId state : states_) {
    for (const Timer& timer : kit_.timers.of(state)) {
      if (!timer.ends_silently()) {
        each.push_back(model::implies(all_of({active(state), timer.running}), timer.held.span.invariant(timer.clock)));
      }
    }
  }
  return all_of(each);
}

Flow Dispatcher::step(const Expr& is_quiet) {
  std::vector<Option> completions;
  std::vector<Option> others{queued_event()};
  for (const VertexId state : states_) {
    if (self_.configuration->has_completion(state)) {
      completions.push_back(completion(state));
    }
    for (const Timer& timer : kit_.timers.of(state)) {
      if (!timer.kind) {
        continue;
      }
      const Flow reaction = fire_one(timer.transitions);
      for (const Option& way : kit_.timers.dispatches(timer)) {
        others.push_back({all_of({active(state), way.guard}), in_turn({way.flow, reaction})});
      }
    }
  }
  for (const Change& change : changes_) {
    const Name& name = change.trigger->name;
    const Expr told =
        kit_.builder.emit({.kind = NoteKind::Trigger, .actor = self_.actor(), .name = name.text, .where = name.where});
    const Flow decide = kit_.guards.decide(kit_.chart[change.transition].target);
    others.push_back({.guard = change.is_true,
                      .flow = in_turn({told, decide, kit_.firing.fire(change.transition, {})}),
                      .where = name.where});
  }
  std::vector<Option> inputs;
  for (const auto& [signal, selection] : selections_) {
    if ((*self_.signals)[signal].is_input() && !model::is_false(selection.fires().may)) {
      inputs.push_back(input(signal));
    }
  }
  others.push_back({inputs.empty() ? constant(0) : is_quiet, one_of(std::move(inputs))});
  std::erase_if(others, [](const Option& option) { return model::is_false(option.guard); });
  if (!others.empty()) {
    // As a conjunction it becomes a mask test.
    std::vector<Expr> none;
    for (const Expr& way : model::parts(has_completion(), Op::Or)) {
      none.push_back(negation(way));
    }
    completions.push_back({all_of(none), one_of(std::move(others))});
  }
  return one_of(std::move(completions));
}

Option Dispatcher::completion(VertexId state) {
  const Expr told = kit_.builder.emit(
      {.kind = NoteKind::Trigger, .actor = self_.actor(), .name = "completion", .where = kit_.chart[state].where});
  return {is_complete(state), in_turn({sequence({told, set(self_.configuration->completion_flag(state), 0)}),
                                       fire_one(kit_.chart.completion_transitions(state))})};
}

// These have one source, so they all conflict. An arrow into a join takes along those from the regions beside it.
Flow Dispatcher::fire_one(const std::vector<TransitionId>& transitions) {
  const Chart& chart = kit_.chart;
  std::vector<Option> options;
  std::vector<Expr> enabled;
  for (const TransitionId id : transitions) {
    const Transition& transition = chart[id];
    std::vector<TransitionId> arrows{id};
    Reading guard = kit_.guards.whole(id, {});
    for (const TransitionId other : chart.incoming(transition.target)) {
      if (chart[transition.target].kind != VertexKind::Join) {
        break;
      }
      if (const VertexId source = chart[other].source; chart.are_side_by_side(source, transition.source)) {
        const Expr is_done = all_of({active(source), kit_.timers.activity_is_over(source),
                                     self_.configuration->are_final(chart[source].regions)});
        const Reading own = kit_.guards.own(other, {});
        guard = {all_of({guard.may, is_done, own.may}), all_of({guard.must, is_done, own.must})};
        arrows.push_back(other);
      }
    }
    const Flow decide = kit_.guards.decide(transition.target);
    const Flow firing = arrows.size() == 1 ? kit_.firing.fire(id, {}) : kit_.firing.fire_together(arrows, {});
    options.push_back({.guard = guard.may, .flow = in_turn({decide, firing}), .where = transition.where});
    enabled.push_back(guard.must);
  }
  options.push_back({negation(any_of(enabled))});
  return one_of(std::move(options));
}

Option Dispatcher::queued_event() {
  const Fifo& queue = self_.queue;
  if (queue.slots() == 0 || (top_ && kit_.chart[*top_].kind == VertexKind::Final)) {
    return {constant(0)};
  }
  if (!deferrals_.empty() && !kit_.position) {
    kit_.position = kit_.builder.variable(self_.name + ".queue.position", 0, queue.slots());
  }
  const Expr position = deferrals_.empty() ? constant(0) : *kit_.position;
  std::vector<Option> options;
  std::vector<Expr> is_unhandled{queue.has_message()};
  for (auto& [signal, selection] : selections_) {
    if (may_be_queued(self_, signal)) {
      std::vector<Option> reactions = selection.options();
      reactions.push_back({negation(selection.fires().must), drop(signal)});
      options.push_back({equals(queue.code(position), Fifo::code_of(signal)),
                         in_turn({sequence({kit_.messenger.take(signal, position), set(position, 0)}),
                                  one_of(std::move(reactions))})});
      is_unhandled.push_back(negation(options.back().guard));
    }
  }
  const auto queued =
      std::ranges::count_if(self_.signals->all().ids(), [&](SignalId signal) { return may_be_queued(self_, signal); });
  if (std::ssize(options) < queued) {
    options.push_back({all_of(is_unhandled), sequence({drop_unhandled(position), set(position, 0)})});
  }
  if (deferrals_.empty()) {
    return {.flow = one_of(std::move(options))};
  }
  return {all_of({queue.has_message(), less(next_event_, queue.length())}),
          in_turn({model::assign(position, next_event_), one_of(std::move(options))})};
}

// That an input fires nothing is no news.
Expr Dispatcher::drop(SignalId signal) const {
  const KnownSignal& known = (*self_.signals)[signal];
  if (known.is_input()) {
    return skip();
  }
  const auto [entry, is_new] = kit_.drops.try_emplace(signal);
  if (is_new) {
    std::vector<Expr> ignoring;
    ignoring.reserve(known.ignored_in.size());
    for (const VertexId state : known.ignored_in) {
      ignoring.push_back(self_.configuration->active(state));
    }
    const Expr told = kit_.messenger.tell(NoteKind::Dropped, signal, {});
    entry->second =
        kit_.builder.shared_statement(self_.name + ".drop", model::if_then_else(negation(any_of(ignoring)), told));
  }
  return entry->second;
}

Expr Dispatcher::drop_unhandled(const Expr& position) {
  if (!kit_.drop_any) {
    const Expr where = kit_.builder.scratch("position", {0, self_.queue.slots() - 1});
    std::map<std::int64_t, Expr> cases;
    for (const SignalId signal : self_.signals->all().ids()) {
      if (may_be_queued(self_, signal)) {
        cases.emplace(Fifo::code_of(signal), sequence({kit_.messenger.take(signal, where), drop(signal)}));
      }
    }
    kit_.drop_any =
        kit_.builder.function(self_.name + ".drop", {where}, look_up(self_.queue.code(where), cases, skip()));
  }
  return model::call(*kit_.drop_any, {position});
}

// An argument that nothing reads takes one value.
Option Dispatcher::input(SignalId signal) {
  Option option{.guard = self_.gap(signal).is_over,
                .flow = one_of(selections_.at(signal).options()),
                .binding = self_.gap(signal).begin};
  std::vector<Expr> values = any_arguments(kit_, signal);
  const model::Accesses used = Footprint{kit_.builder, values.empty() ? Flow{} : option.flow}.accesses;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (used.reads.contains(self_.arguments[i]->as<model::VariableId>())) {
      option.selects.push_back(values[i]);
      option.binding = sequence({option.binding, model::assign(self_.arguments[i], values[i])});
    } else {
      values[i] = constant((*self_.signals)[signal].parameters[i].range.lower);
    }
  }
  option.binding = sequence({kit_.messenger.tell(NoteKind::Input, signal, values), option.binding});
  return option;
}

} // namespace uml_time::translation
