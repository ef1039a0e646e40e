#include "oracle/oracle.hpp"

#include <algorithm>
#include <iterator>

namespace oracle {
namespace {

using query::Formula;
using Kind = Formula::Kind;
using Truths = std::vector<bool>;

template <class Test>
Truths each_of(std::size_t count, Test test) {
  Truths result(count);
  for (std::size_t i = 0; i < count; ++i) {
    result[i] = test(i);
  }
  return result;
}

Truths operator!(Truths a) {
  a.flip();
  return a;
}

Truths operator&(const Truths& a, const Truths& b) {
  return each_of(a.size(), [&](std::size_t i) { return a[i] && b[i]; });
}

Truths operator|(const Truths& a, const Truths& b) {
  return each_of(a.size(), [&](std::size_t i) { return a[i] || b[i]; });
}

bool any(const Truths& truths) {
  return std::find(truths.begin(), truths.end(), true) != truths.end();
}

// Questions about the paths of one region graph.
class Paths {
public:
  explicit Paths(const std::vector<Region>& regions) : regions_{regions}, before_(regions.size()) {
    for (std::size_t i = 0; i < regions.size(); ++i) {
      for (const std::size_t next : regions[i].steps) {
        before_[next].push_back(i);
      }
      if (regions[i].later) {
        before_[*regions[i].later].push_back(i);
      }
    }
  }

  [[nodiscard]] Truths all() const { return Truths(regions_.size(), true); }

  [[nodiscard]] Truths until(const Truths& hold, Truths found) const {
    std::vector<std::size_t> work;
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (found[i]) {
        work.push_back(i);
      }
    }
    while (!work.empty()) {
      const std::size_t next = work.back();
      work.pop_back();
      for (const std::size_t i : before_[next]) {
        if (hold[i] && !found[i]) {
          found[i] = true;
          work.push_back(i);
        }
      }
    }
    return found;
  }

  // Some path stays in `hold` for ever, or until nothing can follow.
  [[nodiscard]] Truths maximal(const Truths& hold) const {
    return greatest(hold, [&](const Truths& kept) {
      return kept & each_of(kept.size(), [&](std::size_t i) {
               const Region& region = regions_[i];
               return (region.later ? kept[*region.later] : region.steps.empty()) ||
                      std::ranges::any_of(region.steps, [&](std::size_t next) { return kept[next]; });
             });
    });
  }

  [[nodiscard]] Truths divergent(const Truths& hold) const {
    return greatest(hold, [&](const Truths& kept) {
      return until(kept, kept & each_of(kept.size(), [&](std::size_t i) {
                           const Region& region = regions_[i];
                           return region.faulted || (region.beats && region.later && kept[*region.later]);
                         }));
    });
  }

  [[nodiscard]] Truths always(const Truths& hold, query::Paths paths) const {
    return paths == query::Paths::All ? maximal(hold)
                                      : divergent(hold) | until(hold, maximal(hold) & !divergent(all()));
  }

  [[nodiscard]] bool is_stuck(std::size_t i) const {
    std::set<std::size_t> seen;
    for (std::optional<std::size_t> at = i; at && seen.insert(*at).second; at = regions_[*at].later) {
      if (!regions_[*at].steps.empty()) {
        return false;
      }
    }
    return !regions_[i].faulted;
  }

private:
  template <class Step>
  static Truths greatest(Truths kept, Step step) {
    for (Truths next = step(kept); next != kept; next = step(kept)) {
      kept = next;
    }
    return kept;
  }

  const std::vector<Region>& regions_;
  std::vector<std::vector<std::size_t>> before_;
};

struct Contents {
  std::vector<model::Expr> predicates;
  std::vector<base::Rational> times;
  std::size_t clocks = 0;

  Contents(const Formula& formula, std::size_t network_clocks) : clocks{network_clocks} { add(formula); }

  void add(const Formula& formula) {
    predicates.push_back(formula.predicate);
    times.insert(times.end(), {formula.interval.lower, formula.interval.upper.value_or(0)});
    clocks = std::max(clocks, base::index(formula.clock) + 1);
    for (const Formula& operand : formula.operands) {
      add(operand);
    }
  }

  [[nodiscard]] bool reads(std::size_t clock) const {
    bool found = false;
    for (const model::Expr& predicate : predicates) {
      model::visit(predicate, [&](const model::Expr& e) { found |= e->op == model::Op::Clock && e->id == clock; });
    }
    return found;
  }
};

class Checker {
public:
  Checker(const model::Network& network, const Contents& contents)
      : product_{network, product::common_tick(network, contents.predicates, contents.times), {.plain = true}},
        stepper_{product_}, regions_{product_, contents.clocks, contents.predicates} {}
  Checker(const model::Network& network, const Formula& formula)
      : Checker{network, Contents{formula, network.clocks.size()}} {}

