// Reachability, extremes and coverage, each as a listener of one search.
#include <algorithm>

#include "symbolic/engine.hpp"
#include "symbolic/predicate.hpp"
#include "symbolic/search.hpp"

namespace symbolic {
namespace {

using model::Expr;
using model::Op;
using zones::Finding;

// A search in progress, with what it takes to ask about a visit.
struct Scene {
  Machine& machine;
  zones::Abstraction& abstraction;
  Search& search;

  [[nodiscard]] bool has_faulted(const Visit& visit) const {
    return machine.product().layout().fault(visit.control) != model::FaultKind::None;
  }

  // A predicate that does not name faults never holds in a faulted state, and none sees a transient one.
  [[nodiscard]] bool sees(const Predicate& goal, const Visit& visit) const {
    return has_faulted(visit) ? model::contains(goal.expr(), Op::Faulted)
                              : !machine.product().is_transient(visit.control);
  }

  // The parts of the visit in which the goal holds. Throws model::Fault.
  [[nodiscard]] Pieces meetings(Predicate& goal, const Visit& visit) const {
    Pieces result;
    for (Piece piece : sees(goal, visit) ? goal.read(visit.control, visit.data).pieces : Pieces{}) {
      piece.data &= visit.data;
      if (piece.data.is_false() || !abstraction.system.resolve(visit.key, piece.clocks)) {
        continue;
      }
      abstraction.mover.set_guard(piece.clocks);
      if (abstraction.mover.admits(visit.zone)) {
        result.push_back(std::move(piece));
      }
    }
    return result;
  }

