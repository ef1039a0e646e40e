#include "uml_time/translation/interleaving.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/core.h>

namespace uml_time::translation {

Flow Interleaver::any_order(const std::vector<Flow>& flows) {
  std::vector<Task> tasks;
  for (const Flow& flow : flows) {
    if (!flow.does_nothing()) {
      tasks.push_back({flow});
    }
  }
  return any_order(tasks, [](std::size_t, std::size_t) { return false; });
}

Flow Interleaver::any_order(const std::vector<Task>& tasks, const Exclusion& exclusive) {
  if (tasks.size() == 1) {
    return every_order(tasks);
  }
  std::vector<Footprint> footprints;
  footprints.reserve(tasks.size());
  for (const Task& task : tasks) {
    footprints.emplace_back(builder_, task.flow);
  }
  std::vector<std::size_t> leader(tasks.size());
  std::iota(leader.begin(), leader.end(), 0);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (leader[i] != leader[j] && !exclusive(i, j) && !commute(footprints[i], footprints[j])) {
        const std::size_t absorbed = leader[i];
        std::ranges::replace(leader, absorbed, leader[j]);
      }
    }
  }
  std::map<std::size_t, std::pair<std::vector<Task>, Risks>> groups;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    groups[leader[i]].first.push_back(tasks[i]);
    groups[leader[i]].second |= footprints[i].risks;
  }
  std::vector<Flow> flows;
  std::vector<Risks> risks;
  for (auto& [first, group] : groups) {
    flows.push_back(every_order(std::move(group.first)));
    risks.push_back(group.second);
  }
  return one_order(std::move(flows), risks);
}

// Queries and other objects see all that came before a suspension, so it commutes with nothing.
bool Interleaver::commute(const Footprint& a, const Footprint& b) const {
  const auto disturbs = [&](const model::Accesses& writer, const model::Accesses& other) {
    const auto matters = [&](model::VariableId slot) {
      return builder_.network().variables[slot].storage == model::Storage::State &&
             (other.reads.contains(slot) || other.writes.contains(slot));
    };
    const auto clock_matters = [&](model::ClockId clock) {
      return other.clocks_read.contains(clock) || other.clocks_written.contains(clock);
    };
    return std::ranges::any_of(writer.writes, matters) || std::ranges::any_of(writer.clocks_written, clock_matters);
  };
  return !a.suspends && !b.suspends && !disturbs(a.accesses, b.accesses) && !disturbs(b.accesses, a.accesses);
}

Flow Interleaver::every_order(std::vector<Task> group) {
  if (group.size() == 1) {
    return branch(group[0].pending.value_or(constant(1)), group[0].flow);
  }
  if (group.size() == 2 && !group[0].pending && group[0].flow.is_plain() && group[1].flow.is_plain()) {
    const Flow first = shared(builder_, name_ + ".region", group[0].flow);
    const Flow second = shared(builder_, name_ + ".region", group[1].flow);
    return one_of({{.flow = in_turn({first, second})}, {.flow = in_turn({second, first})}});
  }
  Flow& loop = loops_.emplace_back();
  std::vector<Expr> prepare;
  std::vector<Option> options;
  std::vector<Expr> done;
  for (Task& task : group) {
    if (!task.pending) {
      task.pending = builder_.flag(fmt::format("{}.todo{}_{}", name_, loops_.size(), options.size()));
      prepare.push_back(set(*task.pending, 1));
      task.flow = in_turn({set(*task.pending, 0), task.flow});
    }
    options.push_back({*task.pending, in_turn({task.flow, label(loop)})});
    done.push_back(negation(*task.pending));
  }
  options.push_back({all_of(done)});
  loop = one_of(std::move(options));
  return in_turn({sequence(prepare), label(loop)});
}

// The first fault ends the run, so one order could hide an overflow behind a range error, or the reverse.
// A group that might be hidden is therefore also tried first, for its faults alone.
Flow Interleaver::one_order(std::vector<Flow> groups, const std::vector<Risks>& risks) {
  std::vector<Option> options;
  Risks before;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if ((before.overflow && risks[i].range) || (before.range && risks[i].overflow)) {
      groups[i] = shared(builder_, name_ + ".region", groups[i]);
      options.push_back({.flow = in_turn({groups[i], provided(constant(0))})});
    }
    before |= risks[i];
  }
  options.push_back({.flow = in_turn(groups)});
  return one_of(std::move(options));
}

} // namespace uml_time::translation
