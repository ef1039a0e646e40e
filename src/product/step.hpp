// One step of the network, as every engine sees it: the data are done, the clocks are still symbolic.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/evaluator.hpp"

namespace product {

// A discrete state is a fixed number of words; equal states are equal words. See Layout.
using Word = std::uint64_t;
using State = std::span<const Word>;

// A time, as a multiple of Product::tick().
using Ticks = std::int64_t;

// left - right < bound, or <= bound.
struct Constraint {
  model::ClockId left{};
  model::ClockId right{};
  Ticks bound = 0;
  bool strict = false;

  [[nodiscard]] Constraint negated() const { return {right, left, -bound, !strict}; }
  [[nodiscard]] bool is_diagonal() const { return left != model::zero_clock && right != model::zero_clock; }
  friend auto operator<=>(const Constraint&, const Constraint&) = default;
};

using Conjunction = std::vector<Constraint>;
// Empty for false; one empty conjunction for true.
using Disjunction = std::vector<Conjunction>;

// clock := source + offset
struct ClockUpdate {
  model::ClockId clock{};
  model::ClockId source{};
  Ticks offset = 0;

  friend auto operator<=>(const ClockUpdate&, const ClockUpdate&) = default;
};

struct Firing {
  model::ProcessId process{};
  model::EdgeId edge{};
  std::uint32_t choice = 0; // Numbers the values of the edge's selects, with the first varying fastest.
  bool joins = false;       // Whether it synchronises with the firing before it, or starts a new link of the chain.

  friend bool operator==(const Firing&, const Firing&) = default;
};

// A firing told by its values, for steps that are too many to number.
struct Pick {
  model::ProcessId process{};
  model::EdgeId edge{};
  std::vector<std::int64_t> selects;
  bool joins = false;

  friend bool operator==(const Pick&, const Pick&) = default;
};

struct EmittedNote {
  model::NoteId note{};
  std::vector<std::int64_t> arguments;

  friend bool operator==(const EmittedNote&, const EmittedNote&) = default;
};

// A step is possible from the valuations that satisfy `guard` and, once updated, the target's invariant.
// Disjunctive guards, broadcasts and priorities give several steps with the same firings.
// The spans point into the Stepper, and last until it is next asked for steps.
struct Step {
  State target;                         // After a fault: the source, marked as faulted.
  std::span<const Constraint> guard;    // On the clocks before the step.
  std::span<const ClockUpdate> updates; // Simultaneous, and at most one for each clock.
  std::span<const Firing> firings;      // Only with Options::tell.
  std::span<const EmittedNote> notes;   // Only with Options::tell.
  const model::Fault* fault = nullptr;
};

// How time passes in a discrete state.
struct Timing {
  Conjunction invariant;
  bool urgent = false;                 // No delay at all.
  std::vector<model::ClockId> stopped; // Stopwatches that stand still.
};

// Appends to `before` what must hold before `updates` for `after` to hold after them.
// False if nothing can make it hold.
[[nodiscard]] bool add_precondition(std::span<const Constraint> after, std::span<const ClockUpdate> updates,
                                    Conjunction& before);

} // namespace product
