#include "uml_time/translation/checks.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "query/parser.hpp"

namespace uml_time::translation {
namespace {

using model::FaultKind;
using model::Term;

bool has_no_arrows(const Chart& chart, VertexId state) {
  return chart[state].regions.empty() && chart.outgoing(state).empty();
}

Expr invalid(System& system) {
  std::vector<Expr> ways;
  for (const Instance& instance : system.instances()) {
    if (instance.chart == nullptr) {
      continue;
    }
    for (const VertexId state : instance.chart->states_within(instance.chart->machine().top)) {
      const Vertex& vertex = (*instance.chart)[state];
      const Expr is_broken = vertex.invariant ? negation(instance.scope->condition(*vertex.invariant)) : constant(0);
      ways.push_back(all_of({instance.configuration->active(state), vertex.invalid ? constant(1) : is_broken}));
    }
  }
  return any_of(ways);
}

// With one machine, its states and attributes need no prefix.
std::shared_ptr<const Dictionary> query_names(System& system) {
  auto names = std::make_shared<Dictionary>(Dictionary{.outer = system.globals()});
  auto referents = std::make_shared<Referents>();
  names->referents = referents;
  names->plain = {{"overflow", Term::of_value(model::faulted(FaultKind::Overflow))},
                  {"range_error", Term::of_value(model::faulted(FaultKind::Range))},
                  {"invalid", Term::of_value(invalid(system))},
                  {"progress", Term::of_value(system.progress())}};
  const bool is_alone = system.instances().size() == 1;
  for (const Instance& instance : system.instances()) {
    names->plain.insert(instance.input_facts.begin(), instance.input_facts.end());
    if (const auto thread = instance.object->thread) {
      names->plain["thread " + system.design().threads[*thread].name.text].parts.push_back(
          Term::of_value(constant(static_cast<std::int64_t>(instance.actor()))));
    }
    Meanings members = *instance.attributes;
    const Chart* chart = instance.chart;
    for (const VertexId state :
         chart != nullptr ? chart->states_within(chart->machine().top) : std::vector<VertexId>{}) {
      const std::string& name = (*chart)[state].name;
      if (!members.emplace(name, Term::of_value(instance.configuration->active(state))).second) {
        names->ambiguous[instance.name + "." + name] = "it is a state and an attribute: rename one";
      }
    }
    if (chart != nullptr) {
      members.emplace("queue", Term::of_value(instance.queued()));
      members.emplace("alive", Term::of_value(all_of({instance.exists, negation(instance.configuration->finished())})));
    }
    for (const auto& [name, meaning] : members) {
      if (is_alone && !system.globals()->outer->plain.contains(name) &&
          !names->ambiguous.contains(instance.name + "." + name)) {
        names->plain.emplace(name, meaning);
      }
    }
    referents->add(
        {instance.name, system.class_of(instance).name.text, std::make_shared<const Meanings>(std::move(members))});
  }
  return names;
}

void warn_of_dead_ends(const Instance& instance, std::vector<syntax::Diagnostic>& warnings) {
  const Chart& chart = *instance.chart;
  std::set<VertexId> left; // Without waiting for the states inside to finish.
  for (const TransitionId id : chart.machine().transitions.ids()) {
    const Transition& transition = chart[id];
    if (chart.is_state(transition.source) && transition.kind != TransitionKind::Internal &&
        (!transition.triggers.empty() || chart.scope(id) != transition.source)) {
      left.insert(chart.scope(id));
    }
  }
  for (const VertexId state : chart.states_within(chart.machine().top)) {
    const Vertex& vertex = chart[state];
    if (const std::optional<VertexId> parent = chart.parent(state); parent && left.contains(*parent)) {
      left.insert(state);
    } else if (has_no_arrows(chart, state) && vertex.kind == VertexKind::State && !vertex.idle && !vertex.invalid) {
      warnings.push_back({vertex.where, fmt::format("{} has no way out of '{}'", instance.name, vertex.name),
                          "mark it <<idle>> if resting there for ever is intended"});
    }
  }
}

} // namespace

Expr deadlock(System& system, const Expr& is_alive) {
  std::vector<Expr> stranded;
  for (const Instance& instance : system.instances()) {
    if (instance.chart == nullptr) {
      continue;
    }
    const Chart& chart = *instance.chart;
    std::vector<Expr> may_rest{instance.configuration->finished(), negation(instance.exists)};
    for (const VertexId state : chart.states_within(chart.machine().top)) {
      if (chart[state].idle || (system.design().sketch && has_no_arrows(chart, state))) {
        may_rest.push_back(instance.configuration->active(state));
      }
    }
    stranded.push_back(any_of({instance.busy, negation(any_of(may_rest))}));
  }
  return system.builder().shared_condition(
      "deadlock", all_of({model::faulted(FaultKind::None), negation(is_alive), any_of(stranded)}));
}

void add_checks(System& system, query::Specification& specification) {
  specification.vocabulary = std::make_shared<Scope>(system.builder(), query_names(system));
  specification.queries = system.design().queries;
  const auto add = [&](const char* name, const char* formula) {
    specification.queries.push_back(query::query_text("built-in", formula));
    specification.queries.back().name = name;
  };
  add("no deadlock", "AG !deadlock");
  add("no timelock", "AG !timelock");
  add("no overflow", "AG !overflow");
  add("no range error", "AG !range_error");
  add("no invalid state", "AG !invalid");
  if (!model::is_false(system.progress())) {
    add("progress", "AG AF progress");
  }
  specification.warnings = system.design().warnings;
  for (const Instance& instance : system.instances()) {
    if (system.design().sketch && instance.chart != nullptr) {
      warn_of_dead_ends(instance, specification.warnings);
    }
  }
  specification.wants_coverage = true;
}

void spread_doubt(model::Network& network) {
  const auto is_doubted = [](const model::Variable& variable) { return !variable.doubt.empty(); };
  if (std::ranges::none_of(network.variables, is_doubted)) {
    return;
  }
  model::Accesses accesses;
  model::for_each_expr(network, [&](const Expr& expr) { accesses.add(network, expr); });
  for (const model::VariableId slot : accesses.reads) {
    if (is_doubted(network.variables[slot])) {
      network.doubt = network.variables[slot].doubt + ", and the design reads it";
      return;
    }
  }
}

} // namespace uml_time::translation
