#include "uml_time/hierarchy.hpp"

#include <algorithm>

namespace uml_time {

std::optional<VertexId> parent(const Machine& machine, VertexId vertex) {
  return machine.regions[machine.vertices[vertex].region].owner;
}

bool contains(const Machine& machine, RegionId region, VertexId vertex) {
  for (std::optional<VertexId> at = vertex; at; at = parent(machine, *at)) {
    if (machine.vertices[*at].region == region) {
      return true;
    }
  }
  return false;
}

bool contains(const Machine& machine, VertexId state, VertexId vertex) {
  return std::ranges::any_of(machine.vertices[state].regions,
                             [&](RegionId region) { return contains(machine, region, vertex); });
}

} // namespace uml_time
