// The abstraction starts from what static analysis makes likely, and every step checks that this was enough.
// When it was not, the search starts again with a finer one. So a bound that depends on data costs what it really
// reaches and not what its type allows, and no verdict rests on a guess.
#pragma once

#include <set>

#include "dbm/kernels/shape.hpp"
#include "product/step.hpp"

namespace zones {

// Thrown when a step tests what the abstraction does not keep.
struct TooCoarse {
  product::Constraint constraint;
};

// Thrown when an entry does not fit.
struct TooNarrow {};

struct Refinement {
  std::set<product::Constraint> tests;     // To keep as if they stood wherever their clocks are live.
  dbm::Lanes lanes = dbm::Lanes::Narrow16; // At least.

  // Both throw base::Unsupported if there is no end to it.
  void add(const TooCoarse& failure);
  void widen(dbm::Lanes failed);
};

} // namespace zones
