#include "uml_time/translation/actions.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace uml_time::translation {

using model::FaultKind;
using model::NoteKind;
using model::Term;

void Code::bind(const Parameters& parameters, Bindings& bindings) const {
  for (const auto& [name, position] : parameters) {
    bindings.emplace_back(*self_.scope, name, Term::of_value(self_.arguments[position]));
  }
}

Parameters Code::parameters(const Trigger& trigger) const {
  Parameters names = parameters_of(trigger);
  if (trigger.kind == TriggerKind::Signal && names.empty()) {
    const Signals& signals = *self_.signals;
    const std::vector<std::string>& declared = signals[signals.id(trigger.name.text)].parameter_names;
    for (std::size_t i = 0; i < declared.size(); ++i) {
      if (!self_.attributes->contains(declared[i])) {
        names.emplace(declared[i], i);
      }
    }
  }
  return names;
}

Reading Code::guard(const Guard& guard, const Parameters& parameters) {
  if (guard.kind != GuardKind::Condition) {
    return {.must = constant(guard.kind == GuardKind::Free ? 0 : 1)};
  }
  Bindings bindings;
  bind(parameters, bindings);
  const Expr condition = all_of({self_.scope->condition(*guard.condition)});
  return {condition, condition};
}

Flow Code::actions(const Actions& actions, const Parameters& parameters) {
  Bindings bindings;
  bind(parameters, bindings);
  return block(actions);
}

Flow Code::block(const Actions& actions) {
  std::vector<Flow> flows;
  flows.reserve(actions.size());
  for (const Action& action : actions) {
    flows.push_back(lower(action));
  }
  return in_turn(flows);
}

Flow Code::lower(const Action& action) {
  Scope& scope = *self_.scope;
  switch (action.kind) {
  case ActionKind::Assign: {
    const Expr assignment = scope.assign(*action.target, scope.term(*action.value), *action.value);
    return sequence({assignment, system_.clock_flags().update_after(assignment)});
  }
  case ActionKind::Any:
    return lower_any(action);
  case ActionKind::If: {
    const Expr condition = all_of({scope.condition(*action.value)});
    const Flow then = block(action.then);
    return branch(condition, then, block(action.otherwise));
  }
  case ActionKind::Return:
    return messenger_.answer(scope.value(*action.value), action.where);
  case ActionKind::Takes:
    return lower_takes(action);
  default:
    return lower_message(action);
  }
}

Flow Code::lower_any(const Action& action) {
  Scope& scope = *self_.scope;
  const Interval& range = *action.range;
  const Term target = scope.term(*action.target);
  if (!target.writable || !target.value || !range.upper) {
    throw syntax::InputError{action.where, "any(lo..hi) needs two bounds, and an attribute other than a clock"};
  }
  const Expr lower = scope.value(range.lower);
  const Expr upper = scope.value(*range.upper);
  if (model::is_true(less(upper, lower))) {
    throw syntax::InputError{range.lower.where, fmt::format("the range '{}' is empty", range.text),
                             "write the lowest value first"};
  }
  const model::Variable place = builder_.network().variables[(*target.value)->as<model::VariableId>()];
  const auto clamped = [&](const Expr& bound, std::int64_t otherwise) {
    return model::is_constant(bound) ? std::clamp(bound->value, place.min, place.max) : otherwise;
  };
  const Expr value = builder_.scratch("any", {clamped(lower, place.min), clamped(upper, place.max)});
  const Expr misfits = any_of({less(lower, constant(place.min)), less(constant(place.max), upper), less(upper, lower)});
  const bool all_fit = model::is_false(misfits);
  std::vector<Option> options{
      {.guard = all_fit ? constant(1) : all_of({negation(less(value, lower)), negation(less(upper, value))}),
       .selects = {value},
       .binding = model::assign(*target.value, value, action.where)}};
  if (!all_fit) {
    const std::string message =
        fmt::format("any({}) is empty, or leaves the range {}..{} of {}", range.text, place.min, place.max, place.name);
    options.push_back({misfits, builder_.raise(FaultKind::Range, message, action.where)});
  }
  return one_of(std::move(options));
}

