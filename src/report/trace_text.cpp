// The story as a table. A time is written only where it changes, and a column only if something stands in it.
#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include <fmt/core.h>

#include "report/layout.hpp"
#include "report/story.hpp"
#include "report/text.hpp"
#include "report/time_unit.hpp"

namespace report {
namespace {

constexpr std::size_t column_count = 4;
using Cells = std::array<std::string, column_count>;

struct Row {
  std::string time;
  Cells cells;
  std::string line; // If not empty, it stands across the columns.
  Ink ink = Ink::Cyan;
};

std::vector<std::string> states(const model::Network& network, const evidence::Moment& moment) {
  std::vector<std::string> parts;
  for (const model::ActorId actor : network.outline.actors.ids()) {
    const std::string& name = network.outline.actors[actor].name;
    if (const std::string state = state_text(network, moment, actor); !state.empty()) {
      parts.push_back(state.find(", ") == std::string::npos ? fmt::format("{}.{}", name, state)
                                                            : fmt::format("{}.({})", name, state));
    } else if (!network.outline.actors[actor].vertices.empty()) {
      parts.push_back(name + " in no state");
    }
  }
  return parts;
}

// The variables that the run changed, and the clocks.
std::vector<std::string> last_values(const model::Network& network, const evidence::Trace& trace) {
  std::map<std::string_view, std::string_view> changed;
  for (const evidence::Moment& moment : std::span{trace.moments}.subspan(1)) {
    for (const evidence::Change& change : moment.changes) {
      changed[change.name] = change.value;
    }
  }
  std::vector<std::string> parts;
  for (const evidence::Change& variable : trace.moments.front().changes) {
    if (const auto found = changed.find(variable.name); found != changed.end()) {
      parts.push_back(fmt::format("{} = {}", variable.name, found->second));
    }
  }
  for (const evidence::Change& clock : trace.moments.back().clocks) {
    parts.push_back(clock.name + " = " + duration_text(network, clock.value));
  }
  return parts;
}

std::vector<Row> rows_of(const model::Network& network, const Story& story) {
  std::vector<Row> rows;
  std::string shown_time;
  for (std::size_t i = 0; i < story.scenes.size(); ++i) {
    const Scene& scene = story.scenes[i];
    if (story.loop_start == i) {
      rows.push_back({.line = "── the loop starts here ──", .ink = Ink::Yellow});
      shown_time.clear();
    }
    const std::size_t first = rows.size();
    for (const Deed& deed : scene.deeds) {
      Cells cells{"", deed.event, deed.transition, join(std::array{join(deed.effects), join(deed.sends)})};
      if (!deed.routine && cells != Cells{}) {
        cells[0] = one_line(network.outline.actors[deed.actor].name);
        rows.push_back({.cells = std::move(cells)});
      }
    }
    if (!scene.changes.empty()) {
      rows.push_back({.cells = {"", "", "", join(scene.changes)}});
    }
    if (!scene.mark.empty()) {
      rows.push_back({.line = "▶ " + scene.mark});
    } else if (rows.size() == first && i + 1 == story.scenes.size() && scene.time != shown_time &&
               scene.time != story.scenes.front().time) {
      rows.push_back({.line = "time passes", .ink = Ink::Faint});
    }
    if (rows.size() > first && scene.time != shown_time) {
      rows[first].time = shown_time = scene.time;
    }
  }
  return rows;
}

std::string table(const std::vector<Row>& rows, const Style& style) {
  // A cell beyond this pushes the rest of its own row aside, and no other.
  constexpr std::size_t widest_column = 40;
  const Row heading{"time", {"object", "event", "transition", "effects"}};
  std::size_t time_width = heading.time.size();
  std::array<std::size_t, column_count> widths{};
  for (const Row& row : rows) {
    time_width = std::max(time_width, row.time.size());
    for (std::size_t i = 0; i < column_count; ++i) {
      if (!row.cells[i].empty()) {
        widths[i] =
            std::max({widths[i], heading.cells[i].size(), std::min(display_width(row.cells[i]), widest_column)});
      }
    }
  }
  const auto lay_out = [&](const Row& row) {
    std::string line = fmt::format("  {:>{}}  {}", row.time, time_width, style.paint(row.ink, row.line));
    for (std::size_t i = 0; i < column_count; ++i) {
      line += widths[i] == 0 ? "" : fmt::format("{:{}}  ", row.cells[i], widths[i]);
    }
    return line.erase(line.find_last_not_of(' ') + 1);
  };
  std::string text = style.paint(Ink::Faint, lay_out(heading)) + "\n";
  for (const Row& row : rows) {
    text += lay_out(row) + "\n";
  }
  return text;
}

} // namespace

std::string trace_text(const model::Network& network, const evidence::Trace& trace, const Style& style) {
  const Story story = tell(network, trace);
  std::string text = wrapped("  from  ", states(network, trace.moments.front()));
  if (const std::vector<Row> rows = rows_of(network, story); !rows.empty()) {
    text += table(rows, style) + wrapped("  to    ", states(network, trace.moments.back()));
  }
  if (const std::vector<std::string> values = last_values(network, trace); !values.empty()) {
    text += wrapped("  with  ", values);
  }
  if (!story.ending.empty()) {
    text += fmt::format("  {}\n", style.paint(Ink::Red, story.ending));
  }
  for (const std::string& remark : trace.remarks) {
    text += fmt::format("    {}\n", one_line(remark));
  }
  return text;
}

} // namespace report
