// One clock valuation, exact up to what whole-number constraints can tell.
// Idea: only the order of the fractional parts matters, so after each delay they are spread out again over a fixed
// grid. Denominators therefore never grow, however long the run.
#pragma once

#include <vector>

#include "dbm/federation.hpp"

namespace quotient {

class Point {
public:
  // Every clock is 0. The dimension counts the reference clock.
  explicit Point(std::size_t dimension) : values_(dimension) {}

  [[nodiscard]] bool satisfies(const dbm::Constraint& constraint) const;
  [[nodiscard]] bool lies_in(const dbm::Zone& zone) const;
  [[nodiscard]] bool lies_in(const dbm::Federation& set) const;

  [[nodiscard]] Point image(dbm::ClockMap map) const;

  // Waits until it has just left `set`. False if it never does.
  bool leave(const dbm::Federation& set);

private:
  using Value = __int128_t; // In grid steps.

  // Invariant: fractional parts are even numbers of grid steps, so one more step reaches no other clock's.
  static constexpr Value grid = Value{1} << 32U;

  void wait(Value delay);

  std::vector<Value> values_;
};

} // namespace quotient