Flow Code::lower_message(const Action& action) {
  const Route& route = self_.route(*action.receiver);
  const Instance& receiver = system_[route.target];
  const KnownSignal& signal = (*receiver.signals)[receiver.signals->id(action.signal.text)];
  std::vector<Expr> checks;
  std::vector<Expr> arguments;
  for (std::size_t i = 0; i < action.arguments.size(); ++i) {
    const auto [lowest, highest] = signal.parameters[i].range;
    const std::string message = fmt::format("the argument {{}} is outside the range {}..{} of '{}' of {}", lowest,
                                            highest, signal.parameter_names[i], signal.name);
    arguments.push_back(self_.scope->value(action.arguments[i]));
    checks.push_back(model::checked(arguments.back(), lowest, highest, builder_.fault(FaultKind::Range, message),
                                    action.arguments[i].where));
  }
  Flow sent = in_turn({sequence(checks), messenger_.send(route, action, arguments)});
  if (action.kind == ActionKind::Send) {
    return sent;
  }
  Expr keep_result = skip();
  if (action.target) {
    keep_result = self_.scope->assign(*action.target, Term::of_value(self_.result), *action.target);
    if (keep_result->op != Op::Assign) {
      throw syntax::InputError{action.target->where, "a clock cannot take the result of a call"};
    }
    keep_result = model::if_then_else(self_.has_result, keep_result);
  }
  const Pause wait{.name = "call", .until = system_.is_released(self_), .where = action.where};
  return in_turn({sent, suspension(fmt::format("call {}.{}", receiver.name, signal.name), wait),
                  sequence({set(self_.callee, 0), keep_result, set(self_.result, 0), set(self_.has_result, 0)})});
}

Flow Code::lower_takes(const Action& action) {
  const HeldSpan held = hold(self_.scope->span(*action.range), *action.range);
  std::vector<Flow> flows{held.start, suspension(fmt::format("takes({})", action.range->text),
                                                 {.name = "takes", .span = held.span, .where = action.where})};
  for (const Expr& cell : held.cells) {
    flows.emplace_back(set(cell, 0));
  }
  return in_turn(flows);
}

Flow Code::suspension(const std::string& text, const Pause& wait) {
  const auto mark = [&](NoteKind kind, std::int64_t busy) {
    return sequence({builder_.emit({.kind = kind, .actor = self_.actor(), .name = text, .where = wait.where}),
                     set(self_.busy, busy)});
  };
  return in_turn({mark(NoteKind::Suspended, 1), pause(wait), mark(NoteKind::Resumed, 0)});
}

HeldSpan Code::hold(const Span& span, const Interval& interval) {
  HeldSpan held{span};
  const auto keep = [&](Expr& bound) {
    if (!model::is_constant(bound)) {
      const Expr& cell = held.cells.emplace_back(
          builder_.open_variable(fmt::format("{}.bound{}", self_.name, builder_.network().variables.size())));
      held.start = sequence({held.start, model::assign(cell, bound, interval.lower.where)});
      bound = cell;
    }
  };
  keep(held.span.lower);
  if (span.upper == span.lower) {
    held.span.upper = held.span.lower;
  } else if (span.upper) {
    keep(*held.span.upper);
  }
  if (!held.cells.empty()) {
    const Expr& lower = held.span.lower;
    const Expr is_wrong = any_of({less(lower, constant(0)), less(held.span.upper.value_or(lower), lower)});
    const Expr fault = builder_.raise(
        FaultKind::Range, fmt::format("the time '{}' is negative, or its bounds are reversed", interval.text),
        interval.lower.where);
    held.start = sequence({held.start, model::if_then_else(is_wrong, fault)});
  }
  return held;
}

} // namespace uml_time::translation
