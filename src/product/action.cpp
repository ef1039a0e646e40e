#include "product/action.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

namespace product {
namespace {

using model::NoteKind;

std::string with_arguments(const model::Note& note, std::span<const std::int64_t> arguments) {
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto value = static_cast<std::size_t>(arguments[i]);
    const bool is_named = i < note.argument_literals.size() && value < note.argument_literals[i].size();
    texts.push_back(is_named ? note.argument_literals[i][value] : std::to_string(arguments[i]));
  }
  return texts.empty() ? note.name : fmt::format("{}({})", note.name, fmt::join(texts, ", "));
}

std::string joined(const auto& parts) {
  return parts.empty() ? "tau" : fmt::format("{}", fmt::join(parts, "|"));
}

} // namespace

std::string joint_action(const model::Network& network, std::span<const model::EventId> events) {
  std::set<std::string_view> parts;
  for (const model::EventId event : events) {
    for (const auto part : std::views::split(std::string_view{network.events[event].action}, '|')) {
      parts.emplace(part.begin(), part.end());
    }
  }
  parts.erase("tau");
  return joined(parts);
}

std::string action_of(const model::Network& network, const Step& step) {
  std::vector<model::EventId> events;
  for (const Firing& firing : step.firings) {
    events.push_back(network.processes[firing.process].edges[firing.edge].event);
  }
  std::vector<std::string> parts;
  if (std::string action = joint_action(network, events); action != "tau") {
    parts.push_back(std::move(action));
  }
  const model::Outline& outline = network.outline;
  const bool fires = std::ranges::any_of(
      step.notes, [&](const EmittedNote& emitted) { return outline.notes[emitted.note].kind == NoteKind::Fired; });
  for (const EmittedNote& emitted : step.notes) {
    const model::Note& note = outline.notes[emitted.note];
    const NoteKind kind = note.kind;
    const bool only_arrives = kind == NoteKind::Input && !fires;
    if (kind == NoteKind::Sent || kind == NoteKind::Lost || kind == NoteKind::Called || only_arrives) {
      parts.push_back(fmt::format("{}!{}", outline.actors[only_arrives ? note.actor : *note.peer].name,
                                  with_arguments(note, emitted.arguments)));
    } else if (kind == NoteKind::Dispatched || kind == NoteKind::Input || kind == NoteKind::Timer ||
               kind == NoteKind::Trigger) {
      parts.push_back(fmt::format("{}.{}", outline.actors[note.actor].name, with_arguments(note, emitted.arguments)));
    }
  }
  if (step.fault != nullptr) {
    parts.emplace_back(step.fault->kind(network) == model::FaultKind::Overflow ? "overflow" : "range_error");
  }
  return joined(parts);
}

} // namespace product
