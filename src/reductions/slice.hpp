// Slices: networks from which processes are left out. A slice has every run of the whole, as far as its own processes
// and the variables and clocks that they read are concerned, and may have more: a process that is left out no longer
// stops time or refuses to synchronise. So what no run of a slice reaches, no run of the whole does; and if a slice
// cannot fault, its processes cannot fault in the whole. Nothing follows from what a slice does reach.
// Paper: Janowska and Janowski, Slicing of timed automata with discrete data, 2006.
#pragma once

#include <set>

#include "reductions/effects.hpp"

namespace reductions {

using Processes = std::set<model::ProcessId>;

class Slicer {
public:
  explicit Slicer(const model::Network& network);

  // Those that a tree depends on directly.
  [[nodiscard]] Processes sources_of(const model::Expr& expr) const;
  // The processes of ever larger slices that hold the seeds, short of the whole. None if the network has priorities or
  // an invariant that can fault.
  [[nodiscard]] std::vector<Processes> slices_around(const Processes& seeds) const;
  // Those that static analysis does not clear of faults.
  [[nodiscard]] Processes risky() const;
  // Every id keeps its meaning. Requires one of slices_around().
  [[nodiscard]] model::Network slice(const Processes& kept) const;

private:
  [[nodiscard]] Processes sources_of(const model::Accesses& accesses) const;
  [[nodiscard]] Processes closure(Processes kept) const;
  void add_sync(const model::Sync& sync);

  const model::Network& network_;
  Effects effects_;
  bool is_possible_;
  base::IdVector<model::VariableId, Processes> variable_writers_;
  base::IdVector<model::ClockId, Processes> clock_writers_;
  base::IdVector<model::ProcessId, Processes> needs_;    // What a slice with the process must have.
  base::IdVector<model::ProcessId, Processes> partners_; // What else can hold it back.
};

} // namespace reductions