  // Keeps the context up to date. Returns whether the search ran to its end.
  bool run(zones::Context& context, const std::function<bool(const Visit&)>& expand) const {
    const zones::Counts before = context.counts;
    return search.run({[&](const Visit& visit) {
      context.counts = before + search.counts();
      if (!context.fault && has_faulted(visit)) {
        context.fault = search.path(visit.entry, visit.data);
      }
      return expand(visit);
    }});
  }
};

// `work` starts again whenever the split or the abstraction has to change.
void with_scene(Setting setting, const std::vector<Expr>& goals, std::optional<std::size_t> initial,
                base::Budget& budget, const std::function<void(const Scene&)>& work) {
  zones::Observation observation;
  for (const Expr& goal : goals) {
    if (model::contains(goal, Op::Stuck)) {
      throw base::Unsupported{"the symbolic engine finds deadlocks only by fixpoints"};
    }
    observation.goals.push_back(model::push_negations(goal));
    setting.predicates.push_back(goal);
  }
  with_machine(std::move(setting), budget, [&](Machine& machine) {
    zones::with_abstraction(machine.product(), observation, [&](zones::Abstraction& abstraction) {
      Search search{machine, abstraction, initial, budget};
      work({machine, abstraction, search});
    });
  });
}

std::vector<Predicate> compile(Machine& machine, const std::vector<Expr>& exprs) {
  std::vector<Predicate> result;
  result.reserve(exprs.size());
  for (const Expr& expr : exprs) {
    result.emplace_back(machine, expr->op == Op::Clock ? Expr{} : expr);
  }
  return result;
}

std::optional<Finding> test(const Scene& scene, Predicate& goal, const Visit& visit, bool wants_path) {
  try {
    const Pieces met = scene.meetings(goal, visit);
    if (met.empty()) {
      return std::nullopt;
    }
    Finding finding{Finding::Kind::Reached};
    if (wants_path) {
      finding.path = scene.search.path(visit.entry, met.front().data);
      zones::end_at(*finding.path, met.front().clocks, goal.expr());
    }
    return finding;
  } catch (const model::Fault& fault) {
    return Finding{Finding::Kind::Faulted, scene.search.path(visit.entry, visit.data & goal.read(visit.control).faults),
                   fault.describe(scene.machine.product().network())};
  }
}

struct Best {
  zones::Score score;
  EntryId entry{};
  Piece piece;
};

Best measure(const Scene& scene, const zones::Measuring& task, const Expr& measured, Predicate& value,
             const Visit& visit, const Piece& piece) {
  if (measured->op != Op::Clock) {
    const auto [number, data] = value.read(visit.control, piece.data).value.extreme(piece.data, task.supremum);
    return {task.score(number), visit.entry, {data, piece.clocks}};
  }
  zones::Mover& mover = scene.abstraction.mover;
  mover.set_guard(piece.clocks);
  const auto clock = measured->as<model::ClockId>();
  return {task.score(mover.ceiling(visit.zone, clock), mover.floor(visit.zone, clock)), visit.entry, piece};
}

} // namespace

void reach(zones::Context& context, const zones::Reach& task, const Wishes& wishes) {
  std::vector<bool> settled(task.goals.size());
  std::size_t open = task.needed;
  const auto settle = [&](std::size_t goal, Finding finding) {
    settled[goal] = true;
    open -= goal < task.needed ? 1 : 0;
    task.on_finding(goal, std::move(finding));
    Table::charge_to(context.budget); // That may have run a search of its own.
  };
  bool is_complete = false;
  const Setting setting{context.product.network(), context.product.tick(), {}, wishes};
  with_scene(setting, task.goals, task.initial, context.budget, [&](const Scene& scene) {
    std::vector<Predicate> goals = compile(scene.machine, task.goals);
    is_complete = scene.run(context, [&](const Visit& visit) {
      for (std::size_t i = 0; i < goals.size(); ++i) {
        if (auto finding = settled[i] ? std::nullopt : test(scene, goals[i], visit, i < task.needed)) {
          settle(i, std::move(*finding));
        }
      }
      return open > 0;
    });
  });
  context.is_complete |= is_complete && !task.initial;
  for (std::size_t i = 0; i < settled.size() && is_complete; ++i) {
    if (!settled[i]) {
      settle(i, {});
    }
  }
}

std::vector<zones::Extreme> find_extrema(zones::Context& context, const zones::Measuring& task, const Wishes& wishes) {
  std::vector<zones::Extreme> extrema;
  const Setting setting{context.product.network(), context.product.tick(), task.measures, wishes};
  with_scene(setting, task.goals(setting.tick), std::nullopt, context.budget, [&](const Scene& scene) {
    Predicate goal{scene.machine, task.predicate};
    std::vector<Predicate> values = compile(scene.machine, task.measures);
    std::vector<std::optional<Best>> best(values.size());
    context.is_complete |= scene.run(context, [&](const Visit& visit) {
      const Pieces met = scene.meetings(goal, visit);
      bool may_improve = false;
      for (std::size_t i = 0; i < best.size(); ++i) {
        for (const Piece& piece : met) {
          Best found = measure(scene, task, task.measures[i], values[i], visit, piece);
          if (!best[i] || found.score > best[i]->score) {
            best[i] = std::move(found);
          }
        }
        may_improve = may_improve || !best[i] || !task.is_final(i, best[i]->score);
      }
      return may_improve;
    });
    for (std::size_t i = 0; i < best.size() && best[i]; ++i) {
      const auto& [score, entry, piece] = *best[i];
      extrema.push_back(task.describe(i, score, scene.search.path(entry, piece.data), piece.clocks));
    }
  });
  return extrema;
}

zones::Coverage find_coverage(const model::Network& network, const Wishes& wishes, base::Budget& budget) {
  const model::Outline& outline = network.outline;
  zones::Coverage coverage;
  coverage.emitted.resize(outline.notes.size());
  std::vector<Expr> tests;
  std::vector<std::pair<model::ActorId, model::VertexId>> vertices;
  for (const model::ActorId actor : outline.actors.ids()) {
    coverage.active.emplace_back(outline.actors[actor].vertices.size());
    for (const model::VertexId vertex : outline.actors[actor].vertices.ids()) {
      tests.push_back(outline.actors[actor].vertices[vertex].active);
      vertices.emplace_back(actor, vertex);
    }
  }
  with_scene({network, product::common_tick(network), {}, wishes}, tests, std::nullopt, budget,
             [&](const Scene& scene) {
               std::vector<Predicate> active = compile(scene.machine, tests);
               const auto expand = [&](const Visit& visit) {
                 for (std::size_t i = 0; i < vertices.size(); ++i) {
                   auto is_entered = coverage.active[vertices[i].first][vertices[i].second];
                   is_entered = is_entered || !scene.meetings(active[i], visit).empty();
                 }
                 return true;
               };
               const auto admit = [&](const Visit& visit, std::size_t step) {
                 const Transition& whole = scene.search.transition(visit, step);
                 for (const model::NoteId note : whole.route ? whole.route->notes() : std::set<model::NoteId>{}) {
                   if (coverage.emitted[note]) {
                     continue;
                   }
                   const Transition part = whole.emitting(scene.machine.encoding(), note);
                   coverage.emitted[note] = !part.image(scene.machine.encoding(), visit.data).is_false();
                   if (coverage.emitted[note] && outline.notes[note].kind == model::NoteKind::Dropped) {
                     coverage.drops.emplace(note, scene.search.path(visit, step, part));
                   }
                 }
               };
               scene.search.run({expand, admit});
             });
  return coverage;
}

} // namespace symbolic