  [[nodiscard]] const product::Product& product() const { return product_; }

  [[nodiscard]] bool holds(const Formula& formula) {
    return std::ranges::all_of(product_.initial_states(),
                               [&](const auto& state) { return holds(formula, true, first_seen(state)); });
  }

  [[nodiscard]] std::vector<Point> reachable() {
    std::vector<Point> roots;
    for (const auto& state : product_.initial_states()) {
      std::ranges::copy(first_seen(state), std::back_inserter(roots));
    }
    return points_of(regions_.graph(roots));
  }

  [[nodiscard]] std::int64_t value(const model::Expr& expr, const Point& point) {
    return stepper_.value({product_, expr}, regions_.state(point));
  }

  [[nodiscard]] Truths evaluate(const Formula& formula, std::vector<Point> points);

private:
  [[nodiscard]] std::vector<Point> first_seen(product::State initial) const {
    const Point origin = regions_.origin(initial);
    return product_.is_transient(initial) ? regions_.steps(origin) : std::vector{origin};
  }

  static std::vector<Point> points_of(const RegionGraph& graph) {
    std::vector<Point> points;
    points.reserve(graph.regions.size());
    for (const Region& region : graph.regions) {
      points.push_back(region.point);
    }
    return points;
  }

  // Of the runs that start at `points`: an existential claim needs one of them, any other claim all.
  bool holds(const Formula& formula, bool positive, std::vector<Point> points) {
    const auto operand_holds = [&](const Formula& operand) { return holds(operand, positive, points); };
    switch (formula.kind) {
    case Kind::Not:
      return holds(formula.operands[0], !positive, points);
    case Kind::And:
    case Kind::Or:
      return (formula.kind == Kind::And) == positive ? std::ranges::all_of(formula.operands, operand_holds)
                                                     : std::ranges::any_of(formula.operands, operand_holds);
    case Kind::Reset:
      reset(formula.clock, points);
      return operand_holds(formula.operands[0]);
    default:
      break;
    }
    const Truths truths = positive ? evaluate(formula, points) : !evaluate(formula, points);
    const bool is_e = formula.kind == Kind::EF || formula.kind == Kind::EG || formula.kind == Kind::EU;
    const bool is_a = formula.kind == Kind::AG || formula.kind == Kind::AF || formula.kind == Kind::AU;
    return (positive ? is_e : is_a) ? any(truths) : !any(!truths);
  }

  static void reset(model::ClockId clock, std::vector<Point>& points) {
    for (Point& point : points) {
      point.clocks[base::index(clock)] = 0;
    }
  }

  // Forgets the clocks that the formula cannot see, and starts those that its operator needs.
  RegionGraph graph_for(const Formula& formula, std::vector<Point> points, bool with_metronome) {
    const Contents contents{formula, 0};
    for (std::size_t i = product_.network().clocks.size(); !points.empty() && i < points[0].clocks.size(); ++i) {
      for (const bool is_read = contents.reads(i); Point & point : points) {
        point.clocks[i] = is_read ? point.clocks[i] : unused;
      }
    }
    for (Point& point : points) {
      point.timer() = formula.interval.is_everything() ? unused : 0;
      point.metronome() = with_metronome ? 0 : unused;
    }
    const query::Interval& interval = formula.interval;
    return regions_.graph(points, product_.to_ticks(std::max(interval.lower, interval.upper.value_or(0))));
  }

  [[nodiscard]] bool is_within(const query::Interval& interval, const Point& point) const {
    const base::Rational time = base::Rational{point.timer(), tick} * product_.tick();
    return interval.is_everything() ||
           ((interval.lower_strict ? time > interval.lower : time >= interval.lower) &&
            (!interval.upper || (interval.upper_strict ? time < *interval.upper : time <= *interval.upper)));
  }

  Truths satisfy(const Formula& formula, const std::vector<Point>& points);
  Truths along_paths(const Formula& formula, const RegionGraph& graph);

