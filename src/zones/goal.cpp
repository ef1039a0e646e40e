#include "zones/goal.hpp"

#include <algorithm>

namespace zones {

void end_at(product::Path& path, const product::Conjunction& piece, const model::Expr& predicate) {
  path.moves.emplace_back(product::Require{piece});
  path.moves.emplace_back(product::Mark{.claim = predicate});
}

Goal::Goal(const product::Product& product, const model::Expr& predicate)
    : predicate_{product, predicate}, reads_stuck_{model::contains(predicate, model::Op::Stuck)},
      reads_faults_{model::contains(predicate, model::Op::Faulted)} {}

void GoalTester::begin(const Expansion& expansion) {
  expansion_ = &expansion;
  stuck_here_.reset();
}

const std::vector<Meeting>& GoalTester::meetings(const Goal& goal) {
  System& system = abstraction_.system;
  const product::State state = system.state_of(expansion_->key);
  meetings_.clear();
  met_stuck_ = false;
  const bool faulted = system.product().layout().fault(state) != model::FaultKind::None;
  if (!goal.predicate_.may_hold(state) || (faulted ? !goal.reads_faults_ : system.product().is_transient(state))) {
    return meetings_;
  }
  const auto can_hold = [&](bool stuck) { return !system.stepper().valuations(goal.predicate_, state, stuck).empty(); };
  if (goal.reads_stuck_ && (can_hold(true) || can_hold(false))) {
    if (!stuck_here_) {
      stuck_here_ = stuck_.find(*expansion_);
    }
    met_stuck_ = stuck_.is_partial() && can_hold(true);
    if (!stuck_here_->is_empty()) {
      dbm::Federation if_free = federation(goal, false);
      dbm::Federation if_stuck = federation(goal, true);
      if_free.subtract(*stuck_here_);
      met_stuck_ |= if_stuck.intersect(*stuck_here_);
      meet_federation(if_free, false);
      meet_federation(if_stuck, true);
      return meetings_;
    }
  }
  for (const product::Conjunction& piece : system.stepper().valuations(goal.predicate_, state)) {
    piece_ = piece;
    if (!system.resolve(expansion_->key, piece_)) {
      continue;
    }
    abstraction_.mover.set_guard(piece_);
    for (const ZoneRef& zone : expansion_->zones) {
      if (abstraction_.mover.admits(zone.zone)) {
        meetings_.push_back({zone, piece_});
      }
    }
  }
  return meetings_;
}

dbm::Federation GoalTester::federation(const Goal& goal, bool stuck) {
  System& system = abstraction_.system;
  dbm::Federation result;
  for (product::Conjunction piece :
       system.stepper().valuations(goal.predicate_, system.state_of(expansion_->key), stuck)) {
    if (system.resolve(expansion_->key, piece)) {
      abstraction_.mover.set_guard(piece); // Checks it against the bounds.
      result.add(to_zone(piece, system.clocks()));
    }
  }
  return result;
}

void GoalTester::meet_federation(const dbm::Federation& valuations, bool is_stuck) {
  for (const ZoneRef& zone : valuations.is_empty() ? std::span<const ZoneRef>{} : expansion_->zones) {
    const dbm::Zone square = dbm::to_square(expansion_->shape, zone.zone, abstraction_.system.clocks());
    for (const dbm::Zone& piece : valuations) {
      if (square.intersects(piece)) {
        meetings_.push_back({zone, to_constraints(piece), true, is_stuck});
      }
    }
  }
}

std::pair<dbm::Bound, dbm::Bound> GoalTester::range(const Meeting& meeting, model::ClockId clock) {
  if (!meeting.from_federation) {
    abstraction_.mover.set_guard(meeting.piece);
    return {abstraction_.mover.ceiling(meeting.zone.zone, clock), abstraction_.mover.floor(meeting.zone.zone, clock)};
  }
  dbm::Zone square = dbm::to_square(expansion_->shape, meeting.zone.zone, abstraction_.system.clocks());
  square.intersect(to_zone(meeting.piece, square.dimension()));
  return {square.at(base::index(clock), 0), square.at(0, base::index(clock))};
}

} // namespace zones
