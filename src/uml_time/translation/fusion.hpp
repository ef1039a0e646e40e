// Removes transient places from an automaton, so that most steps are one edge. It preserves the steps.
// Idea: an arc into a transient place is joined with the arcs out of it, whose guards are moved before its update
// by substitution. Only small code is copied, so the automaton stays linear.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "uml_time/translation/flow.hpp"

namespace uml_time::translation {

struct Arc {
  PlaceId from{};
  PlaceId to{};
  Expr guard;
  Expr update = skip();
  std::vector<model::VariableId> selects;
  syntax::Position where;
};

struct Graph {
  base::IdVector<PlaceId, std::optional<model::LocationId>> places; // None for a place that may be removed.
  std::vector<Arc> arcs;
};

// Requires that wherever an update may fault, some guard after it would hold.
void fuse(Builder& builder, const std::string& name, Graph& graph);

} // namespace uml_time::translation
