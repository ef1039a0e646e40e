#include "backward/zone_space.hpp"

#include "backward/zeno.hpp"

namespace backward {

using Operation = Pool::Operation;

ZoneSpace::ZoneSpace(const Graph& graph, std::size_t formula_clocks, base::Budget& budget)
    : graph_{graph}, stepper_{graph.product()}, pool_{budget}, transfers_{graph.transfers()} {
  base::IdVector<HullId, Part> hulls;
  for (const dbm::Zone& hull : graph.hulls()) {
    budget.poll();
    std::vector<dbm::Source> map = dbm::assignment(hull.dimension(), 0, {});
    map.resize(map.size() + formula_clocks);
    dbm::Zone wider = hull.image(map);
    for (std::size_t i = hull.dimension(); i < map.size(); ++i) {
      wider.free(i);
    }
    hulls.push_back(pool_.intern(wider));
  }
  for (const NodeId node : topology().nodes()) {
    everything_.push_back(hulls[graph.node(node).hull]);
  }
  for (const TransferId id : transfers_.ids()) {
    for (std::size_t i = 0; i < formula_clocks; ++i) {
      transfers_[id].map.push_back({transfers_[id].source_dimension + i, 0});
    }
    transfers_[id].source_dimension += formula_clocks;
  }
}

Part ZoneSpace::before_step(const Edge& edge, Part after) {
  if (after == Part::Empty) {
    return after;
  }
  return pool_.cached({Operation::BeforeStep, after, number(edge.transfer), number(everything_[edge.source])},
                      [&] { return pool_.intern(transfer(edge).before(pool_[after], hull(edge.source))); });
}

Part ZoneSpace::before_delay(NodeId node, Part goal, Part hold) {
  if (goal == Part::Empty || goal == hold || graph_.node(node).urgent) {
    return goal;
  }
  return pool_.cached({Operation::BeforeDelay, goal, number(hold)}, [&] {
    dbm::Federation result = pool_[goal];
    if (pool_[hold].size() == 1) {
      result.down();
      result.intersect(pool_[hold]);
    } else {
      result.down_avoiding(pool_[subtract(everything_[node], hold)]);
      result.intersect(hull(node));
    }
    result.merge();
    return pool_.intern(result);
  });
}

Part ZoneSpace::unhurried(NodeId node) {
  if (graph_.node(node).urgent) {
    return Part::Empty;
  }
  // An upper bound on any clock bounds the delay, and in a closed matrix column 0 has them all.
  const dbm::Zone& zone = hull(node);
  for (std::size_t i = 1; i < zone.dimension(); ++i) {
    if (!zone.at(i, 0).is_infinite()) {
      return Part::Empty;
    }
  }
  return everything_[node];
}

States ZoneSpace::satisfying(const model::Expr& predicate, bool stuck) {
  const product::Predicate compiled{graph_.product(), predicate};
  const bool timed = model::depends_on_clocks(predicate);
  States result(everything_.size());
  for (const NodeId node : topology().nodes()) {
    pool_.budget().poll();
    if (is_transient(node)) {
      continue;
    }
    if (!timed) {
      result[node] = stepper_.value(compiled, graph_.state(node)) != 0 ? everything_[node] : Part::Empty;
      continue;
    }
    for (const product::Conjunction& conjunction : stepper_.valuations(compiled, graph_.state(node), stuck)) {
      Part part = everything_[node];
      for (const product::Constraint& constraint : conjunction) {
        part = constrain(node, part, constraint);
      }
      result[node] = unite(result[node], part);
    }
  }
  return result;
}

Part ZoneSpace::constrain(NodeId node, Part part, const product::Constraint& constraint) {
  if (part == Part::Empty) {
    return part;
  }
  const dbm::Constraint local = graph_.local(node, constraint);
  return pool_.cached(
      {Operation::Constrain, part, number(local.left), number(local.right), local.bound.to_lane<std::int64_t>()}, [&] {
        dbm::Federation result = pool_[part];
        result.constrain(local);
        return pool_.intern(result);
      });
}

Part ZoneSpace::before_setting(NodeId node, Part part, model::ClockId clock, product::Ticks value) {
  if (part == Part::Empty || part == everything_[node]) {
    return part;
  }
  const std::size_t index = graph_.index_of(node, clock);
  return pool_.cached({Operation::BeforeSetting, part, number(index), 0, value}, [&] {
    dbm::Federation result;
    for (dbm::Zone zone : pool_[part]) {
      zone.constrain({index, 0, {value, false}});
      zone.constrain({0, index, {-value, false}});
      zone.free(index);
      result.add(std::move(zone));
    }
    result.merge();
    return pool_.intern(result);
  });
}

bool ZoneSpace::is_plainly_non_zeno(const States& states) {
  return is_structurally_non_zeno(graph_, states, pool_.budget());
}

} // namespace backward
