#include "uml_time/translation/configuration.hpp"

#include <utility>

#include <fmt/core.h>

namespace uml_time::translation {

Configuration::Configuration(Builder& builder, const Chart& chart, std::string object)
    : builder_{builder}, chart_{chart}, object_{std::move(object)}, cells_(chart.machine().vertices.size()) {
  for (const Lane& lane : chart.lanes()) {
    lanes_.add(builder.variable(fmt::format("{}.lane{}", object_, lanes_.size()), 0, lane.states));
  }
  for (const VertexId state : chart.states_within(chart.machine().top)) {
    add_cell(state, variable(chart.lane(state)));
    if (!chart.completion_transitions(state).empty()) {
      completion_flags_.emplace(state, flag(state, chart[state].regions.empty() ? "completed" : "completing"));
    }
  }
}

Expr Configuration::active(VertexId state) const {
  return equals(variable(chart_.lane(state)), chart_.code(state));
}

// A region that cannot be entered by default, and was not entered otherwise, holds nothing up.
Expr Configuration::are_final(const std::vector<RegionId>& regions) const {
  std::vector<Expr> each;
  for (const RegionId region : regions) {
    std::vector<Expr> ways;
    for (const VertexId state : chart_.states(region)) {
      if (chart_[state].kind == VertexKind::Final) {
        ways.push_back(active(state));
      }
    }
    if (!chart_[region].initial) {
      ways.push_back(equals(variable(chart_.lane(region)), 0));
    }
    each.push_back(any_of(ways));
  }
  return all_of(each);
}

Expr Configuration::flag(VertexId state, const std::string& name) {
  const LaneId lane = chart_.lane(state);
  const auto [entry, is_new] = flags_.try_emplace({lane, name});
  if (is_new) {
    entry->second = builder_.flag(fmt::format("{}.lane{}_{}", object_, base::index(lane), name));
  }
  add_cell(state, entry->second);
  return entry->second;
}

void Configuration::add_cell(VertexId state, const Expr& cell) {
  cells_[state].push_back(cell->as<model::VariableId>());
}

Expr Configuration::clear(const std::vector<VertexId>& states) const {
  std::set<model::VariableId> cells;
  for (const VertexId state : states) {
    cells.insert(cells_[state].begin(), cells_[state].end());
  }
  std::vector<Expr> steps;
  steps.reserve(cells.size());
  for (const model::VariableId cell : cells) {
    steps.push_back(set(model::variable(cell), 0));
  }
  return sequence(steps);
}

} // namespace uml_time::translation
