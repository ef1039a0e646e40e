// The abstract zone graph of a product, for one observation: all that one thread needs to take steps in it.
#pragma once

#include <functional>
#include <memory>

#include "zones/mover.hpp"
#include "zones/shapes.hpp"

namespace zones {

class Abstraction {
  struct Common;
  std::shared_ptr<Common> common_;

public:
  // The first three must outlive it.
  Abstraction(const product::Product& product, const Observation& observation, const ClockUses& uses,
              const Refinement& refinement);
  explicit Abstraction(std::shared_ptr<Common> common);

  // One for another thread. Each can read the other's shapes.
  [[nodiscard]] std::unique_ptr<Abstraction> sibling() const { return std::make_unique<Abstraction>(common_); }
  // Memory that lasts as long as the abstraction and its siblings.
  [[nodiscard]] base::Arena& arena() const;

  const ClockBounds& bounds;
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
