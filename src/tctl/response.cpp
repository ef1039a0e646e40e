#include "tctl/response.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "tctl/witness.hpp"

namespace tctl {
namespace {

using product::Ticks;

constexpr Ticks horizon = dbm::max_constant / 4;
// Larger times may not fit once they are counted in parts of a tick.
constexpr Ticks largest_divisible = Ticks{1} << 40;

// The least t in low..high at which `is_late` is false. Requires that it is false at high and stays so once it is.
template <class Test>
Ticks first_in_time(Ticks low, Ticks high, Test is_late) {
  return *std::ranges::partition_point(std::views::iota(low, high + 1), is_late);
}

// A run to one of `states`, if there is one.
std::optional<Witness> run_to(Semantics& semantics, backward::Space& space, const States& states) {
  const States reaching = semantics.sets().until(space.everything(), states);
  for (std::size_t i = 0; i < space.initial_nodes().size(); ++i) {
    if (semantics.starts_in(space.initial_nodes()[i], reaching)) {
      std::optional<Witness> witness{std::in_place, semantics, space, i, reaching};
      witness->reach(space.everything(), states);
      witness->mark("the request");
      return witness;
    }
  }
  return std::nullopt;
}

// The path has the timer within a tick of `time` after this many moves. Its constraints are whole ticks, so the timer
// can as well be within a hundredth.
void come_close(product::Path& path, std::size_t moves, model::ClockId timer, Ticks time) {
  constexpr Ticks parts = 100;
  path.tick = path.tick / parts;
  for (product::Move& move : path.moves) {
    if (auto* require = std::get_if<product::Require>(&move)) {
      for (product::Constraint& constraint : require->constraints) {
        constraint.bound *= parts;
      }
    }
  }
  path.moves.emplace(path.moves.begin() + static_cast<std::ptrdiff_t>(moves),
                     product::Require{{{model::zero_clock, timer, 1 - parts * time, false}}});
}

Ticks longest_wait(Semantics& semantics, const States& requests, const States& waiting) {
  Fixpoints& sets = semantics.sets();
  const States overdue = sets.intersect(sets.until(waiting, sets.timer_from(waiting, horizon, true)), requests);
  const auto later_than = [&](Ticks time) { return sets.before_setting(overdue, sets.timer(), horizon - time); };
  // The hulls give an upper bound without any fixpoint, and it is usually the answer.
  const auto may_be_late = [&](Ticks time) { return !Fixpoints::is_empty(later_than(time)); };
  const auto is_late = [&](Ticks time) { return semantics.is_reachable(later_than(time)); };
  Ticks bound = 1;
  for (; may_be_late(bound); bound *= 2) {
    if (bound == horizon) {
      throw base::Unsupported("the response time passes 2^58 ticks");
    }
  }
  bound = first_in_time(bound / 2, bound, may_be_late);
  return bound == 0 || is_late(bound - 1) ? bound : first_in_time(0, bound - 1, is_late);
}

} // namespace

Response worst_response(Semantics& semantics, backward::Space& space, const query::Formula& request,
                        const query::Formula& answer) {
  Fixpoints& sets = semantics.sets();
  const States& requests = semantics.states(request);
  const States& answered = semantics.states(answer);
  const States& inevitable = semantics.states(query::temporal(query::Formula::Kind::AF, {answer}));
  if (auto witness = run_to(semantics, space, sets.subtract(requests, inevitable))) {
    witness->stay(sets.complement(answered), {}, query::Paths::Admitted);
    return {.kind = Response::Kind::Unbounded, .path = std::move(*witness).finish()};
  }

  // Where the answer is inevitable every wait is bounded, so the fixpoint ends long before the horizon.
  const States waiting = sets.subtract(inevitable, answered);
  const Ticks time = longest_wait(semantics, requests, waiting);
  const States due = sets.timer_from(space.everything(), time);
  const States nearly_due = sets.timer_from(waiting, time - 1, true);
  for (const bool attained : {true, false}) {
    const States& goal = attained ? due : nearly_due;
    const States hold = sets.unite(waiting, goal);
    const States slow = sets.before_setting(sets.until(hold, goal), sets.timer());
    if (auto witness = run_to(semantics, space, sets.intersect(slow, requests))) {
      witness->restart_timer();
      witness->reach(hold, goal);
      const std::size_t latest = witness->length();
      witness->reach(space.everything(), answered);
      witness->mark("the answer", answer.kind == query::Formula::Kind::State ? answer.predicate : model::Expr{});
      product::Path path = std::move(*witness).finish();
      if (!attained && std::max(time, space.largest_constant()) < largest_divisible) {
        come_close(path, latest, sets.timer(), time);
      }
      return {Response::Kind::Number, space.zones().graph().product().tick() * time, attained, std::move(path)};
    }
  }
  return {};
}

} // namespace tctl
