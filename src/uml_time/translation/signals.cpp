#include "uml_time/translation/signals.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace uml_time::translation {
namespace {

syntax::InputError wrong_count(const Name& use, const KnownSignal& signal, std::size_t given) {
  const std::size_t declared = signal.parameters.size();
  return {use.where,
          fmt::format("'{}' has {} parameter{}, not {}", use.text, declared, declared == 1 ? "" : "s", given),
          declared == 0 ? fmt::format("declare them in the receiver's class, as in {}(v : int[0..3])", use.text) : ""};
}

} // namespace

std::vector<std::vector<std::string>> KnownSignal::literals() const {
  std::vector<std::vector<std::string>> result;
  result.reserve(parameters.size());
  for (const Values& parameter : parameters) {
    result.push_back(parameter.literals);
  }
  return result;
}

bool KnownSignal::carries_references() const {
  return std::ranges::any_of(parameters, [](const Values& parameter) { return !parameter.referent.empty(); });
}

Signals::Signals(const Design& design, const Class& type, Scope& scope) {
  if (!type.machine) {
    return;
  }
  const auto mention = [&](const Name& name) -> KnownSignal& {
    const auto [entry, is_new] = ids_.try_emplace(name.text, signals_.next_id());
    return signals_[is_new ? signals_.add({.name = name.text, .where = name.where}) : entry->second];
  };
  std::vector<const Trigger*> triggers;
  for (const Transition& transition : type.machine->transitions) {
    for (const Trigger& trigger : transition.triggers) {
      if (trigger.kind == TriggerKind::Signal) {
        mention(trigger.name).triggers = true;
        triggers.push_back(&trigger);
      }
    }
  }
  for (const VertexId state : type.machine->vertices.ids()) {
    const Vertex& vertex = type.machine->vertices[state];
    for (const Name& name : vertex.deferred) {
      mention(name).is_deferred = true;
    }
    for (const Name& name : vertex.ignored) {
      mention(name).ignored_in.push_back(state);
    }
  }
  for (const Signal& declared : type.signals) {
    if (const auto found = ids_.find(declared.name.text); found != ids_.end()) {
      signals_[found->second].gap = declared.gap ? &*declared.gap : nullptr;
      for (const Parameter& parameter : declared.parameters) {
        signals_[found->second].parameters.push_back(scope.values(design, parameter.type, parameter.name));
        signals_[found->second].parameter_names.push_back(parameter.name.text);
      }
    }
  }
  for (const Trigger* trigger : triggers) {
    const KnownSignal& signal = signals_[id(trigger->name.text)];
    if (!trigger->parameters.empty() && trigger->parameters.size() != signal.parameters.size()) {
      throw wrong_count(trigger->name, signal, trigger->parameters.size());
    }
  }
}

SignalId Signals::receive(const Action& action, const std::string& receiver) {
  const auto found = ids_.find(action.signal.text);
  if (found == ids_.end()) {
    const std::string nearest = syntax::nearest_name_hint(action.signal.text, keys(ids_));
    throw syntax::InputError{
        action.signal.where, fmt::format("the machine of '{}' never mentions '{}'", receiver, action.signal.text),
        nearest.empty() ? "let it trigger a transition there, or be deferred or ignored" : nearest};
  }
  KnownSignal& signal = signals_[found->second];
  if (action.arguments.size() != signal.parameters.size()) {
    throw wrong_count(action.signal, signal, action.arguments.size());
  }
  signal.is_sent = true;
  return found->second;
}

std::vector<model::Domain> Signals::argument_ranges() const {
  std::vector<model::Domain> ranges;
  for (const KnownSignal& signal : signals_) {
    ranges.resize(std::max(ranges.size(), signal.parameters.size()));
    for (std::size_t i = 0; i < signal.parameters.size(); ++i) {
      ranges[i].lower = std::min(ranges[i].lower, signal.parameters[i].range.lower);
      ranges[i].upper = std::max(ranges[i].upper, signal.parameters[i].range.upper);
    }
  }
  return ranges;
}

} // namespace uml_time::translation
