// A convex over-approximation of the reachable valuations of each node: join what arrives until nothing grows.
// A node that keeps growing is widened, first in the bounds that move and at last to its whole invariant.
// Paper: Daws and Tripakis, Model Checking of Real-Time Reachability Properties Using Abstractions, TACAS 1998.
#pragma once

#include "backward/graph.hpp"
#include "backward/pool.hpp"

namespace backward {

class HullSearch {
public:
  // `invariants` are single zones of the pool. Of `nodes` it reads only which are urgent.
  HullSearch(Pool& pool, const base::IdVector<NodeId, Node>& nodes, const States& invariants,
             const base::IdVector<TransferId, Transfer>& transfers)
      : pool_{pool}, nodes_{nodes}, invariants_{invariants}, transfers_{transfers} {}

  [[nodiscard]] States run(const Topology& topology, std::span<const NodeId> initial_nodes);

  // Where the edge, and then any delay, leads from `hull`.
  [[nodiscard]] Part successors(const Edge& edge, Part hull);

private:
  Part settled(NodeId node, Part arrivals);
  Part joined(NodeId node, Part a, Part b);
  Part widened(NodeId node, Part before, Part now);

  Pool& pool_;
  const base::IdVector<NodeId, Node>& nodes_;
  const States& invariants_;
  const base::IdVector<TransferId, Transfer>& transfers_;
};

} // namespace backward
