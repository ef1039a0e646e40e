// The states from which some fair path is accepted by an automaton. With one state, the automaton says EG.
// Idea: keep one set of states for each state of the automaton, a layer, and shrink them all until every state left can
// meet each obligation again without leaving them. A path either comes to rest, or ends up in what remains: a core.
// Paper: Kesten, Pnueli and Raviv, Algorithmic Verification of Linear Temporal Logic Specifications, 1998.
#pragma once

#include <deque>
#include <span>

#include "backward/walk.hpp"
#include "tctl/buchi.hpp"

namespace tctl {

using Layers = std::vector<States>;

// A path that is `enabled` for good, or if it is strong infinitely often, must take one of the edges infinitely often.
struct Obligation {
  bool is_strong = false;
  States enabled;
  std::vector<const Edge*> edges; // In the order of their sources.
};

// The product of the model with an automaton.
class Stack {
public:
  Stack(Fixpoints& sets, Buchi automaton) : sets_{&sets}, automaton_{std::move(automaton)} {}

  // The states of one layer that had been found at some point.
  struct Entry {
    std::size_t layer = 0;
    States states;
  };

  [[nodiscard]] const Buchi& automaton() const { return automaton_; }
  // The states of `hold` that can reach `goal` within it. Requires that it includes `goal`.
  [[nodiscard]] Layers until(const Layers& hold, const Layers& goal, std::vector<Entry>* log = nullptr) const;
  // The states of `hold` that can take one of the edges into it at once.
  [[nodiscard]] Layers before(const Layers& hold, std::span<const Edge* const> edges) const;
  [[nodiscard]] Layers accepting(Layers layers, std::size_t set) const;
  // The states of `hold` that are not enabled, or can take one of the edges.
  [[nodiscard]] Layers meeting(const Layers& hold, const Obligation& obligation) const;
  [[nodiscard]] Layers timer_from(Layers layers, product::Ticks time) const;

private:
  [[nodiscard]] States with_successors(States states, const Layers& layers, std::size_t layer) const;

  Fixpoints* sets_;
  Buchi automaton_;
};

struct FairSolution {
  // From each of its states a fair and accepted path of infinitely many steps stays in it.
  struct Core {
    Layers layers;
    bool diverges = false;
  };

  Stack stack;
  Layers labels;
  Layers resting; // Where a fair and accepted path needs no further step.
  std::vector<Core> cores;
  Layers winning;
  States starts; // Those that win in an initial layer.
};

class FairPaths {
public:
  // Requires a space with explicit data.
  FairPaths(Semantics& semantics, std::span<const query::Fairness> fairness, base::Budget& budget);

  // The fair paths that stay in `hold`, which may depend on the timer if the paths are all. Lasts as long as this.
  [[nodiscard]] const FairSolution& staying(const States& hold, query::Paths paths);
  // The fair admitted paths on which an LTL formula fails. The formula must outlive the result.
  [[nodiscard]] FairSolution violating(const query::Formula& formula, base::Budget& budget);

  // Continues a walk that meets `solution.starts` to the end of such a path, or round its loop.
  [[nodiscard]] product::Ending follow(const FairSolution& solution, backward::Walk& walk) const;

private:
  struct Solved {
    query::Paths paths;
    FairSolution solution;
  };

  [[nodiscard]] FairSolution solve(Buchi automaton, Layers labels, query::Paths paths);
  [[nodiscard]] States resting(const States& label) const;
  [[nodiscard]] Layers core(const Stack& stack, Layers layers, bool diverges) const;
  [[nodiscard]] States flattened(const Layers& layers) const;

  Semantics& semantics_;
  Fixpoints& sets_;
  std::vector<Obligation> obligations_;
  std::vector<const Edge*> all_edges_;
  std::deque<Solved> solved_;
};

} // namespace tctl
