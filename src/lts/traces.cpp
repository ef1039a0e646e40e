#include "lts/traces.hpp"

#include <boost/container_hash/hash.hpp>

namespace lts {
namespace {

// The deterministic system, built on demand.
class Subsets {
public:
  Subsets(const Graph& graph, bool weakly, base::Budget& budget)
      : graph_{graph}, weakly_{weakly}, budget_{budget}, included_(graph.states()) {}

  [[nodiscard]] State size() const { return static_cast<State>(sets_.size()); }
  [[nodiscard]] std::size_t work() const { return work_; }

  State add(std::vector<State> states) {
    if (weakly_) {
      close(states);
    }
    make_set(states);
    work_ += states.size();
    budget_.poll(1 + static_cast<std::int64_t>(states.size() / 16));
    const auto [entry, is_new] = numbers_.try_emplace(std::move(states), size());
    if (is_new) {
      sets_.push_back(&entry->first);
    }
    return entry->second;
  }

  // Sorted, and one for each label.
  std::vector<Arc> arcs(State subset) {
    std::vector<Arc> all;
    for (const State state : *sets_[subset]) {
      const auto own = graph_.arcs(state).subspan(weakly_ ? graph_.arcs(state, tau).size() : 0);
      all.insert(all.end(), own.begin(), own.end());
    }
    work_ += all.size();
    make_set(all);
    std::vector<Arc> result;
    for (auto arc = all.begin(); arc != all.end();) {
      const Label label = arc->label;
      std::vector<State> targets;
      for (; arc != all.end() && arc->label == label; ++arc) {
        targets.push_back(arc->target);
      }
      result.push_back({label, add(std::move(targets))});
    }
    return result;
  }

private:
  void close(std::vector<State>& states) {
    for (const State state : states) {
      included_[state] = true;
    }
    for (std::size_t next = 0; next < states.size(); ++next) {
      for (const Arc arc : graph_.arcs(states[next], tau)) {
        if (!included_[arc.target]) {
          included_[arc.target] = true;
          states.push_back(arc.target);
        }
      }
    }
    for (const State state : states) {
      included_[state] = false;
    }
  }

  const Graph& graph_;
  bool weakly_;
  base::Budget& budget_;
  std::vector<bool> included_;
  std::unordered_map<std::vector<State>, State, boost::hash<std::vector<State>>> numbers_;
  std::vector<const std::vector<State>*> sets_;
  std::size_t work_ = 0;
};

} // namespace

Graph determinise(const Graph& graph, State initial, bool weakly, base::Budget& budget) {
  Subsets subsets{graph, weakly, budget};
  Graph result;
  for (State subset = subsets.add({initial}); subset < subsets.size(); ++subset) {
    std::vector<Arc> arcs = subsets.arcs(subset);
    result.add_state(arcs);
  }
  return result;
}

// Pairs are taken to be equal once they are queued. Whatever tells apart a pair that this skips also tells apart
// a queued pair that is no deeper, so the trace is still a shortest one.
std::optional<TraceDifference> shortest_difference(const Graph& graph, std::vector<State> first,
                                                   std::vector<State> second, bool weakly, base::Budget& budget,
                                                   std::size_t effort) {
  struct Pair {
    State first;
    State second;
    std::size_t parent;
    Label label;
  };
  Subsets subsets{graph, weakly, budget};
  std::vector<Pair> pairs;
  std::vector<State> leaders;
  const auto leader = [&](State subset) {
    while (leaders.size() < subsets.size()) {
      leaders.push_back(static_cast<State>(leaders.size()));
    }
    while (leaders[subset] != subset) {
      subset = leaders[subset] = leaders[leaders[subset]];
    }
    return subset;
  };
  const auto assume_equal = [&](const Pair& pair) {
    if (const State a = leader(pair.first), b = leader(pair.second); a != b) {
      leaders[std::max(a, b)] = std::min(a, b);
      pairs.push_back(pair);
    }
  };
  assume_equal({subsets.add(std::move(first)), subsets.add(std::move(second)), 0, tau});
  for (std::size_t next = 0; next < pairs.size() && subsets.work() < effort; ++next) {
    const std::vector<Arc> ours = subsets.arcs(pairs[next].first);
    const std::vector<Arc> theirs = subsets.arcs(pairs[next].second);
    const auto [our, their] = std::ranges::mismatch(ours, theirs, {}, &Arc::label, &Arc::label);
    if (our != ours.end() || their != theirs.end()) {
      const bool in_first = their == theirs.end() || (our != ours.end() && our->label < their->label);
      std::vector<Label> trace{in_first ? our->label : their->label};
      for (std::size_t pair = next; pair != 0; pair = pairs[pair].parent) {
        trace.push_back(pairs[pair].label);
      }
      std::ranges::reverse(trace);
      return TraceDifference{std::move(trace), in_first};
    }
    for (std::size_t i = 0; i < ours.size(); ++i) {
      assume_equal({ours[i].target, theirs[i].target, next, ours[i].label});
    }
  }
  return std::nullopt;
}

} // namespace lts
