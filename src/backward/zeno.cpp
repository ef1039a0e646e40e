#include "backward/zeno.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace backward {
namespace {

// The strongly connected component of each node. Paper: Pearce, A Space-Efficient Algorithm for Finding Strongly
// Connected Components, 2016.
base::IdVector<NodeId, std::size_t> components(const Topology& topology) {
  struct Visit {
    NodeId node;
    std::size_t order;
    std::span<const Edge> unseen;
  };
  base::IdVector<NodeId, std::size_t> rank(topology.size()); // A low link, then a component, counted from the top.
  std::vector<Visit> path;
  std::vector<NodeId> open;
  std::size_t order = 0;
  std::size_t component = std::numeric_limits<std::size_t>::max();
  const auto enter = [&](NodeId node) {
    rank[node] = ++order;
    path.push_back({node, order, topology.edges_from(node)});
    open.push_back(node);
  };
  for (const NodeId root : topology.nodes()) {
    if (rank[root] == 0) {
      enter(root);
    }
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.unseen.empty()) {
        if (rank[visit.node] == visit.order) {
          for (; rank[visit.node] != component; open.pop_back()) {
            rank[open.back()] = component;
          }
          --component;
        }
        path.pop_back();
      } else if (const NodeId target = visit.unseen.front().target; rank[target] == 0) {
        enter(target);
      } else {
        rank[visit.node] = std::min(rank[visit.node], rank[target]);
        visit.unseen = visit.unseen.subspan(1);
      }
    }
  }
  return rank;
}

class Proof {
public:
  Proof(const Graph& graph, const States& states) : graph_{graph}, rest_{graph.topology()} {
    rest_.remove_edges(
        [&](const Edge& e) { return states[e.source] == Part::Empty || states[e.target] == Part::Empty; });
  }

  bool run(base::Budget& budget) {
    for (std::size_t before = 0; before != rest_.edges().size();) {
      before = rest_.edges().size();
      const auto component = components(rest_);
      rest_.remove_edges([&](const Edge& edge) { return component[edge.source] != component[edge.target]; });
      for (const model::ClockId clock : awaited_clocks()) {
        budget.poll(static_cast<std::int64_t>(rest_.size() / 16));
        drop_waiting_edges(clock);
      }
    }
    return rest_.edges().empty();
  }

private:
  [[nodiscard]] std::set<model::ClockId> awaited_clocks() const {
    std::set<model::ClockId> clocks;
    for (const Edge& edge : rest_.edges()) {
      for (const dbm::Constraint& constraint : graph_.transfers()[edge.transfer].guard) {
        if (constraint.left == 0 && constraint.bound.constant() < 0) {
          clocks.insert(graph_.clocks(edge.source)[constraint.right]);
        }
      }
    }
    return clocks;
  }

  void drop_waiting_edges(model::ClockId clock) {
    std::int64_t highest_start = 0;
    bool copied = false;
    Topology unset = rest_;
    unset.remove_edges([&](const Edge& edge) {
      const auto source = graph_.assignment(edge, clock);
      if (source) {
        copied = copied || source->clock != 0;
        highest_start = std::max(highest_start, source->offset);
      }
      return source.has_value();
    });
    if (copied) {
      return;
    }
    const auto component = components(unset);
    rest_.remove_edges([&](const Edge& edge) {
      const auto waits = [&](const dbm::Constraint& constraint) {
        return constraint.left == 0 && graph_.clocks(edge.source)[constraint.right] == clock &&
               -constraint.bound.constant() > highest_start;
      };
      return std::ranges::any_of(graph_.transfers()[edge.transfer].guard, waits) &&
             (component[edge.source] != component[edge.target] || graph_.assignment(edge, clock));
    });
  }

  const Graph& graph_;
  Topology rest_; // The edges that a Zeno run might still take infinitely often.
};

} // namespace

bool is_structurally_non_zeno(const Graph& graph, const States& states, base::Budget& budget) {
  return Proof{graph, states}.run(budget);
}

} // namespace backward
