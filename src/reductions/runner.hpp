// One run with concrete clock values. They are doubles, which is quick and may be inexact: what is found with them is
// only a candidate, until `evidence` has timed and replayed it.
#pragma once

#include <limits>
#include <optional>

#include "product/product.hpp"

namespace reductions {

// The delays after which some constraints hold. A strict bound is moved inward by a small part of a tick.
struct Window {
  double from = 0;
  double until = std::numeric_limits<double>::infinity();
  // What sets the two ends. By default: no delay is negative, and an urgent state allows none.
  product::Constraint opener;
  product::Constraint closer;

  [[nodiscard]] bool is_empty() const { return from > until; }
};

// Thrown for a state with so many steps that listing them without a zone is hopeless.
struct TooManySteps {};

class Runner {
public:
  Runner(const product::Product& product, std::span<const model::Expr> goals);

  void start(std::size_t initial);
  // Requires one of steps(), and a delay in its exact window.
  void take(const product::Step& step, double delay);

  [[nodiscard]] double now() const { return clocks_.back(); }
  [[nodiscard]] std::span<const product::Step> steps() const { return steps_; }
  [[nodiscard]] product::Stepper& stepper() { return stepper_; }
  // By the guard alone, or by the target's invariant as well.
  [[nodiscard]] Window rough_window(const product::Step& step) const { return narrowed(stay_, step.guard); }
  [[nodiscard]] Window exact_window(const product::Step& step);

  // Constraints that waiting here can meet, and under which the goal holds.
  [[nodiscard]] std::optional<product::Conjunction> meet(std::size_t goal);

private:
  struct Goal {
    product::Predicate predicate;
    bool reads_stuck = false;
    bool reads_faults = false;
  };

  void enter();
  [[nodiscard]] Window narrowed(Window window, std::span<const product::Constraint> constraints) const;
  [[nodiscard]] Window exact_window(const product::Step& step, const Window& within);
  [[nodiscard]] bool add_reasons_to_be_stuck(const Window& window, product::Conjunction& reasons);

  const product::Product& product_;
  product::Stepper stepper_;
  std::vector<Goal> goals_;
  std::vector<product::Word> state_;
  std::vector<double> clocks_; // In ticks. The last is the observer's.
  std::vector<double> before_;
  Window stay_;
  std::span<const product::Step> steps_;
  product::Conjunction precondition_;
};

} // namespace reductions
