#include "zones/symmetric_bounds.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace zones {
namespace {

using reductions::Block;

// Adds to `needs` what swapping the blocks makes of `others`, and says whether that changed them.
bool absorb(std::vector<Need>& needs, std::vector<Need> others, const Block& a, const Block& b) {
  bool changed = false;
  for (Need& other : others) {
    other.subject = base::index(reductions::swapped(static_cast<model::ClockId>(other.subject), a.clocks, b.clocks));
    auto need = std::ranges::lower_bound(needs, other.subject, {}, &Need::subject);
    if (need == needs.end() || need->subject != other.subject) {
      need = needs.insert(need, {other.subject});
    }
    changed = changed || other.lower > need->lower || other.upper > need->upper;
    *need = {other.subject, std::max(need->lower, other.lower), std::max(need->upper, other.upper)};
  }
  return changed;
}

} // namespace

void make_symmetric(ClockBounds& bounds, const reductions::Symmetry& symmetry) {
  if (!bounds.differences.empty()) {
    throw base::Unsupported{"symmetry does not rename differences of clocks"};
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (const auto& [first, second] : symmetry.swaps()) {
      const Block& a = symmetry.blocks[first];
      const Block& b = symmetry.blocks[second];
      changed |= absorb(bounds.everywhere, bounds.everywhere, a, b);
      for (const model::ProcessId process : bounds.by_location.ids()) {
        auto& image = bounds.by_location[reductions::swapped(process, a.processes, b.processes)];
        for (const model::LocationId location : image.ids()) {
          changed |= absorb(image[location], bounds.by_location[process][location], a, b);
        }
      }
    }
  }
}

} // namespace zones
