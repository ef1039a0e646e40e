// Places a process on a page so that no two texts overlap.
// Idea: locations stand in columns by their distance from the initial one. Each edge has a shelf of its own to the
// right of its source, and its labels stand on that shelf.
#pragma once

#include <vector>

#include "model/network.hpp"

namespace formats::writing {

constexpr int line_height = 17;

struct Spot {
  int x = 0;
  int y = 0;
};

// In characters and lines.
struct TextSize {
  int width = 0;
  int lines = 0;
};

struct Layout {
  struct Shelf {
    Spot text; // Its top left corner.
    std::vector<Spot> nails;
  };
  base::IdVector<model::LocationId, Spot> locations;
  base::IdVector<model::LocationId, Spot> captions;
  base::IdVector<model::EdgeId, Shelf> edges;
};

// The sizes are those of each location's and each edge's text.
[[nodiscard]] Layout lay_out(const model::Process& process, const std::vector<TextSize>& location_texts,
                             const std::vector<TextSize>& edge_texts);

} // namespace formats::writing
