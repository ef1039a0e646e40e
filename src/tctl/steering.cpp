#include "tctl/steering.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace tctl {
namespace {

using backward::Walk;

// How many a cheap way of steering may close before the next way takes over.
constexpr std::size_t zeno_loops_per_clock = 4;

class Lasso {
public:
  Lasso(Fixpoints& sets, Walk& walk, const States& hold, const States& kept)
      : sets_{sets}, space_{sets.space()}, walk_{walk}, hold_{hold}, kept_{kept} {
    walk.steer(kept[walk.node()]);
  }

  // Prefers a node that it has been to, which may close a loop.
  void step_anywhere() {
    visited_.insert(walk_.node());
    if (!step([&](const Edge& edge) { return visited_.contains(edge.target); })) {
      backward::expect_run(step([](const Edge&) { return true; }));
    }
  }

  // Gives a turn to the next clock that keeps time from passing: goes on to a step that assigns it or lifts its bound.
  void release_a_clock() {
    const backward::Graph& graph = walk_.graph();
    const auto is_bounded = [&](NodeId node) {
      return graph.is_live(node, turn_) && !graph.hull(node).at(graph.index_of(node, turn_), 0).is_infinite();
    };
    const auto releases = [&](const Edge& edge) {
      return is_bounded(edge.source) && (!is_bounded(edge.target) || graph.assignment(edge, turn_));
    };
    const std::size_t clocks = graph.product().network().clocks.size();
    for (std::size_t tries = 1; tries < clocks; ++tries) {
      turn_ = static_cast<model::ClockId>(base::index(turn_) % (clocks - 1) + 1);
      if (is_bounded(walk_.node())) {
        States goal(hold_.size());
        for (const Edge& edge : graph.topology().edges() | std::views::filter(releases)) {
          goal[edge.source] = space_.unite(goal[edge.source], ready_for(edge));
        }
        if (approach(sets_, walk_, hold_, goal) && step(releases)) {
          return;
        }
      }
    }
    step_anywhere();
  }

  // A run meets finitely many regions, so some of its stretches form a loop.
  void let_time_pass() {
    walk_.rewind(sets_.timer());
    backward::expect_run(approach(sets_, walk_, hold_, sets_.timer_from(kept_, stretch_)));
    stretch_ = sets_.longer(stretch_);
  }

private:
  Part ready_for(const Edge& edge) {
    return space_.intersect(space_.before_step(edge, kept_[edge.target]), hold_[edge.source]);
  }

  template <class Test>
  bool step(Test is_wanted) {
    const NodeId node = walk_.node();
    const auto edges = space_.topology().edges_from(node);
    const auto edge = std::ranges::find_if(edges, [&](const Edge& each) {
      return is_wanted(each) && walk_.meets(space_.before_delay(node, ready_for(each), hold_[node]));
    });
    if (edge != edges.end()) {
      walk_.wait(ready_for(*edge), hold_[node]);
      walk_.take(*edge, kept_[edge->target]);
    }
    return edge != edges.end();
  }

  Fixpoints& sets_;
  backward::Space& space_;
  Walk& walk_;
  const States& hold_;
  const States& kept_;
  std::set<NodeId> visited_;
  model::ClockId turn_{};
  product::Ticks stretch_ = 1;
};

// `searched` is `hold` with the goal. The last delay stays in `hold` or `beyond`.
bool go_to(Fixpoints& sets, Walk& walk, const States& searched, const States& hold, const States& goal,
           const States& beyond) {
  backward::Space& space = sets.space();
  std::unordered_map<NodeId, std::vector<Discovery>> log;
  const bool found = sets.trace_until(searched, goal, [&](const Discovery& discovery) {
    log[discovery.node].push_back(discovery);
    return discovery.node == walk.node() && walk.meets(discovery.states);
  });
  if (!found) {
    return false;
  }
  while (true) {
    const NodeId node = walk.node();
    const std::vector<Discovery>& here = log[node];
    const auto first = std::ranges::find_if(here, [&](const Discovery& each) { return walk.meets(each.states); });
    backward::expect_run(first != here.end());
    if (first->edge == nullptr) {
      walk.wait(first->after, space.unite(hold[node], beyond[node]));
      return true;
    }
    walk.wait(space.intersect(space.before_step(*first->edge, first->after), hold[node]), hold[node]);
    walk.take(*first->edge, first->after);
  }
}

} // namespace

bool approach(Fixpoints& sets, Walk& walk, const States& hold, const States& goal) {
  return go_to(sets, walk, hold, hold, goal, hold);
}

bool cross(Fixpoints& sets, Walk& walk, const States& hold, const States& goal, const States& beyond) {
  return go_to(sets, walk, sets.unite(hold, goal), hold, goal, beyond);
}

void close_any_loop(Fixpoints& sets, Walk& walk, const States& hold, const States& kept) {
  for (Lasso lasso{sets, walk, hold, kept}; !walk.close_loop(std::nullopt);) {
    lasso.step_anywhere();
  }
}

// Most loops let time pass, so the cheap ways come first. Only the last one always succeeds.
void close_divergent_loop(Fixpoints& sets, Walk& walk, const States& hold, const States& kept) {
  Lasso lasso{sets, walk, hold, kept};
  const Walk start = walk;
  const std::size_t most_zeno_loops = zeno_loops_per_clock * walk.graph().product().network().clocks.size();
  for (const auto advance : {&Lasso::step_anywhere, &Lasso::release_a_clock}) {
    for (std::size_t zeno_loops = 0; zeno_loops < most_zeno_loops; (lasso.*advance)()) {
      zeno_loops += walk.can_close_loop() ? 1 : 0;
      if (walk.close_loop(sets.timer())) {
        return;
      }
    }
    walk = start;
  }
  while (!walk.close_loop(sets.timer())) {
    lasso.let_time_pass();
  }
}

} // namespace tctl
