// A guess at how far a state is from a goal: edges to the locations that it names, and one for each test of data that
// is false. It only steers random runs.
// Paper: Edelkamp, Lluch Lafuente, Leue, Directed explicit model checking with HSF-SPIN, SPIN 2001.
#pragma once

#include <optional>

#include "product/product.hpp"

namespace reductions {

class Distance {
public:
  // Requires a goal with no Not above an And or an Or.
  Distance(const product::Product& product, const model::Expr& goal);

  [[nodiscard]] std::size_t operator()(product::Stepper& stepper, product::State state) const;

private:
  model::Op op_;
  std::vector<Distance> parts_;
  product::Field location_;
  std::vector<std::size_t> by_location_;
  std::optional<product::Predicate> test_;
};

} // namespace reductions
