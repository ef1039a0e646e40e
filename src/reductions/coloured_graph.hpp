// An undirected graph with coloured vertices, and its automorphisms.
// Paper: McKay and Piperno, Practical graph isomorphism, II, 2014 (nauty).
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace reductions {

using Vertex = std::uint32_t;
using Colour = std::array<std::int64_t, 6>;
using Permutation = std::vector<std::uint32_t>;

struct ColouredGraph {
  std::vector<Colour> colours;
  std::vector<std::pair<Vertex, Vertex>> links; // None twice, and none from a vertex to itself.

  // Generators of the automorphisms that leave each of `fixed` in place, cut down to their action on `points` and
  // numbered as those are. No other vertex may have the colour of a point.
  [[nodiscard]] std::vector<Permutation> automorphisms(std::span<const Vertex> points,
                                                       std::span<const Vertex> fixed = {}) const;
};

} // namespace reductions
