#include "model/network.hpp"

#include <algorithm>
#include <utility>

namespace model {

bool Network::has_stopwatches() const {
  return std::ranges::any_of(clocks, [](const Clock& clock) { return !is_true(clock.running); });
}

void for_each_expr(const Network& network, const std::function<void(const Expr&)>& visitor) {
  for (const Clock& clock : network.clocks) {
    visitor(clock.active);
    visitor(clock.running);
  }
  for (const Function& function : network.functions) {
    visitor(function.body);
  }
  for (const Process& process : network.processes) {
    for (const Location& location : process.locations) {
      visitor(location.invariant);
    }
    for (const Edge& edge : process.edges) {
      visitor(edge.guard);
      visitor(edge.channel);
      visitor(edge.update);
    }
  }
  std::ranges::for_each(network.invariants, visitor);
  std::ranges::for_each(network.urgencies, visitor);
}

void outline_processes(Network& network) {
  Outline& outline = network.outline;
  for (const ProcessId id : network.processes.ids()) {
    Process& process = network.processes[id];
    Actor actor{.name = process.name, .machine = process.name};
    for (const LocationId location : process.locations.ids()) {
      actor.vertices.add({.name = process.locations[location].name,
                          .active = at(id, location),
                          .where = process.locations[location].where});
    }
    for (Edge& edge : process.edges) {
      const std::string& event = network.events[edge.event].name;
      const ArrowId arrow = actor.arrows.add({.source = static_cast<VertexId>(edge.source),
                                              .target = static_cast<VertexId>(edge.target),
                                              .label = event,
                                              .where = edge.where});
      const NoteId note =
          outline.notes.add({.actor = outline.actors.next_id(), .name = event, .arrow = arrow, .where = edge.where});
      edge.update = sequence({emit(note), edge.update});
    }
    outline.actors.add(std::move(actor));
  }
}

} // namespace model
