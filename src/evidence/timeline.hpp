// From a path to inequalities over its instants. A clock is the present instant minus an origin, which is a form
// over earlier instants: one instant plus a constant, unless the clock has stood still.
#pragma once

#include <span>
#include <vector>

#include "evidence/linear.hpp"
#include "product/path.hpp"
#include "product/product.hpp"

namespace evidence {

// What one move of a path does to the clocks, in this order.
struct Stage {
  const product::Move* move = nullptr;
  bool waits = false;
  std::vector<model::ClockId> stopped;
  product::Conjunction guard;
  std::vector<product::ClockUpdate> updates;
  product::Conjunction invariant;
};

// Requires a product whose tick divides the path's. Throws NotARun if a step is missing or a loop does not close.
[[nodiscard]] std::vector<Stage> follow(const product::Product& product, const product::Path& path,
                                        base::Budget& budget);

class Timeline {
public:
  // Every clock starts at 0.
  Timeline() = default;
  // These clocks start at any value: clock k's origin is instant k, and the next instant is the present.
  explicit Timeline(std::span<const model::ClockId> free_clocks);

  [[nodiscard]] const LinearSystem& system() const { return system_; }
  [[nodiscard]] Instant now() const { return system_.instants - 1; }
  // For each stage so far, the instant at its end.
  [[nodiscard]] const std::vector<Instant>& ends() const { return ends_; }
  [[nodiscard]] Form value(model::ClockId clock) const { return Form::of(now()) - origin(clock); }

  void pass(std::span<const Stage> stages);
  void require(Inequality inequality) { system_.inequalities.push_back(std::move(inequality)); }
  void require(const product::Constraint& constraint);

private:
  [[nodiscard]] Form origin(model::ClockId clock) const;
  void set_origin(model::ClockId clock, Form form);
  void wait(std::span<const model::ClockId> stopped);
  void update(std::span<const product::ClockUpdate> updates);

  LinearSystem system_;
  std::vector<Instant> ends_;
  base::IdVector<model::ClockId, Form> origins_; // Instant 0 past the end.
};

} // namespace evidence
