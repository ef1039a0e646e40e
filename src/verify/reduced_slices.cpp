#include "verify/reduced_slices.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "reductions/dead_data.hpp"

namespace verify {

using model::Expr;
using zones::Finding;

SliceProver::Obligation SliceProver::obligation(const Expr& goal, const reductions::Processes& seeds) const {
  // A process that is left out may be the one that can still move, or the one that cannot.
  if (model::contains(goal, model::Op::Stuck)) {
    return {};
  }
  const std::vector<reductions::Processes> slices = slicer_.slices_around(seeds);
  return {model::any_of({model::negation(model::faulted(model::FaultKind::None)), goal}),
          {slices.begin(), slices.end()}};
}

bool SliceProver::meet(Obligation& obligation, std::uint64_t& allowance) {
  while (!obligation.is_met && !obligation.slices.empty() && allowance > 0) {
    model::Network slice = slicer_.slice(obligation.slices.front());
    if (std::optional<model::Network> cleared = reductions::clear_dead_data(slice, {&obligation.goal, 1})) {
      slice = std::move(*cleared);
    }
    std::optional<Finding::Kind> outcome;
    try {
      const product::Product product{slice, context_.product.tick()};
      zones::Context side{product, context_.budget};
      zones::reach(side, {.goals = {obligation.goal},
                          .needed = 1,
                          .on_finding = [&](std::size_t, const Finding& finding) { outcome = finding.kind; },
                          .max_zones = allowance,
                          .shortens = false});
      allowance -= std::min(allowance, side.counts.visited + slice.processes.size());
      context_.counts = context_.counts + side.counts;
    } catch (const base::Unsupported&) {
      outcome = Finding::Kind::Unconfirmed;
    }
    if (!outcome) {
      break;
    }
    obligation.is_met = outcome == Finding::Kind::Unreachable;
    if (obligation.is_met) {
      std::erase_if(risky_, [&](model::ProcessId process) { return obligation.slices.front().contains(process); });
    }
    obligation.slices.pop_front();
  }
  return obligation.is_met;
}

bool SliceProver::rules_out(std::size_t number, const Expr& goal, std::uint64_t& allowance) {
  if (!for_goals_.contains(number)) {
    for_goals_.emplace(number, obligation(goal, slicer_.sources_of(goal)));
  }
  const auto is_hopeless = [&](const auto& entry) {
    return risky_.contains(entry.first) && entry.second.slices.empty();
  };
  if (std::ranges::any_of(for_faults_, is_hopeless) || !meet(for_goals_.at(number), allowance)) {
    return false;
  }
  while (!risky_.empty()) {
    const model::ProcessId process = *risky_.begin();
    if (!for_faults_.contains(process)) {
      for_faults_.emplace(process, obligation(model::constant(0), {process}));
    }
    if (!meet(for_faults_.at(process), allowance)) {
      return false;
    }
  }
  return true;
}

} // namespace verify
