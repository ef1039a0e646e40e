// Looks for a run that fits a series of timed observations, with any unobserved steps between them. For each
// observation it keeps every state and zone that the run can be in, so no choice is ever made too early.
// The time of the observation bounds each search.
#pragma once

#include <functional>
#include <span>

#include "evidence/run.hpp"

namespace evidence {

using StepTest = std::function<bool(const product::Step&)>;

struct Observation {
  base::Rational time;
  StepTest step;                             // If empty, no step is seen: time just passes.
  std::function<bool(product::State)> state; // What holds afterwards; may be empty.
};

struct Fit {
  std::size_t observations = 0; // How many, from the first, some run fits.
  std::optional<Trace> trace;   // Such a run; nothing if the model has no initial state.
};

// Requires a product that is plain_and_told, and times that do not decrease and are multiples of its tick.
// Throws base::Unsupported if stopwatches leave the answer open.
[[nodiscard]] Fit fit(const product::Product& product, std::span<const Observation> observations,
                      const StepTest& is_unobserved, base::Budget& budget);

} // namespace evidence
