// A query must not see the states in the middle of a step, or after a fault. A path that ends in one is no path of the
// original, so it satisfies whatever all paths must.
#include <algorithm>

#include "base/errors.hpp"
#include "formats/export/draft.hpp"

namespace formats::writing {
namespace {

using query::Formula;
using Kind = Formula::Kind;

class Adapter {
public:
  Adapter(const Draft& draft, query::Query& query)
      : draft_{draft}, query_{query}, seen_{model::all_of({draft.settled, draft.sound})},
        abandoned_{model::any_of({model::negation(draft.sound),
                                  draft.has_dead_ends ? model::all_of({model::negation(draft.settled), model::stuck()})
                                                      : model::constant(0)})} {}

  void adapt() {
    if (query_.kind == query::Query::Kind::Truth) {
      const bool each_start = draft_.has_several_starts && query_.formula.kind != Kind::AG;
      query_.formula = each_start ? at_first_sight(inner(query_.formula)) : outermost(query_.formula);
      return;
    }
    query_.formula = where_seen(query_.formula);
    if (query_.kind == query::Query::Kind::Response) {
      require_faithful_paths();
      query_.answer = query::any_of({where_seen(query_.answer), query::state(abandoned_)});
    }
  }

private:
  // A state whose steps all get stuck now has paths, where it had none. Only a network with a notion of deadlock of
  // its own is safe from that: it comes from UML, where time can pass whenever no step is possible.
  void require_faithful_paths() const {
    if (draft_.has_dead_ends && model::contains(draft_.network.deadlock, Op::Stuck)) {
      throw base::Unsupported{"it depends on which steps are impossible, and here those can begin"};
    }
  }

  [[nodiscard]] bool is_about_faults(const Formula& formula) const {
    bool found = false;
    model::visit(formula.predicate, [&](const Expr& expr) {
      found = found || (!model::is_true(draft_.sound) && expr == draft_.sound->operands[0]);
    });
    return found;
  }

  Formula where_seen(const Formula& formula) {
    if (is_about_faults(formula)) {
      return formula;
    }
    return query::all_of({query::state(seen_), inner(formula)});
  }

  Formula unless_hidden(const Formula& formula) {
    if (is_about_faults(formula)) {
      return formula;
    }
    return query::any_of({query::state(model::negation(seen_)), inner(formula)});
  }

  // Only the first steps can get stuck before anything is seen, and the original has no such start.
  Formula at_first_sight(Formula formula) {
    Formula goal = query::any_of({query::all_of({query::state(seen_), std::move(formula)}), query::state(abandoned_)});
    return query::temporal(Kind::AU, {query::state(model::negation(seen_)), std::move(goal)});
  }

  Formula outermost(Formula formula) {
    if (formula.kind == Kind::State || formula.kind == Kind::Timelock) {
      if (!draft_.starts_unsettled) {
        return inner(formula);
      }
      if (draft_.has_dead_ends && formula.kind == Kind::State) {
        require_faithful_paths();
      }
      return at_first_sight(inner(formula));
    }
    if (formula.kind >= Kind::EF && formula.kind <= Kind::AU) {
      return inner(formula);
    }
    for (Formula& operand : formula.operands) {
      operand = outermost(operand);
    }
    return formula;
  }

  // AF and AU. An abandoned path is excused even before the interval begins, which then takes a clock of its own.
  Formula inevitably(Formula formula) {
    require_faithful_paths();
    if (formula.kind == Kind::AU) {
      formula.operands.front() = unless_hidden(formula.operands.front());
    }
    Formula& goal = formula.operands.back();
    goal = where_seen(goal);
    query::Interval& interval = formula.interval;
    if (model::is_false(abandoned_) || (interval.lower == 0 && !interval.lower_strict)) {
      goal = query::any_of({goal, query::state(abandoned_)});
      return formula;
    }
    const model::ClockId clock = base::advance(draft_.network.clocks.next_id(), query_.formula_clocks.size());
    query_.formula_clocks.emplace_back("elapsed");
    const Expr has_begun =
        model::compare_clock(std::exchange(interval.lower_strict, false) ? Op::Greater : Op::GreaterEqual, clock,
                             std::exchange(interval.lower, 0));
    goal = query::any_of({query::all_of({goal, query::state(has_begun)}), query::state(abandoned_)});
    return {.kind = Kind::Reset, .operands = {std::move(formula)}, .clock = clock};
  }

  // For a state that is seen.
  Formula inner(Formula formula) {
    std::vector<Formula>& operands = formula.operands;
    switch (formula.kind) {
    case Kind::State:
      if (model::contains(formula.predicate, Op::Stuck)) {
        require_faithful_paths();
      }
      return formula;
    case Kind::Timelock:
      if (model::is_true(draft_.sound)) {
        return formula;
      }
      return query::all_of({formula, query::temporal(Kind::AG, {query::state(draft_.sound)})});
    case Kind::EU:
      operands.front() = unless_hidden(operands.front());
      [[fallthrough]];
    case Kind::EF:
      operands.back() = where_seen(operands.back());
      return formula;
    case Kind::AG:
      operands.back() = unless_hidden(operands.back());
      return formula;
    case Kind::AF:
    case Kind::AU:
      return inevitably(std::move(formula));
    case Kind::EG:
      return query::negation(
          inevitably(query::temporal(Kind::AF, {query::negation(operands[0])}, formula.interval, formula.paths)));
    default:
      for (Formula& operand : operands) {
        operand = inner(operand);
      }
      return formula;
    }
  }

  const Draft& draft_;
  query::Query& query_;
  Expr seen_;
  Expr abandoned_;
};

} // namespace

void adapt_queries(Draft& draft) {
  if (!model::is_true(draft.settled) || !model::is_true(draft.sound)) {
    draft.change_queries([&](query::Query& query) { Adapter{draft, query}.adapt(); });
  }
}

} // namespace formats::writing
