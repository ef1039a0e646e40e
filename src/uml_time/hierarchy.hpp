// Questions about where a vertex lies in its machine.
#pragma once

#include "uml_time/design.hpp"

namespace uml_time {

// The state whose region holds `vertex`; none at the top.
[[nodiscard]] std::optional<VertexId> parent(const Machine& machine, VertexId vertex);

// Whether `vertex` lies in `region`, at any depth.
[[nodiscard]] bool contains(const Machine& machine, RegionId region, VertexId vertex);

// Whether `vertex` lies in a region of `state`, at any depth.
[[nodiscard]] bool contains(const Machine& machine, VertexId state, VertexId vertex);

[[nodiscard]] constexpr bool is_pseudostate(VertexKind kind) {
  return kind != VertexKind::State && kind != VertexKind::Final;
}

} // namespace uml_time
