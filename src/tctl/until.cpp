#include "tctl/until.hpp"

#include <utility>

namespace tctl {

Until::Until(backward::Space& space, const States& hold, base::Budget& budget, std::uint64_t& visits, Listener listener)
    : space_{space}, topology_{space.topology()}, everything_{space.everything()}, hold_{hold}, budget_{budget},
      visits_{visits}, listener_{std::move(listener)}, found_(hold.size()), passed_on_(hold.size()), full_{hold.size()},
      partial_{hold.size()} {}

void Until::add(NodeId node, Part ready, const Edge* edge, Part after) {
  if (ready == Part::Empty) {
    return;
  }
  const Part states = space_.before_delay(node, ready, hold_[node]);
  const Part before = std::exchange(found_[node], space_.unite(found_[node], states));
  if (found_[node] == before) {
    return;
  }
  (is_full(node) && !listener_ ? full_ : partial_).push(node);
  stopped_ = stopped_ || (listener_ && listener_({node, states, edge, after}));
}

void Until::follow(const Edge& edge, Part after) {
  const NodeId node = edge.source;
  if (is_full(node)) {
    return;
  }
  const Part ready = space_.before_step(edge, after);
  add(node, hold_[node] == everything_[node] ? ready : space_.intersect(ready, hold_[node]), &edge, after);
}

// Each loop starts from what the last one found. Side by side, n loops that each restart a clock would first find
// one zone for every subset of the clocks.
void Until::exhaust_loops(NodeId node) {
  for (Part done = passed_on_[node]; done != found_[node] && !is_full(node) && !stopped_;) {
    budget_.poll();
    const Part old = std::exchange(done, found_[node]);
    for (const Edge& edge : topology_.edges_into(node)) {
      if (edge.source == node) {
        follow(edge, space_.growth(old, found_[node]));
      }
    }
  }
}

bool Until::run(const States& goal) {
  for (const NodeId node : topology_.nodes()) {
    add(node, goal[node], nullptr, goal[node]);
  }
  while (!stopped_ && !(full_.is_empty() && partial_.is_empty())) {
    const NodeId node = (full_.is_empty() ? partial_ : full_).pop();
    if (found_[node] == passed_on_[node]) {
      continue;
    }
    budget_.report("steps of fixpoints", ++visits_);
    budget_.poll();
    exhaust_loops(node);
    const Part gained = space_.growth(std::exchange(passed_on_[node], found_[node]), found_[node]);
    for (const Edge& edge : topology_.edges_into(node)) {
      if (edge.source != node) {
        follow(edge, gained);
      }
    }
  }
  return stopped_;
}

} // namespace tctl
