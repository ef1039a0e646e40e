#include "quotient/legend.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace quotient {

Legend::Legend(const backward::Graph& graph)
    : graph_{graph}, network_{graph.product().network()}, stepper_{graph.product()} {
  for (const model::Actor& actor : network_.outline.actors) {
    for (const model::Vertex& vertex : actor.vertices) {
      if (vertex.kind == model::VertexKind::State || vertex.kind == model::VertexKind::Final) {
        vertices_.emplace_back(fmt::format("{}.{}", actor.name, vertex.name),
                               product::Predicate{graph.product(), vertex.active});
      }
    }
  }
}

std::string Legend::discrete_text(backward::NodeId node) {
  const product::State state = graph_.state(node);
  std::vector<std::string> parts;
  if (graph_.node(node).faulted) {
    parts.emplace_back("after a fault");
  }
  for (const auto& [name, active] : vertices_) {
    if (stepper_.value(active, state) != 0) {
      parts.push_back(name);
    }
  }
  for (const model::VariableId slot : network_.variables.ids()) {
    const model::Variable& variable = network_.variables[slot];
    if (variable.storage == model::Storage::State && !variable.hidden) {
      const std::int64_t value = graph_.product().layout().value(state, slot);
      const auto index = static_cast<std::size_t>(value);
      parts.push_back(fmt::format("{} = {}", variable.name,
                                  index < variable.literals.size() ? variable.literals[index] : std::to_string(value)));
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string Legend::zone_text(backward::NodeId node, const dbm::Zone& zone) const {
  const auto name = [&](std::size_t i) { return network_.clocks[graph_.clocks(node)[i]].name; };
  std::vector<std::string> parts;
  for (const auto& [left, right, bound] : zone.constraints()) {
    const bool is_equality = !bound.is_strict() && zone.at(right, left) == dbm::Bound{-bound.constant(), false};
    const bool flips =
        left == 0 || (right != 0 && (bound.constant() < 0 || (is_equality && bound.constant() == 0 && left > right)));
    const auto [first, second] = flips ? std::pair{right, left} : std::pair{left, right};
    const base::Rational time = graph_.product().tick() * (flips ? -bound.constant() : bound.constant());
    std::string part = fmt::format("{}{} {}{} {}{}", name(first), second == 0 ? "" : " - " + name(second),
                                   is_equality ? '=' : (flips ? '>' : '<'), bound.is_strict() ? "" : "=",
                                   time.to_string(), network_.in_seconds ? "s" : "");
    if (std::ranges::find(parts, part) == parts.end()) {
      parts.push_back(std::move(part));
    }
  }
  return fmt::format("{}", fmt::join(parts, " && "));
}

std::string Legend::describe(backward::NodeId node, const dbm::Federation& valuations) {
  std::vector<std::string> zones;
  for (const dbm::Zone& zone : valuations) {
    zones.push_back(zone_text(node, zone));
  }
  return fmt::format("{}{}{}", discrete_text(node), zones.front().empty() ? "" : ": ", fmt::join(zones, " || "));
}

} // namespace quotient
