#include "uml_time/translation/history.hpp"

#include <fmt/core.h>

namespace uml_time::translation {

Histories::Histories(Builder& builder, const Chart& chart, const std::string& object)
    : builder_{builder}, chart_{chart}, watchers_(chart.machine().regions.size()) {
  for (const VertexId history : chart.machine().vertices.ids()) {
    const VertexKind kind = chart[history].kind;
    if ((kind != VertexKind::ShallowHistory && kind != VertexKind::DeepHistory) || chart.incoming(history).empty()) {
      continue;
    }
    Mirror& mirror = mirrors_[history];
    mirror.is_deep = kind == VertexKind::DeepHistory;
    std::vector<RegionId> watched{chart[history].region};
    if (mirror.is_deep) {
      for (const VertexId state : chart.states_within(watched)) {
        watched.insert(watched.end(), chart[state].regions.begin(), chart[state].regions.end());
      }
    }
    for (const RegionId region : watched) {
      watchers_[region].push_back(history);
      if (const LaneId lane = chart.lane(region); !mirror.lanes.contains(lane)) {
        const std::string name = fmt::format("{}.history{}_lane{}", object, base::index(history), base::index(lane));
        mirror.lanes.emplace(lane, builder.variable(name, 0, chart.lanes()[lane].states));
      }
    }
  }
}

const Expr& Histories::memory(VertexId history, RegionId region) const {
  return mirrors_.at(history).lanes.at(chart_.lane(region));
}

Expr Histories::on_entry(VertexId state) {
  const LaneId lane = chart_.lane(state);
  std::vector<Expr> steps;
  for (const VertexId history : watchers_[chart_[state].region]) {
    Mirror& mirror = mirrors_.at(history);
    steps.push_back(set(mirror.lanes.at(lane), chart_[state].kind == VertexKind::Final ? 0 : chart_.code(state)));
    const std::vector<LaneId>& below = chart_.lanes()[lane].children;
    for (std::size_t unused = chart_[state].regions.size(); mirror.is_deep && unused < below.size(); ++unused) {
      steps.push_back(erase(mirror, below[unused]));
    }
  }
  return sequence(steps);
}

Expr Histories::erase(Mirror& mirror, LaneId lane) {
  if (!mirror.lanes.contains(lane)) {
    return skip();
  }
  if (!mirror.erasers.contains(lane)) {
    std::vector<Expr> steps{set(mirror.lanes.at(lane), 0)};
    for (const LaneId child : chart_.lanes()[lane].children) {
      steps.push_back(erase(mirror, child));
    }
    mirror.erasers.emplace(lane, builder_.shared_statement("forget", sequence(steps)));
  }
  return mirror.erasers.at(lane);
}

} // namespace uml_time::translation