  product::Product product_;
  product::Stepper stepper_;
  Regions regions_;
};

Truths Checker::satisfy(const Formula& formula, const std::vector<Point>& points) {
  Truths stuck(points.size());
  if (model::contains(formula.predicate, model::Op::Stuck)) {
    const RegionGraph graph = graph_for({}, points, false);
    const Paths paths{graph.regions};
    stuck = each_of(points.size(), [&](std::size_t i) { return paths.is_stuck(graph.roots[i]); });
  }
  const product::Predicate predicate{product_, formula.predicate};
  return each_of(points.size(), [&](std::size_t i) {
    return std::ranges::any_of(stepper_.valuations(predicate, regions_.state(points[i]), stuck[i]),
                               [&](const product::Conjunction& each) { return points[i].satisfies(each); });
  });
}

Truths Checker::along_paths(const Formula& formula, const RegionGraph& graph) {
  const Paths paths{graph.regions};
  if (formula.kind == Kind::Timelock) {
    return !paths.divergent(paths.all());
  }
  const std::vector<Point> points = points_of(graph);
  const Truths within = each_of(points.size(), [&](std::size_t i) { return is_within(formula.interval, points[i]); });
  const Truths p = evaluate(formula.operands.front(), points);
  const Truths q = formula.operands.size() == 2 ? evaluate(formula.operands[1], points) : p;
  switch (formula.kind) {
  case Kind::EF:
    return paths.until(paths.all(), p & within);
  case Kind::AG:
    return !paths.until(paths.all(), (!p) & within);
  case Kind::EG:
    return paths.always(p | !within, formula.paths);
  case Kind::AF:
    return !paths.always(!(p & within), formula.paths);
  case Kind::EU:
    return paths.until(p | q, q & within);
  default:
    return !(paths.always(!(q & within), formula.paths) | paths.until(!(q & within), !(p | q)));
  }
}

Truths Checker::evaluate(const Formula& formula, std::vector<Point> points) {
  switch (formula.kind) {
  case Kind::State:
    return satisfy(formula, points);
  case Kind::Not:
    return !evaluate(formula.operands[0], points);
  case Kind::And:
  case Kind::Or: {
    Truths result(points.size(), formula.kind == Kind::And);
    for (const Formula& operand : formula.operands) {
      result = formula.kind == Kind::And ? result & evaluate(operand, points) : result | evaluate(operand, points);
    }
    return result;
  }
  case Kind::Reset:
    reset(formula.clock, points);
    return evaluate(formula.operands[0], points);
  default:
    const bool is_about_reaching = formula.kind == Kind::EF || formula.kind == Kind::AG || formula.kind == Kind::EU;
    const RegionGraph graph = graph_for(formula, points, !is_about_reaching);
    const Truths truths = along_paths(formula, graph);
    return each_of(points.size(), [&](std::size_t i) { return truths[graph.roots[i]]; });
  }
}

} // namespace

bool holds(const model::Network& network, const Formula& formula) {
  return Checker{network, formula}.holds(formula);
}

std::size_t discrete_states(const model::Network& network) {
  Checker checker{network, Formula{}};
  std::set<product::StateId> states;
  for (const Point& point : checker.reachable()) {
    states.insert(point.state);
  }
  return states.size() +
         static_cast<std::size_t>(std::ranges::count_if(checker.product().initial_states(), [&](const auto& state) {
           return checker.product().is_transient(state);
         }));
}

Value response(const model::Network& network, const Formula& request, const Formula& answer) {
  const auto after_some_request = [&](const Formula& formula) {
    return !holds(network, query::temporal(Kind::AG, {query::negation(query::all_of({request, formula}))}));
  };
  const Formula waiting = query::negation(answer);
  if (!after_some_request({})) {
    return {};
  }
  if (after_some_request(query::temporal(Kind::EG, {waiting}))) {
    return {Value::Kind::Unbounded};
  }
  const base::Rational step = Checker{network, query::temporal(Kind::EU, {request, answer})}.product().tick();
  base::Rational time = 0;
  while (after_some_request(query::temporal(Kind::EU, {waiting, waiting}, {.lower = time, .lower_strict = true}))) {
    time = time + step;
  }
  return {Value::Kind::Number, time,
          after_some_request(query::temporal(Kind::EG, {waiting}, {.upper = time, .upper_strict = true}))};
}

Value extremum(const model::Network& network, const Formula& where, const model::Expr& measure, bool supremum,
               base::Rational limit) {
  const bool is_clock = measure->op == model::Op::Clock;
  Contents contents{where, network.clocks.size()};
  if (is_clock) {
    contents.predicates.push_back(model::compare_clock(model::Op::LessEqual, measure->as<model::ClockId>(), limit));
  }
  Checker checker{network, contents};
  const std::vector<Point> points = checker.reachable();
  const Truths qualifies = checker.evaluate(where, points);
  std::set<std::int64_t> values;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (qualifies[i]) {
      values.insert(is_clock ? points[i].clocks[measure->id] : checker.value(measure, points[i]));
    }
  }
  if (values.empty()) {
    return {};
  }
  const std::int64_t best = supremum ? *values.rbegin() : *values.begin();
  if (!is_clock) {
    return {Value::Kind::Number, best, true};
  }
  if (best > checker.product().to_ticks(limit) * tick) {
    return {Value::Kind::Unbounded};
  }
  return {Value::Kind::Number, checker.product().tick() * ((best + (supremum ? tick - 1 : 0)) / tick),
          best % tick == 0};
}

} // namespace oracle
