// Conditions on clock attributes that stop time, such as `when(t >= 5ms)`. The network's urgencies read only data.
// Idea: each comparison gets a flag, which a silent edge sets when the clock gets there; an invariant makes sure that
// it does. No event is dispatched while a flag lags behind its clock, so the flags can stand in for the comparisons.
#pragma once

#include <vector>

#include "uml_time/translation/flow.hpp"

namespace uml_time::translation {

class ClockFlags {
public:
  explicit ClockFlags(Builder& builder) : builder_{builder} {}

  // The condition over flags instead of clocks. Throws InputError unless it compares single clocks with constants and
  // has a first instant whenever waiting makes it true. Call it before all else.
  [[nodiscard]] Expr over_data(const Expr& condition, const syntax::Position& where);

  [[nodiscard]] Expr are_current() const;
  [[nodiscard]] Expr invariant() const;
  [[nodiscard]] std::vector<Option> silent_steps() const;
  // What must follow `statement`, if it assigns a clock.
  [[nodiscard]] Expr update_after(const Expr& statement) const;

private:
  struct Threshold {
    model::ClockId clock{};
    base::Rational time;
    Op comparison = Op::GreaterEqual; // Or Greater.
    Expr flag;

    [[nodiscard]] Expr test() const { return model::compare_clock(comparison, clock, time); }
  };

  Expr replace(const Expr& condition, bool is_negated, const syntax::Position& where);

  Builder& builder_;
  std::vector<Threshold> thresholds_;
};

// Whether the condition holds now or after some delay.
[[nodiscard]] Expr eventually(const Expr& condition);

} // namespace uml_time::translation
