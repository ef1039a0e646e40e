// A step into a representative copies each clock to its new name, so a clock needs the bounds of all its images.
#pragma once

#include "reductions/symmetry.hpp"
#include "zones/clock_bounds.hpp"

namespace zones {

// Raises the bounds until every renaming keeps them. Throws base::Unsupported if differences of clocks are tested.
void make_symmetric(ClockBounds& bounds, const reductions::Symmetry& symmetry);

} // namespace zones
