#include "zones/refinement.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/errors.hpp"
#include "product/constraints.hpp"

namespace zones {

void Refinement::add(const TooCoarse& failure) {
  constexpr std::size_t max_tests = 2000;
  product::Constraint test = failure.constraint;
  // Headroom, so that a bound which creeps up costs few restarts.
  const bool was_raised = std::ranges::any_of(
      tests, [&](const product::Constraint& old) { return old.left == test.left && old.right == test.right; });
  if (was_raised && !test.is_diagonal()) {
    test.bound = std::clamp(2 * test.bound, -product::max_ticks, product::max_ticks);
  }
  if (!tests.insert(test).second) {
    throw std::logic_error{"a step tests a clock that is not active"};
  }
  if (tests.size() > max_tests) {
    throw base::Unsupported{"differences of clocks are compared with more than 2,000 values"};
  }
}

void Refinement::widen(dbm::Lanes failed) {
  if (failed == dbm::Lanes::Plain64) {
    throw base::Unsupported{"sums of time constants do not fit in 64 bits"};
  }
  lanes = static_cast<dbm::Lanes>(static_cast<int>(failed) + 1);
}

} // namespace zones
