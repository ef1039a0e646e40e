// The variables that say which states of an object are active, and the cells in which active states keep their flags.
// Invariant: a cell is 0 unless a state that owns it is active.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "uml_time/translation/builder.hpp"
#include "uml_time/translation/chart.hpp"

namespace uml_time::translation {

class Configuration {
public:
  Configuration(Builder& builder, const Chart& chart, std::string object);

  // The code of the lane's active state, or 0.
  [[nodiscard]] const Expr& variable(LaneId lane) const { return lanes_[lane]; }
  [[nodiscard]] Expr active(VertexId state) const;
  [[nodiscard]] Expr are_final(const std::vector<RegionId>& regions) const;
  [[nodiscard]] Expr finished() const { return are_final(chart_.machine().top); }

  // The states of a lane share their flags of the same name. Ask for all cells before the first clear().
  Expr flag(VertexId state, const std::string& name);
  void add_cell(VertexId state, const Expr& cell);

  // Set while the completion event of the state is due, as soon as its regions are final.
  // Requires a completion transition.
  [[nodiscard]] Expr completion_flag(VertexId state) const { return completion_flags_.at(state); }
  [[nodiscard]] bool has_completion(VertexId state) const { return completion_flags_.contains(state); }

  // Makes these states inactive.
  [[nodiscard]] Expr clear(const std::vector<VertexId>& states) const;

private:
  Builder& builder_;
  const Chart& chart_;
  std::string object_;
  base::IdVector<LaneId, Expr> lanes_;
  std::map<std::pair<LaneId, std::string>, Expr> flags_;
  base::IdVector<VertexId, std::vector<model::VariableId>> cells_;
  std::map<VertexId, Expr> completion_flags_;
};

} // namespace uml_time::translation
