#include "zones/abstraction.hpp"

#include <algorithm>

#include "zones/symmetric_bounds.hpp"

namespace zones {
namespace {

dbm::Lanes narrowest_lanes(const ClockBounds& bounds, const Observation& observation, dbm::Lanes lanes) {
  const product::Ticks horizon = observation.request ? observation.request->horizon.value_or(0) : 0;
  while (lanes < dbm::Lanes::Plain64 && dbm::largest_constant(lanes) < std::max(bounds.largest, horizon)) {
    lanes = static_cast<dbm::Lanes>(static_cast<int>(lanes) + 1);
  }
  return lanes;
}

} // namespace

struct Abstraction::Common {
  Common(const product::Product& the_product, const Observation& the_observation, const ClockUses& the_uses,
         const Refinement& refinement)
      : product{the_product}, observation{the_observation}, uses{the_uses},
        bounds{product.network(), uses, refinement, observation.exact_when_stuck},
        lanes{narrowest_lanes(bounds, observation, refinement.lanes)} {
    if (observation.symmetry != nullptr) {
      make_symmetric(bounds, *observation.symmetry);
    }
  }

  const product::Product& product;
  const Observation& observation;
  const ClockUses& uses;
  ClockBounds bounds;
  dbm::Lanes lanes;
  base::Arena arena;
  Heap::Pages shapes{arena};
};

Abstraction::Abstraction(const product::Product& product, const Observation& observation, const ClockUses& uses,
                         const Refinement& refinement)
    : Abstraction{std::make_shared<Common>(product, observation, uses, refinement)} {}

Abstraction::Abstraction(std::shared_ptr<Common> common)
    : common_{std::move(common)}, bounds{common_->bounds}, lanes{common_->lanes},
      system{common_->product, common_->observation, common_->uses, bounds},
      spare_system{common_->product, common_->observation, common_->uses, bounds},
      mover{bounds.clocks, lanes, dbm::supported_targets().front()}, shapes{system, bounds, lanes, common_->shapes} {}

base::Arena& Abstraction::arena() const {
  return common_->arena;
}

void with_abstraction(const product::Product& product, const Observation& observation,
                      const std::function<void(Abstraction&)>& search) {
  const ClockUses uses{product, observation};
  Refinement refinement;
  for (;;) {
    Abstraction abstraction{product, observation, uses, refinement};
    try {
      search(abstraction);
      return;
    } catch (const TooCoarse& failure) {
      refinement.add(failure);
    } catch (const TooNarrow&) {
      refinement.widen(abstraction.lanes);
    }
  }
}

} // namespace zones
