// The abstract zone graph of a product, for one observation: all that a search needs to take steps in it.
#pragma once

#include <functional>

#include "zones/mover.hpp"
#include "zones/shapes.hpp"

namespace zones {

struct Abstraction {
  Abstraction(const product::Product& product, const Observation& observation, const ClockUses& uses,
              const Refinement& refinement);

  ClockBounds bounds;
  dbm::Lanes lanes;
  System system;
  System spare_system; // For retracing a path while the steps of `system` are in use.
  Mover mover;
  Shapes shapes;
};

// Runs `search`, and again on a finer abstraction whenever it throws TooCoarse or TooNarrow.
void with_abstraction(const product::Product& product, const Observation& observation,
                      const std::function<void(Abstraction&)>& search);

} // namespace zones
