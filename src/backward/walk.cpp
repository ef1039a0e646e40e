#include "backward/walk.hpp"

#include <algorithm>
#include <stdexcept>

namespace backward {
namespace {

product::Constraint a_tick_on(model::ClockId clock) {
  return {model::zero_clock, clock, -1, false};
}

} // namespace

void expect_run(bool found) {
  if (!found) {
    throw std::logic_error("a run that a fixpoint promised does not exist");
  }
}

Walk::Walk(Space& sets, std::size_t initial)
    : sets_{&sets}, space_{&sets.zones()}, node_{sets.initial_nodes()[initial]},
      zone_{dbm::Zone::origin(space_->hull(node_).dimension())},
      path_{.initial = initial, .tick = graph().product().tick()} {}

dbm::Zone Walk::future(dbm::Zone zone) const {
  if (!graph().node(node_).urgent) {
    zone.up();
    zone.intersect(space_->hull(node_));
  }
  return zone;
}

// A formula clock that the obstacle leaves free would be bounded in its future, just because it was not negative.
// The path must not lean on that: the clock may have been rewound.
dbm::Zone Walk::shadow(const dbm::Zone& obstacle) const {
  dbm::Zone result = future(obstacle);
  for (std::size_t i = graph().clocks(node_).size(); i < obstacle.dimension(); ++i) {
    dbm::Zone freed = obstacle;
    freed.free(i);
    if (freed == obstacle) {
      result.free(i);
    }
  }
  return result;
}

const dbm::Zone& Walk::first_met(const dbm::Federation& set) const {
  const auto met = std::ranges::find_if(set, [&](const dbm::Zone& each) { return each.intersects(zone_); });
  expect_run(met != set.end());
  return *met;
}

product::Require Walk::requirement(std::span<const dbm::Constraint> constraints) const {
  product::Require result;
  for (const dbm::Constraint& constraint : constraints) {
    result.constraints.push_back(graph().global(node_, constraint));
  }
  return result;
}

void Walk::record(std::vector<dbm::Constraint> constraints) {
  if (!constraints.empty()) {
    zone_.constrain(constraints);
    append(requirement(constraints));
    actions_.push_back({node_, std::move(constraints)});
  }
}

void Walk::steer(Part part) {
  zone_.intersect(first_met(valuations(part)));
}

void Walk::require(Part part) {
  record(first_met(valuations(part)).constraints(space_->hull(node_)));
}

// A convex obstacle is missed if the delay ends before its future or starts after its past. Either takes only one
// constraint, on one end of the delay.
void Walk::wait(Part goal, Part hold) {
  const bool urgent = graph().node(node_).urgent;
  const dbm::Zone& hull = space_->hull(node_);
  dbm::Federation obstacles = space_->pool()[space_->everything()[node_]];
  obstacles.subtract(valuations(hold));
  dbm::Federation ends = valuations(goal);
  ends.intersect(future(zone_));
  const auto reaching = [&](dbm::Federation set) {
    if (!urgent) {
      set.down_avoiding(obstacles);
    }
    return set;
  };
  dbm::Zone start = zone_;
  start.intersect(first_met(reaching(ends)));
  dbm::Federation blocked = obstacles;
  blocked.intersect(future(start));
  if (!urgent) {
    blocked.up();
  }
  ends.subtract(blocked);
  zone_ = future(start);
  dbm::Zone end = first_met(ends);
  end.intersect(zone_);

  std::vector<dbm::Constraint> at_start;
  std::vector<dbm::Constraint> at_end;
  const auto leave = [&](const dbm::Zone& avoided, dbm::Zone& point, std::vector<dbm::Constraint>& noted) {
    for (const dbm::Constraint& constraint : avoided.constraints(hull)) {
      if (dbm::Zone outside = point; outside.constrain(constraint.negated())) {
        point = outside;
        noted.push_back(constraint.negated());
        return true;
      }
    }
    return false;
  };
  for (dbm::Zone obstacle : obstacles) {
    if (!leave(shadow(obstacle), end, at_end)) {
      dbm::Zone before_end = end;
      before_end.down();
      start.intersect(before_end);
      obstacle.down();
      expect_run(leave(obstacle, start, at_start));
      end.intersect(future(start));
    }
  }
  zone_ = start;
  record(std::move(at_start));
  if (!urgent) {
    append(product::Wait{});
    actions_.push_back({node_, Delay{}});
  }
  zone_ = end;
  record(std::move(at_end));
}

void Walk::take(const Edge& edge, Part after) {
  actions_.push_back({node_, edge});
  node_ = edge.target;
  zone_ = space_->transfer(edge).after(zone_);
  zone_.intersect(space_->hull(node_));
  append(sets_->take(edge, point_, after, zone_));
}

void Walk::restart(model::ClockId clock) {
  append(product::Restart{clock});
  rewind(clock);
}

void Walk::rewind(model::ClockId clock) {
  zone_ = zone_.image(dbm::assignment(zone_.dimension(), graph().index_of(node_, clock), {}));
}

dbm::Zone Walk::before_actions(dbm::Zone zone, std::size_t first) const {
  for (std::size_t i = actions_.size(); i-- > first && !zone.is_empty();) {
    space_->pool().budget().poll();
    const auto& [node, what] = actions_[i];
    dbm::Zone before = space_->hull(node);
    if (const auto* edge = std::get_if<Edge>(&what)) {
      before.constrain(space_->transfer(*edge).guard);
      before.intersect_preimage(zone, space_->transfer(*edge).map);
    } else if (const auto* constraints = std::get_if<std::vector<dbm::Constraint>>(&what)) {
      before = zone;
      before.constrain(*constraints);
    } else {
      zone.down();
      before.intersect(zone);
    }
    zone = before;
  }
  return zone;
}

// The valuations that can go round k times shrink with k. If they still shrink after as many rounds as a matrix has
// entries, none can go round for ever.
// Paper: Deshpande, Herbreteau, Srivathsan, Tran and Walukiewicz, Fast Detection of Cycles in Timed Automata, 2014.
std::optional<dbm::Zone> Walk::repeatable_from(const Checkpoint& start, std::optional<model::ClockId> timer) const {
  dbm::Zone zone = space_->hull(node_);
  for (std::size_t rounds = 2 * zone.dimension() * zone.dimension(); rounds > 0; --rounds) {
    dbm::Zone before = zone;
    if (timer) {
      before.constrain(graph().local(node_, a_tick_on(*timer)));
    }
    before = before_actions(before, start.actions);
    if (before.is_empty()) {
      break;
    }
    if (timer) {
      const std::size_t index = graph().index_of(node_, *timer);
      before.constrain({index, 0, dbm::Bound::zero()});
      before.free(index);
    }
    if (!before.intersects(start.zone)) {
      break;
    }
    if (before == zone) {
      return zone;
    }
    zone = before;
  }
  return std::nullopt;
}

bool Walk::can_close_loop() const {
  return std::ranges::any_of(
      checkpoints_, [&](const Checkpoint& start) { return is_back_at(start) && repeatable_from(start, std::nullopt); });
}

bool Walk::close_loop(std::optional<model::ClockId> timer, std::size_t phase) {
  for (const Checkpoint& start : checkpoints_ | std::views::reverse) {
    if (const auto zone = is_back_at(start) && start.phase == phase ? repeatable_from(start, timer) : std::nullopt) {
      path_.loop_start = start.moves;
      const auto first = path_.moves.emplace(path_.moves.begin() + static_cast<std::ptrdiff_t>(start.moves),
                                             requirement(zone->constraints(space_->hull(node_))));
      if (timer) {
        path_.moves.emplace(first, product::Restart{*timer});
        append(product::Require{{a_tick_on(*timer)}});
      }
      return true;
    }
  }
  checkpoints_.push_back({node_, point_, zone_, actions_.size(), path_.moves.size(), phase});
  return false;
}

product::Path Walk::finish(product::Ending ending) && {
  path_.ending = ending;
  return std::move(path_);
}

} // namespace backward
