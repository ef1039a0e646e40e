#include "symbolic/predicate.hpp"

#include <algorithm>

#include "model/accesses.hpp"

namespace symbolic {

Predicate::Predicate(Machine& machine, model::Expr expr, bool stuck)
    : machine_{machine}, expr_{std::move(expr)}, stuck_{stuck}, mask_(machine.product().layout().words()) {
  const model::Network& network = machine.product().network();
  const product::Layout& layout = machine.product().layout();
  const auto keep = [&](const product::Field& field) { mask_[field.word] |= field.mask << field.shift; };
  const model::Accesses accesses = model::accesses(network, expr_);
  keep(layout.fault_field());
  for (const model::ProcessId process : accesses.locations_read) {
    keep(layout.field(process));
  }
  for (const model::VariableId slot : accesses.reads) {
    if (network.variables[slot].storage == model::Storage::State) {
      keep(layout.field(slot));
    }
  }
}

const Predicate::Reading& Predicate::read(product::State control) {
  std::vector<product::Word> key(mask_.size());
  std::ranges::transform(control, mask_, key.begin(), std::bit_and{});
  if (const auto known = known_.find(key); known != known_.end()) {
    return known->second;
  }
  Interpreter reader{machine_.encoding(), control, all()};
  Reading reading;
  if (model::depends_on_clocks(expr_)) {
    reading.pieces = reader.valuations(expr_, stuck_);
  } else {
    reading.value = reader.value(expr_);
    add(reading.pieces, {reading.value.truth() & reader.alive()});
  }
  reading.faults = reader.any_fault();
  return known_.emplace(std::move(key), std::move(reading)).first->second;
}

const Predicate::Reading& Predicate::read(product::State control, const Bdd& data) {
  const Reading& reading = read(control);
  if (const Bdd faulting = data & reading.faults; !faulting.is_false()) {
    throw machine_.fault(expr_, control, machine_.encoding().pick_point(faulting), stuck_);
  }
  return reading;
}

} // namespace symbolic
