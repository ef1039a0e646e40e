// Guards, invariants and predicates: trees over data and clocks, which a discrete state reduces to a set of
// valuations. The data parts are read whatever the clocks, left to right, as far as they decide.
#pragma once

#include <memory>
#include <vector>

#include "product/code.hpp"

namespace product {

// The common shape is a conjunction of a bit test, other data and fixed constraints, and needs no tree walk.
class Condition {
public:
  Condition(Compiler& compiler, const model::Expr& expr);

  // Whether the valuations are just `fixed()` when the data admit any.
  [[nodiscard]] bool is_fixed() const { return varying_ == nullptr; }
  [[nodiscard]] const Conjunction& fixed() const { return fixed_; }

  // False only if the condition is false. Reads a single word.
  [[nodiscard]] bool may_hold(const Word* state) const { return bits_.match(state); }
  [[nodiscard]] Bits needed_bits() const { return bits_; }
  [[nodiscard]] bool is_decided_by_bits() const { return data_ == nullptr && is_fixed(); }
  [[nodiscard]] bool data_admit(Frame& frame) const {
    return may_hold(frame.state) && (data_ == nullptr || (*data_)(frame) != 0);
  }

  // After a fault, which the frame records, the result of these two means nothing.
  void evaluate(Frame& frame, bool stuck, Disjunction& result) const;
  // Appends to `result`; false if the data rule it out. Throws base::Unsupported if it is not convex.
  [[nodiscard]] bool evaluate_convex(Frame& frame, Conjunction& result) const {
    if (!data_admit(frame)) {
      return false;
    }
    for (const Constraint& constraint : fixed_) {
      result.push_back(constraint);
    }
    return is_fixed() || evaluate_varying(frame, result);
  }

  struct Tree;

private:
  [[nodiscard]] bool evaluate_varying(Frame& frame, Conjunction& result) const;

  Bits bits_;
  const Code* data_ = nullptr;
  Conjunction fixed_;
  std::shared_ptr<const Tree> varying_;
};

} // namespace product
