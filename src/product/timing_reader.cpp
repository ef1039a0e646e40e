#include "product/timing_reader.hpp"

#include <algorithm>
#include <tuple>

namespace product {

Frame make_frame(const model::Network& network) {
  Frame frame;
  for (const model::Variable& variable : network.variables) {
    frame.scratch.push_back(variable.initial);
  }
  return frame;
}

const Timing& TimingReader::read(State state) {
  timing_.invariant.clear();
  timing_.stopped.clear();
  timing_.urgent = product_.layout().fault(state) != model::FaultKind::None;
  if (timing_.urgent) {
    return timing_;
  }
  frame_.restart(readable(state));
  auto kind = model::LocationKind::Ordinary;
  for (const CompiledProcess* process : tables_.timed) {
    const CompiledLocation& location = process->location_in(state.data());
    kind = std::max(kind, location.kind);
    std::ignore = location.invariant.evaluate_convex(frame_, timing_.invariant);
  }
  for (const Condition& invariant : tables_.invariants) {
    std::ignore = invariant.evaluate_convex(frame_, timing_.invariant);
  }
  if (kind == model::LocationKind::Transient) {
    timing_.invariant.clear();
  }
  timing_.urgent =
      kind != model::LocationKind::Ordinary || (tables_.urgency != nullptr && holds_or_faults(*tables_.urgency));
  if (!timing_.urgent && !tables_.urgent_syncs.empty()) {
    enumerator_.clear();
    timing_.urgent = enumerator_.has_urgent_sync(frame_.state);
  }
  for (const auto& [clock, running] : tables_.stopwatches) {
    if (!holds_or_faults(*running)) {
      timing_.stopped.push_back(clock);
    }
  }
  return timing_;
}

// An urgency that faults stops time, so that the step which it guards must meet the same fault.
bool TimingReader::holds_or_faults(const Code& code) {
  frame_.restart(frame_.state);
  return code(frame_) != 0 || frame_.fault.has_value();
}

bool TimingReader::data_satisfy_invariants(State state) {
  frame_.restart(readable(state));
  ignored_.clear();
  const auto holds = [&](const Condition& invariant) {
    return invariant.evaluate_convex(frame_, ignored_) && !frame_.fault;
  };
  return std::ranges::all_of(tables_.fallible,
                             [&](const CompiledProcess* process) {
                               const CompiledLocation& location = process->location_in(state.data());
                               return !location.invariant_may_fail || holds(location.invariant);
                             }) &&
         std::ranges::all_of(tables_.fallible_invariants, holds);
}

} // namespace product
