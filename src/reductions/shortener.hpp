// Shortens a random run: leaves out the steps of whole processes, then ever smaller stretches, as long as the other
// steps can still be taken, near their old times, and lead to the goal.
// Paper: Zeller and Hildebrandt, Simplifying and isolating failure-inducing input, 2002.
#pragma once

#include "base/budget.hpp"
#include "product/path.hpp"
#include "product/product.hpp"

namespace reductions {

struct Stride {
  std::uint32_t step = 0; // Its index among the state's.
  double time = 0;        // In ticks since the start.
};

// Nothing if the run does not meet the goal. The path still needs a replay. Throws TooManySteps.
[[nodiscard]] std::optional<product::Path> shorten(const product::Product& product, const model::Expr& goal,
                                                   std::size_t initial, std::span<const Stride> run,
                                                   base::Budget& budget);

} // namespace reductions
