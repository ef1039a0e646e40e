#include "evidence/simulated.hpp"

#include <algorithm>
#include <stdexcept>

namespace evidence {
namespace {

using product::Conjunction;
using product::Constraint;
using product::Ticks;

// No clock is below a negative constant, so those need no bound.
bool reaches(const std::optional<Ticks>& bound, Ticks constant) {
  return constant < 0 || (bound && *bound >= constant);
}

// Whether the exits leave some valuation of the zone stuck, counting only exits whose constraints are all `usable`.
// Waiting keeps an invariant's lower bounds and diagonals true, and is not counted on where a clock stands still.
template <class Usable>
bool leaves_stuck(const Simulated& cell, const Zone& zone, const product::Timing& timing,
                  const product::Disjunction& exits, Usable usable) {
  const bool waits = !timing.urgent && timing.stopped.empty();
  Conjunction deadline;
  std::ranges::copy_if(timing.invariant, std::back_inserter(deadline),
                       [&](const Constraint& c) { return waits && c.right == model::zero_clock; });
  const Zone universe = Zone::universe(zone.size());
  std::vector<Zone> stuck(zone.is_empty() ? 0 : 1, zone);
  for (auto exit = exits.begin(); exit != exits.end() && !stuck.empty(); ++exit) {
    Conjunction needed = deadline;
    needed.insert(needed.end(), exit->begin(), exit->end());
    std::erase_if(needed, [&](const Constraint& c) { return c.is_diagonal() && cell.settles(c) == true; });
    if (!std::ranges::all_of(needed, [&](const Constraint& c) { return !c.is_diagonal() && usable(c); })) {
      continue;
    }
    Zone moving = universe;
    if (constrain(moving, needed) && waits) {
      moving.down();
    }
    std::vector<Zone> rest;
    for (const Zone& piece : stuck) {
      std::ranges::move(piece.minus(moving), std::back_inserter(rest));
    }
    stuck = std::move(rest);
  }
  return !stuck.empty();
}

} // namespace

Simulated::Simulated(const Cell& cell, const CellFormat& format)
    : lower{format.read_bounds(cell.lower)}, upper{format.read_bounds(cell.upper)},
      diagonals{format.read_constraints(cell.diagonals)} {
  if (!std::ranges::all_of(diagonals, &Constraint::is_diagonal)) {
    throw std::invalid_argument{"a constraint among the diagonals is not diagonal"};
  }
  const auto size = static_cast<Zone::Index>(format.clocks());
  for (const std::string& text : cell.zones) {
    Zone::Matrix entries = Zone::Matrix::Constant(size, size, Zone::Entry::infinity());
    for (const Constraint& constraint : format.read_constraints(text)) {
      Zone::Entry& entry = entries(index_of(constraint.left), index_of(constraint.right));
      entry = std::min(entry, bound_of(constraint));
    }
    zones.emplace_back(std::move(entries));
  }
}

bool Simulated::preserves(const Constraint& constraint) const {
  if (constraint.right == model::zero_clock) {
    return reaches(upper[base::index(constraint.left)], constraint.bound);
  }
  return reaches(lower[base::index(constraint.right)], -constraint.bound);
}

std::optional<bool> Simulated::settles(const Constraint& constraint) const {
  const auto is_known = [&](const Constraint& wanted) {
    return std::ranges::any_of(diagonals, [&](const Constraint& known) {
      return known.left == wanted.left && known.right == wanted.right && bound_of(known) <= bound_of(wanted);
    });
  };
  if (is_known(constraint)) {
    return true;
  }
  return is_known(constraint.negated()) ? std::optional{false} : std::nullopt;
}

bool Simulated::bounds_carry_to(const Simulated& target, std::span<const product::ClockUpdate> updates) const {
  for (std::size_t clock = 1; clock < lower.size(); ++clock) {
    const auto update = std::ranges::find(updates, static_cast<model::ClockId>(clock), &product::ClockUpdate::clock);
    const std::size_t source = update == updates.end() ? clock : base::index(update->source);
    const Ticks offset = update == updates.end() ? 0 : update->offset;
    const auto carries = [&](const ClockBounds& before, const ClockBounds& after) {
      return !after[clock] || reaches(before[source], *after[clock] - offset);
    };
    // The simulator must not become negative where the valuation does not.
    const bool stays_a_clock = offset >= 0 || reaches(lower[source], -offset);
    if (source != 0 && !(carries(lower, target.lower) && carries(upper, target.upper) && stays_a_clock)) {
      return false;
    }
  }
  return true;
}

bool Simulated::narrow(Zone& zone, std::span<const Constraint> constraints) const {
  return !zone.is_empty() && std::ranges::all_of(constraints, [&](const Constraint& constraint) {
    if (constraint.is_diagonal()) {
      return settles(constraint) != false;
    }
    return !preserves(constraint) || constrain(zone, {&constraint, 1});
  });
}

void Simulated::wait(Zone& zone, const product::Timing& timing) const {
  up(zone, timing);
  narrow(zone, timing.invariant);
}

// A valuation that is stuck may be simulated by one that is not. So either no valuation at all is stuck, or the
// simulator must be shown to be stuck too: by bounds that preserve the negation of each constraint.
bool Simulated::may_be_stuck(const Zone& zone, const Conjunction& condition, const product::Timing& timing,
                             const product::Disjunction& exits) const {
  Zone simulators = zone;
  if (!narrow(simulators, condition) || std::ranges::any_of(exits, &Conjunction::empty)) {
    return false;
  }
  Zone anywhere = Zone::universe(zone.size());
  constrain(anywhere, timing.invariant);
  constrain(anywhere, condition);
  constrain(anywhere, diagonals);
  return leaves_stuck(*this, anywhere, timing, exits, [](const Constraint&) { return true; }) &&
         leaves_stuck(*this, simulators, timing, exits, [&](const Constraint& c) { return preserves(c.negated()); });
}

bool Simulated::may_move(Zone zone, const Conjunction& condition, const product::Timing& timing,
                         const product::Disjunction& exits) const {
  if (!narrow(zone, condition)) {
    return false;
  }
  wait(zone, timing);
  return std::ranges::any_of(exits, [&](const Conjunction& exit) {
    Zone leaving = zone;
    return narrow(leaving, exit);
  });
}

} // namespace evidence
