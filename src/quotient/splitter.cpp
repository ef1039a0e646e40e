#include "quotient/splitter.hpp"

#include <deque>
#include <map>
#include <memory>

#include "quotient/locator.hpp"

namespace quotient {
namespace {

using backward::Edge;
using backward::NodeId;
using dbm::Federation;

class Splitter {
public:
  Splitter(const backward::Graph& graph, const std::function<Appearance(NodeId)>& look)
      : graph_{graph}, look_{look}, places_(graph.topology().size()) {}

  std::vector<StableBlock> run(base::Budget& budget) {
    for (const NodeId node : graph_.initial_nodes()) {
      reach(node, Point{graph_.clocks(node).size()}, {});
    }
    for (; !queue_.empty(); queue_.pop_front()) {
      budget.poll(20);
      budget.report("classes found", reached_.size());
      stabilise(queue_.front());
    }
    std::vector<StableBlock> result;
    result.reserve(reached_.size());
    for (Reached& block : reached_) {
      block.result.valuations = std::move(sets_[block.id]);
      result.push_back(std::move(block.result));
    }
    return result;
  }

private:
  // Edges that only their clocks tell apart: any of them can match another.
  struct Bundle {
    lts::Label action;
    NodeId target;
    std::vector<const backward::Transfer*> transfers;
  };

  struct Place {
    std::vector<Bundle> bundles;
    std::vector<Federation> predicates;
    Locator locator;
  };

  struct Reached {
    BlockId id;
    Point witness;
    StableBlock result;
    std::vector<lts::State> dependants; // Blocks that were last found to lead here.
    bool is_queued = false;
  };

  Place& place(NodeId node) {
    if (!places_[node]) {
      Appearance appearance = look_(node);
      std::map<std::pair<lts::Label, NodeId>, std::vector<const backward::Transfer*>> bundles;
      std::size_t i = 0;
      for (const Edge& edge : graph_.topology().edges_from(node)) {
        bundles[{appearance.actions[i++], edge.target}].push_back(&graph_.transfers()[edge.transfer]);
      }
      places_[node] = std::make_unique<Place>(Place{.predicates = std::move(appearance.predicates)});
      for (auto& [key, transfers] : bundles) {
        places_[node]->bundles.push_back({key.first, key.second, std::move(transfers)});
      }
      add_block(node, graph_.hull(node));
    }
    return *places_[node];
  }

  void add_block(NodeId node, Federation set) {
    numbers_.add(lts::no_state);
    places_[node]->locator.add(sets_.add(std::move(set)), sets_);
  }

  void enqueue(lts::State block) {
    if (!std::exchange(reached_[block].is_queued, true)) {
      queue_.push_back(block);
    }
  }

  [[nodiscard]] const Federation& set_of(lts::State block) const { return sets_[reached_[block].id]; }

  // The block of a reachable point. It is most often among the `likely` targets.
  lts::State reach(NodeId node, Point point, std::span<const lts::Arc> likely) {
    for (const lts::Arc arc : likely) {
      if (reached_[arc.target].result.node == node && point.lies_in(set_of(arc.target))) {
        return arc.target;
      }
    }
    const BlockId id = place(node).locator.find(point, sets_);
    if (numbers_[id] == lts::no_state) {
      numbers_[id] = static_cast<lts::State>(reached_.size());
      reached_.push_back({id, std::move(point), {.node = node}});
      enqueue(numbers_[id]);
    }
    return numbers_[id];
  }

  // Keeps what the bundle takes to the same blocks as the witness, and notes those in `arcs`.
  void follow(const Bundle& bundle, const Reached& block, Federation& kept, std::vector<lts::Arc>& arcs) {
    const dbm::Zone& hull = graph_.hull(bundle.target);
    std::vector<lts::State> targets;
    for (const backward::Transfer* transfer : bundle.transfers) {
      if (std::ranges::all_of(transfer->guard, [&](const auto& test) { return block.witness.satisfies(test); })) {
        if (Point next = block.witness.image(transfer->map); next.lies_in(hull)) {
          targets.push_back(reach(bundle.target, std::move(next), block.result.arcs));
        }
      }
    }
    lts::make_set(targets);
    const auto before = [&](const Federation& after, std::span<const backward::Transfer* const> transfers) {
      Federation result;
      for (const backward::Transfer* transfer : transfers) {
        for (const dbm::Zone& zone : kept) {
          result.add(transfer->before(after, zone));
        }
      }
      return result;
    };
    for (const lts::State target : targets) {
      arcs.push_back({bundle.action, target});
      if (Federation able = before(set_of(target), bundle.transfers); !able.includes(kept)) {
        kept = std::move(able);
      }
    }
    if (targets.empty() || bundle.transfers.size() > 1) {
      Federation elsewhere = hull;
      for (const lts::State target : targets) {
        elsewhere.subtract(set_of(target));
      }
      kept.subtract(before(elsewhere, bundle.transfers));
    }
  }

  // Keeps what waiting takes out of the block into the same next block as the witness, or into none.
  void wait(const Reached& block, Federation& kept, std::vector<lts::Arc>& arcs) {
    const NodeId node = block.result.node;
    Federation outside = kept;
    outside.up();
    outside.intersect(graph_.hull(node));
    if (!outside.subtract(sets_[block.id])) {
      return;
    }
    if (Point next = block.witness; next.leave(sets_[block.id]) && next.lies_in(graph_.hull(node))) {
      arcs.push_back({waiting, reach(node, std::move(next), block.result.arcs)});
      Federation straight = set_of(arcs.back().target);
      outside.subtract(straight);
      straight.down_avoiding(outside);
      if (!straight.includes(kept)) {
        kept.intersect(straight);
      }
    } else {
      outside.down();
      kept.subtract(outside);
    }
  }

  void stabilise(lts::State number) {
    Reached& block = reached_[number];
    const NodeId node = block.result.node;
    block.is_queued = false;
    Federation kept = sets_[block.id];
    block.result.predicates.clear();
    for (const Federation& holds : place(node).predicates) {
      block.result.predicates.push_back(block.witness.lies_in(holds));
      block.result.predicates.back() ? kept.intersect(holds) : kept.subtract(holds);
    }
    std::vector<lts::Arc> arcs;
    for (const Bundle& bundle : place(node).bundles) {
      follow(bundle, block, kept, arcs);
    }
    if (!graph_.node(node).urgent) {
      wait(block, kept, arcs);
    }
    block.result.arcs = std::move(arcs);

    if (kept.includes(sets_[block.id])) {
      for (const lts::Arc arc : block.result.arcs) {
        reached_[arc.target].dependants.push_back(number);
      }
      return;
    }
    kept.merge();
    Federation rest = std::exchange(sets_[block.id], kept);
    rest.subtract(kept);
    rest.merge();
    add_block(node, std::move(rest));
    enqueue(number);
    for (const lts::State dependant : std::exchange(block.dependants, {})) {
      enqueue(dependant);
    }
  }

  const backward::Graph& graph_;
  const std::function<Appearance(NodeId)>& look_;
  base::IdVector<NodeId, std::unique_ptr<Place>> places_;
  BlockSets sets_;
  base::IdVector<BlockId, lts::State> numbers_; // In reached_; no_state without a witness.
  std::deque<Reached> reached_;
  std::deque<lts::State> queue_;
};

} // namespace

std::vector<StableBlock> split_until_stable(const backward::Graph& graph, const std::function<Appearance(NodeId)>& look,
                                            base::Budget& budget) {
  return Splitter{graph, look}.run(budget);
}

} // namespace quotient
