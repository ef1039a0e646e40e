// Linear inequalities over the instants of a run. Instant 0 is time 0, and the unit is the tick.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "base/budget.hpp"
#include "evidence/window.hpp"

namespace evidence {

using Instant = std::uint32_t;

struct Term {
  Instant instant = 0;
  std::int32_t factor = 0;

  friend auto operator<=>(const Term&, const Term&) = default;
};

// A sum of terms and a constant. The terms are ordered by instant, and no factor is 0.
struct Form {
  std::vector<Term> terms;
  Wide constant = 0;

  [[nodiscard]] static Form of(Instant instant) { return {.terms = {{instant, 1}}}; }
  // Whether it is a constant, or one instant minus another plus a constant.
  [[nodiscard]] bool is_difference() const;
};

[[nodiscard]] Form operator-(const Form& a, const Form& b);

// form < 0, or form <= 0.
struct Inequality {
  Form form;
  bool strict = false;
};

struct LinearSystem {
  Instant instants = 1;
  std::vector<Inequality> inequalities;

  [[nodiscard]] bool has_only_differences() const;
};

// Picks a time in a window, given the time of the instant before.
using Chooser = std::function<Exact(const Window& window, const Exact& before)>;

// A system that has a solution. Its inequalities must keep the instants in order.
class Solver {
public:
  virtual ~Solver() = default;

  // The values that a form takes. Requires one that is never negative, and that is a difference if all of the
  // system's forms are.
  [[nodiscard]] virtual Window range(const Form& form) = 0;
  // Fixes the instants in order, each at a time that leaves a solution for the rest. This uses the solver up.
  [[nodiscard]] virtual std::vector<Exact> fix(const Chooser& choose) = 0;
};

// Null if there is no solution. The budget must outlive the solver.
[[nodiscard]] std::unique_ptr<Solver> solve(const LinearSystem& system, base::Budget& budget);

} // namespace evidence
