// The whole state space, with no question asked.
#pragma once

#include <optional>
#include <string>

#include "base/budget.hpp"
#include "product/path.hpp"
#include "product/product.hpp"
#include "product/state_table.hpp"

namespace zones {

// Exactly the reachable discrete states, faulted ones and transient initial ones included.
[[nodiscard]] product::StateTable reachable_states(const product::Product& product, base::Budget& budget);

struct Census {
  std::uint64_t discrete_states = 0; // Neither faulted nor transient.
  std::uint64_t stored_zones = 0;
  std::uint64_t visited_zones = 0;
  bool reaches_fault = false;
  std::string stopped_because; // Empty if it is complete.
};

[[nodiscard]] Census take_census(const product::Product& product, base::Budget& budget);

} // namespace zones
