// Turns a fair solution into a run. In a core the walk goes in rounds, each of which meets every obligation and every
// acceptance set. A loop may close only between the starts of two rounds, so whichever closes is fair.
#include <algorithm>
#include <set>

#include "tctl/fair_paths.hpp"
#include "tctl/steering.hpp"

namespace tctl {
namespace {

using backward::expect_run;
using product::Ending;

// Most loops let time pass without being made to.
constexpr std::size_t unhurried_rounds = 6;

// Invariant: the walk lies within its layer of the sets that it is told to stay in.
class Tour {
public:
  Tour(Fixpoints& sets, const FairSolution& solution, backward::Walk& walk)
      : sets_{sets}, stack_{solution.stack}, walk_{walk} {
    const auto& initial = stack_.automaton().initial;
    const auto first = std::ranges::find_if(initial, [&](std::size_t i) { return meets(solution.winning[i]); });
    expect_run(first != initial.end());
    layer_ = *first;
    walk_.steer(solution.winning[layer_][walk_.node()]);
    require(solution.labels);
  }

  [[nodiscard]] bool meets(const States& states) const { return walk_.meets(states[walk_.node()]); }
  void require(const Layers& layers) { walk_.require(layers[layer_][walk_.node()]); }

  // Each change of layer goes to states that the fixpoint found earlier.
  bool reach(const Layers& hold, const Layers& goal) {
    std::vector<Stack::Entry> log;
    while (!approach(sets_, walk_, hold[layer_], goal[layer_])) {
      if (hold.size() == 1 || (log.empty() && !meets(stack_.until(hold, goal, &log)[layer_]))) {
        return false;
      }
      const auto next = std::ranges::find_if(log, [&](const Stack::Entry& entry) {
        return std::ranges::count(stack_.automaton().states[layer_].successors, entry.layer) > 0 &&
               cross(sets_, walk_, hold[layer_], entry.states, hold[entry.layer]);
      });
      expect_run(next != log.end());
      layer_ = next->layer;
      require(hold);
    }
    return true;
  }

  void close_loop(FairSolution::Core core, std::span<const Obligation> obligations,
                  std::span<const Edge* const> edges) {
    const std::optional timer = core.diverges ? std::optional{sets_.timer()} : std::nullopt;
    Layers& hold = core.layers;
    std::set<const Obligation*> dropped;
    product::Ticks stretch = 1;
    require(hold);
    for (std::size_t round = 0; !walk_.close_loop(timer, dropped.size() * hold.size() + layer_); ++round) {
      bool has_stepped = false;
      for (std::size_t set = 0; set < stack_.automaton().acceptance_sets; ++set) {
        expect_run(reach(hold, stack_.accepting(hold, set)));
      }
      for (const Obligation& obligation : obligations) {
        if (!obligation.is_strong) {
          has_stepped = meet_weak(hold, obligation) || has_stepped;
        } else if (!dropped.contains(&obligation)) {
          const bool is_met = meet_strong(hold, obligation);
          has_stepped = has_stepped || is_met;
          if (!is_met) {
            dropped.insert(&obligation);
          }
        }
      }
      expect_run(has_stepped || wait_and_step(hold, edges) ||
                 (reach(hold, stack_.before(hold, edges)) && step(hold, edges)));
      if (timer && round >= unhurried_rounds) {
        walk_.rewind(*timer);
        expect_run(reach(hold, stack_.timer_from(hold, std::exchange(stretch, sets_.longer(stretch)))));
      }
    }
  }

private:
  // Returns whether it took a step.
  bool meet_weak(const Layers& hold, const Obligation& obligation) {
    if (wait_and_step(hold, obligation.edges)) {
      return true;
    }
    expect_run(reach(hold, stack_.meeting(hold, obligation)));
    if (step(hold, obligation.edges)) {
      return true;
    }
    const NodeId node = walk_.node();
    walk_.require(sets_.space().subtract(hold[layer_][node], obligation.enabled[node]));
    return false;
  }

  // If no step of it is in reach, `hold` shrinks to the states of which that is true. None of them is enabled.
  bool meet_strong(Layers& hold, const Obligation& obligation) {
    if (wait_and_step(hold, obligation.edges)) {
      return true;
    }
    const Layers ready = stack_.before(hold, obligation.edges);
    if (reach(hold, ready)) {
      expect_run(step(hold, obligation.edges));
      return true;
    }
    const Layers in_reach = stack_.until(hold, ready);
    for (std::size_t i = 0; i < hold.size(); ++i) {
      hold[i] = sets_.subtract(std::move(hold[i]), in_reach[i]);
    }
    return false;
  }

  bool wait_and_step(const Layers& hold, std::span<const Edge* const> edges) { return step(hold, edges, true); }

  // Prefers a node that it has been to, which may close a loop.
  bool step(const Layers& hold, std::span<const Edge* const> edges, bool may_wait = false) {
    backward::Space& space = sets_.space();
    const NodeId node = walk_.node();
    const Part here = hold[layer_][node];
    visited_.insert(node);
    const auto own = std::ranges::equal_range(edges, node, {}, &Edge::source);
    std::vector<const Edge*> candidates{own.begin(), own.end()};
    std::ranges::stable_partition(candidates, [&](const Edge* edge) { return visited_.contains(edge->target); });
    std::vector<std::size_t> layers = stack_.automaton().states[layer_].successors;
    layers.insert(layers.begin(), layer_);
    for (const Edge* edge : candidates) {
      for (const std::size_t next : layers) {
        const Part ready = space.intersect(space.before_step(*edge, hold[next][edge->target]), here);
        if (!walk_.meets(may_wait ? space.before_delay(node, ready, here) : ready)) {
          continue;
        }
        if (may_wait) {
          walk_.wait(ready, here);
        } else {
          walk_.steer(ready);
        }
        walk_.take(*edge, hold[next][edge->target]);
        layer_ = next;
        require(hold);
        return true;
      }
    }
    return false;
  }

  Fixpoints& sets_;
  const Stack& stack_;
  backward::Walk& walk_;
  std::size_t layer_ = 0;
  std::set<NodeId> visited_;
};

} // namespace

Ending FairPaths::follow(const FairSolution& solution, backward::Walk& walk) const {
  Tour tour{sets_, solution, walk};
  if (tour.reach(solution.labels, solution.resting)) {
    tour.require(solution.resting);
    const NodeId node = walk.node();
    return walk.meets(sets_.space().faulted(node))     ? Ending::Finite
           : walk.meets(sets_.space().unhurried(node)) ? Ending::EndlessDelay
                                                       : Ending::Deadlock;
  }
  const auto found = std::ranges::find_if(
      solution.cores, [&](const FairSolution::Core& each) { return tour.reach(solution.labels, each.layers); });
  expect_run(found != solution.cores.end());
  tour.close_loop(*found, obligations_, all_edges_);
  return found->diverges ? Ending::Loop : Ending::ZenoLoop;
}

} // namespace tctl
