#include "backward/graph.hpp"

#include <algorithm>
#include <cassert>

namespace backward {

std::size_t Graph::index_of(NodeId id, model::ClockId clock) const {
  const auto frame = clocks(id);
  const std::size_t network_clocks = product_.network().clocks.size();
  if (base::index(clock) >= network_clocks) {
    return frame.size() + base::index(clock) - network_clocks;
  }
  assert(is_live(id, clock));
  return static_cast<std::size_t>(std::ranges::lower_bound(frame, clock) - frame.begin());
}

dbm::Constraint Graph::local(NodeId id, const product::Constraint& constraint) const {
  return {index_of(id, constraint.left), index_of(id, constraint.right), {constraint.bound, constraint.strict}};
}

product::Constraint Graph::global(NodeId id, const dbm::Constraint& constraint) const {
  const auto frame = clocks(id);
  const auto clock = [&](std::size_t i) {
    return i < frame.size() ? frame[i] : base::advance(product_.network().clocks.next_id(), i - frame.size());
  };
  return {clock(constraint.left), clock(constraint.right), constraint.bound.constant(), constraint.bound.is_strict()};
}

bool Graph::is_live(NodeId id, model::ClockId clock) const {
  return std::ranges::binary_search(clocks(id), clock);
}

std::optional<dbm::Source> Graph::assignment(const Edge& edge, model::ClockId clock) const {
  if (!is_live(edge.target, clock)) {
    return std::nullopt;
  }
  const dbm::Source source = transfers_[edge.transfer].map[index_of(edge.target, clock)];
  const bool kept = clocks(edge.source)[source.clock] == clock && source.offset == 0;
  return kept ? std::nullopt : std::optional{source};
}

dbm::Federation Graph::valuations(NodeId id, const product::Disjunction& disjunction) const {
  dbm::Federation result;
  for (const product::Conjunction& conjunction : disjunction) {
    dbm::Zone zone = hull(id);
    for (const product::Constraint& constraint : conjunction) {
      zone.constrain(local(id, constraint));
    }
    result.add(std::move(zone));
  }
  return result;
}

dbm::Federation Graph::before(const Edge& edge, const dbm::Federation& after) const {
  return transfers_[edge.transfer].before(after, hull(edge.source));
}

dbm::Federation Transfer::before(const dbm::Federation& after, dbm::Zone within) const {
  within.constrain(guard);
  return after.preimage(map, within);
}

dbm::Zone Transfer::after(dbm::Zone before) const {
  before.constrain(guard);
  return before.image(map);
}

} // namespace backward
