#include "backward/hulls.hpp"

namespace backward {
namespace {

using Operation = Pool::Operation;

// Counted in expansions of one node.
constexpr std::uint8_t widen_after = 4;
constexpr std::uint8_t give_up_after = 12;

} // namespace

Part HullSearch::settled(NodeId node, Part arrivals) {
  const bool urgent = nodes_[node].urgent;
  if (arrivals == Part::Empty || invariants_[node] == Part::Empty) {
    return Part::Empty;
  }
  return pool_.cached({Operation::AfterDelay, arrivals, number(invariants_[node]), number(urgent)}, [&] {
    const dbm::Zone& invariant = pool_[invariants_[node]].front();
    dbm::Zone zone = pool_[arrivals].front();
    if (zone.intersect(invariant) && !urgent) {
      zone.up();
      zone.intersect(invariant);
    }
    return pool_.intern(zone);
  });
}

Part HullSearch::successors(const Edge& edge, Part hull) {
  if (hull == Part::Empty) {
    return hull;
  }
  return settled(edge.target, pool_.cached({Operation::AfterStep, hull, number(edge.transfer)}, [&] {
    return pool_.intern(transfers_[edge.transfer].after(pool_[hull].front()));
  }));
}

Part HullSearch::joined(NodeId node, Part a, Part b) {
  if (a == Part::Empty || b == Part::Empty || a == b) {
    return a == Part::Empty ? b : a;
  }
  const Part both = pool_.cached({Operation::Join, a, number(b)}, [&] {
    dbm::Zone zone = pool_[a].front();
    zone.join(pool_[b].front());
    return pool_.intern(zone);
  });
  return both == a || both == b ? both : settled(node, both);
}

// A bound that moved is dropped, except that the order of two clocks is kept.
Part HullSearch::widened(NodeId node, Part before, Part now) {
  return settled(node, pool_.cached({Operation::Widen, now, number(before)}, [&] {
    const dbm::Zone& smaller = pool_[before].front();
    const dbm::Zone& larger = pool_[now].front();
    dbm::Zone zone = dbm::Zone::universe(larger.dimension());
    for (std::size_t i = 0; i < zone.dimension(); ++i) {
      for (std::size_t j = 0; j < zone.dimension(); ++j) {
        if (larger.at(i, j) == smaller.at(i, j)) {
          zone.constrain({i, j, larger.at(i, j)});
        } else if (larger.at(i, j) <= dbm::Bound::zero()) {
          zone.constrain({i, j, dbm::Bound::zero()});
        }
      }
    }
    return pool_.intern(zone);
  }));
}

States HullSearch::run(const Topology& topology, std::span<const NodeId> initial_nodes) {
  States hulls(topology.size());
  States expanded(topology.size());
  base::IdVector<NodeId, std::uint8_t> expansions(topology.size());
  Worklist work{topology.size()};
  for (const NodeId node : initial_nodes) {
    hulls[node] = settled(node, pool_.intern(dbm::Zone::origin(pool_[invariants_[node]].front().dimension())));
    work.push(node);
  }
  while (!work.is_empty()) {
    pool_.budget().poll();
    const NodeId node = work.pop();
    if (++expansions[node] > give_up_after) {
      hulls[node] = invariants_[node];
    } else if (expansions[node] > widen_after) {
      hulls[node] = widened(node, expanded[node], hulls[node]);
    }
    expanded[node] = hulls[node];
    for (const Edge& edge : topology.edges_from(node)) {
      const Part hull = joined(edge.target, hulls[edge.target], successors(edge, expanded[node]));
      if (hull != hulls[edge.target]) {
        hulls[edge.target] = hull;
        work.push(edge.target);
      }
    }
  }
  return hulls;
}

} // namespace backward
