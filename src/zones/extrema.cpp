#include "zones/extrema.hpp"

#include <algorithm>

namespace zones {
namespace {

bool is_clock(const model::Expr& measure) {
  return measure->op == model::Op::Clock;
}

class Measurer : public Visitor {
public:
  Measurer(Context& context, const Measuring& task, Abstraction& abstraction)
      : context_{context}, task_{task}, search_{abstraction, {.paths = true, .parallel = true}, context.budget},
        locals_{context.budget}, goal_{context.product, task.predicate}, best_(task.measures.size()) {
    for (const model::Expr& measure : task.measures) {
      values_.emplace_back(context.product, is_clock(measure) ? model::Expr{} : measure);
    }
  }

  std::vector<Extreme> run() {
    context_.is_complete |= search_.run(*this);
    context_.counts = context_.counts + search_.counts();
    std::vector<Extreme> extrema;
    for (std::size_t i = 0; i < best_.size() && best_[i]; ++i) {
      extrema.push_back(describe(*best_[i], task_.measures[i]));
    }
    return extrema;
  }

  bool expand(const Expansion& expansion) override {
    context_.note_fault(search_, expansion);
    Local& local = locals_[expansion];
    local.seen.resize(best_.size());
    local.tester.begin(expansion);
    for (const Meeting& meeting : local.tester.meetings(goal_)) {
      for (std::size_t i = 0; i < best_.size(); ++i) {
        if (const Score score = score_of(i, local.tester, meeting, expansion); score > local.seen[i]) {
          const auto lock = search_.lock();
          consider(i, {score, meeting});
          local.seen[i] = best_[i] ? std::optional{best_[i]->score} : std::nullopt;
        }
      }
    }
    for (std::size_t i = 0; i < best_.size(); ++i) {
      if (!task_.supremum || !is_clock(task_.measures[i]) || local.seen[i] != past_horizon()) {
        return true;
      }
    }
    return false;
  }

private:
  // Higher is more extreme: the value, negated for an infimum, and whether it is attained.
  using Score = std::pair<__int128, bool>;
  struct Best {
    Score score;
    Meeting meeting;
  };

  struct Local {
    explicit Local(Abstraction& abstraction) : tester{abstraction} {}

    GoalTester tester;
    std::vector<std::optional<Score>> seen; // Each measure's best score, when this worker last looked.
  };

  // A piece of a federation may meet the zone only outside the part that runs reach; another one then does.
  void consider(std::size_t i, const Best& candidate) {
    if ((!best_[i] || candidate.score > best_[i]->score) &&
        (!candidate.meeting.from_federation || context_.confirm(describe(candidate, task_.measures[i]).path))) {
      best_[i] = candidate;
    }
  }

  [[nodiscard]] Score past_horizon() const {
    return task_.supremum ? Score{task_.horizon + 1, false} : Score{-task_.horizon, false};
  }

  Score score_of(std::size_t i, GoalTester& tester, const Meeting& meeting, const Expansion& expansion) {
    if (!is_clock(task_.measures[i])) {
      const __int128 value = expansion.abstraction.system.stepper().value(values_[i], expansion.key);
      return {task_.supremum ? value : -value, true};
    }
    const auto [ceiling, floor] = tester.range(meeting, task_.measures[i]->as<model::ClockId>());
    const dbm::Bound bound = task_.supremum ? ceiling : floor;
    const bool exact =
        task_.supremum ? bound <= dbm::Bound{task_.horizon, false} : bound >= dbm::Bound{-task_.horizon, false};
    return exact ? Score{bound.constant(), !bound.is_strict()} : past_horizon();
  }

  [[nodiscard]] Extreme describe(const Best& best, const model::Expr& measure) const {
    const auto [score, attained] = best.score;
    Extreme extreme{static_cast<std::int64_t>(task_.supremum ? score : -score), attained,
                    is_clock(measure) && best.score == past_horizon(), search_.path(best.meeting.zone.node)};
    product::Conjunction piece = best.meeting.piece;
    if (is_clock(measure) && (task_.supremum || !extreme.past_horizon)) {
      // At the extreme, or within a tick of it.
      const auto clock = measure->as<model::ClockId>();
      const auto bound = static_cast<product::Ticks>((attained ? 0 : 1) - score);
      piece.push_back(
          {task_.supremum ? model::zero_clock : clock, task_.supremum ? clock : model::zero_clock, bound, !attained});
    }
    end_at(extreme.path, piece, task_.predicate);
    return extreme;
  }

  Context& context_;
  const Measuring& task_;

  Search search_;
  PerWorker<Local> locals_;
  Goal goal_;
  std::vector<product::Predicate> values_;
  std::vector<std::optional<Best>> best_;
};

} // namespace

std::vector<Extreme> find_extrema(Context& context, const Measuring& task) {
  const model::Expr predicate = model::push_negations(task.predicate);
  Observation observation{.goals = {predicate}, .exact_when_stuck = model::contains(predicate, model::Op::Stuck)};
  for (const model::Expr& measure : task.measures) {
    if (is_clock(measure)) {
      const model::Expr test =
          model::compare_clock(task.supremum ? model::Op::Greater : model::Op::LessEqual, measure->as<model::ClockId>(),
                               context.product.tick() * task.horizon);
      observation.goals.push_back(model::all_of({predicate, test}));
    }
  }
  std::vector<Extreme> extrema;
  with_abstraction(context.product, observation,
                   [&](Abstraction& abstraction) { extrema = Measurer{context, task, abstraction}.run(); });
  return extrema;
}

} // namespace zones
