#include "formats/export/layout.hpp"

#include <algorithm>

namespace formats::writing {
namespace {

using model::EdgeId;
using model::LocationId;

constexpr int character_width = 8;
constexpr int gap = 3 * line_height;

using Outgoing = base::IdVector<LocationId, std::vector<EdgeId>>;

std::vector<std::vector<LocationId>> columns_of(const model::Process& process, const Outgoing& outgoing) {
  base::IdVector<LocationId, bool> is_placed(process.locations.size());
  std::vector<std::vector<LocationId>> columns(1);
  const auto place = [&](LocationId location) {
    if (!is_placed[location]) {
      is_placed[location] = true;
      columns.back().push_back(location);
    }
  };
  place(static_cast<LocationId>(std::ranges::find(process.locations, true, &model::Location::initial) -
                                process.locations.begin()));
  while (!columns.back().empty()) {
    columns.emplace_back();
    for (const LocationId source : columns[columns.size() - 2]) {
      std::ranges::for_each(outgoing[source], place, [&](EdgeId edge) { return process.edges[edge].target; });
    }
  }
  std::ranges::for_each(process.locations.ids(), place);
  return columns;
}

} // namespace

Layout lay_out(const model::Process& process, const std::vector<TextSize>& location_texts,
               const std::vector<TextSize>& edge_texts) {
  Outgoing outgoing(process.locations.size());
  for (const EdgeId edge : process.edges.ids()) {
    outgoing[process.edges[edge].source].push_back(edge);
  }
  Layout layout;
  layout.locations.resize(process.locations.size(), {.x = -1});
  layout.captions.resize(process.locations.size());
  layout.edges.resize(process.edges.size());
  int x = 0;
  for (const std::vector<LocationId>& column : columns_of(process, outgoing)) {
    int width = 0;
    for (const LocationId location : column) {
      layout.locations[location].x = x;
      width = std::max(width, location_texts[base::index(location)].width);
      for (const EdgeId edge : outgoing[location]) {
        width = std::max(width, edge_texts[base::index(edge)].width);
      }
    }
    const int left = x + gap;
    const int right = left + width * character_width + line_height;
    int y = 0;
    for (const LocationId location : column) {
      layout.captions[location] = {x - line_height, y};
      y += (location_texts[base::index(location)].lines + 1) * line_height;
      layout.locations[location].y = y;
      for (const EdgeId edge : outgoing[location]) {
        Layout::Shelf& shelf = layout.edges[edge];
        shelf.text = {left + character_width, y};
        y += edge_texts[base::index(edge)].lines * line_height + character_width;
        shelf.nails = {{left, y}, {right, y}};
        // An edge to a location that is already placed turns back below its shelf.
        if (layout.locations[process.edges[edge].target].x >= 0) {
          y += character_width;
          shelf.nails.insert(shelf.nails.end(), {{right, y}, {left, y}});
        }
        y += character_width;
      }
      y += gap;
    }
    x = right + 2 * gap;
  }
  return layout;
}

} // namespace formats::writing
