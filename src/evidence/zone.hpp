// The plain DBM in the product's terms: clocks by their ids, and time in ticks.
#pragma once

#include <span>
#include <vector>

#include "evidence/dbm.hpp"
#include "product/step.hpp"

namespace evidence {

using Zone = Dbm<product::Ticks>;

[[nodiscard]] inline Zone::Index index_of(model::ClockId clock) {
  return static_cast<Zone::Index>(clock);
}

[[nodiscard]] inline Zone::Entry bound_of(const product::Constraint& constraint) {
  return Zone::Entry::of(constraint.bound, constraint.strict);
}

// False if the zone is then empty.
inline bool constrain(Zone& zone, std::span<const product::Constraint> constraints) {
  for (const product::Constraint& constraint : constraints) {
    zone.constrain(index_of(constraint.left), index_of(constraint.right), bound_of(constraint));
  }
  return !zone.is_empty();
}

// Lets time pass if the state allows it, without regard to the invariant.
inline void up(Zone& zone, const product::Timing& timing) {
  if (!timing.urgent) {
    std::vector<Zone::Index> stopped(timing.stopped.size());
    std::ranges::transform(timing.stopped, stopped.begin(), index_of);
    zone.up(stopped);
  }
}

inline void update(Zone& zone, std::span<const product::ClockUpdate> updates) {
  std::vector<Zone::Assignment> assignments;
  assignments.reserve(updates.size());
  for (const product::ClockUpdate& each : updates) {
    assignments.push_back({index_of(each.clock), index_of(each.source), each.offset});
  }
  zone.assign(assignments);
}

} // namespace evidence
