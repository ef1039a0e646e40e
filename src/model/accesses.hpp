// What a tree may read and write, through the functions that it calls too.
#pragma once

#include <set>

#include "model/network.hpp"

namespace model {

struct Accesses {
  std::set<VariableId> reads;
  std::set<VariableId> writes;
  std::set<ProcessId> locations_read;
  std::set<ClockId> clocks_read;
  std::set<ClockId> clocks_written;
  std::set<FunctionId> calls;

  // Scratch slots and constants count like any other variable; zero_clock does not count.
  void add(const Network& network, const Expr& expr);
};

[[nodiscard]] Accesses accesses(const Network& network, const Expr& expr);

} // namespace model
