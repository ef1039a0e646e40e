// The values that an expression can take in any run: interval analysis, blind to control flow.
// A variable's range is the hull of all that is assigned to it, which is often far tighter than its type.
#pragma once

#include <cstdint>
#include <span>

#include "model/network.hpp"

namespace model {

struct Range {
  std::int64_t min = 0;
  std::int64_t max = 0;
  bool loose = false; // Still sound, but taken from the type of a counter, so probably far too wide.

  friend bool operator==(const Range&, const Range&) = default;
};

class Ranges {
public:
  // `predicates` are the trees besides the network's own that will be asked about: they may call its functions.
  explicit Ranges(const Network& network, std::span<const Expr> predicates = {});

  // The range of the evaluations that do not fault.
  [[nodiscard]] Range of(const Expr& expr) const;
  // False only if no evaluation faults.
  [[nodiscard]] bool may_fault(const Expr& expr) const;

private:
  bool absorb(const Expr& expr, const FunctionId* within, bool widen);
  bool absorb(VariableId slot, Range value, bool widen);

  const Network& network_;
  base::IdVector<VariableId, Range> variables_;
  base::IdVector<FunctionId, Range> results_;
};

} // namespace model
