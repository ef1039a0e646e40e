#include "zones/timing_reads.hpp"

#include <algorithm>

namespace zones {

model::Accesses timing_reads(const model::Network& network) {
  model::Accesses reads;
  const auto add = [&](const model::Expr& expr) { reads.add(network, expr); };
  std::ranges::for_each(network.invariants, add);
  for (const model::Clock& clock : network.clocks) {
    add(clock.active);
    add(clock.running);
  }
  std::set<std::pair<model::ProcessId, model::EventId>> urgent;
  for (const model::Sync& sync : network.syncs) {
    for (const model::Partner& partner : sync.urgent ? sync.partners : std::vector<model::Partner>{}) {
      urgent.emplace(partner.process, partner.event);
    }
  }
  for (const model::ProcessId id : network.processes.ids()) {
    for (const model::Location& location : network.processes[id].locations) {
      add(location.invariant);
    }
    for (const model::Edge& edge : network.processes[id].edges) {
      if (urgent.contains({id, edge.event})) {
        reads.locations_read.insert(id);
        add(edge.guard);
        add(edge.channel);
      }
    }
  }
  return reads;
}

} // namespace zones
