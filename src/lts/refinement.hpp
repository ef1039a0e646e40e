// Partition refinement by signatures, for strong and branching bisimulation and for the passage of time.
// Idea: a state's signature lists the blocks that its steps reach. When a block splits, its largest piece keeps
// the number, so a state moves at most log n times, and only the predecessors of moved states are looked at again.
// An inert step (an internal one within a block) points at its target's new piece and copies no signature.
// Papers: Jacobs and Wissmann, Fast Coalgebraic Bisimilarity Minimization, POPL 2023; Blom and van de Pol,
// Distributed Branching Bisimulation Minimization by Inductive Signatures, PDMC 2009.
#pragma once

#include "base/budget.hpp"
#include "lts/lts.hpp"

namespace lts {

using Block = std::uint32_t;

// What internal steps mean. The last two require that each goes to a lower number.
enum class Internal : std::uint8_t {
  Visible,   // Strong bisimulation.
  Branching, // Branching bisimulation.
  Waiting,   // A state has at most one. It is matched by any number of them; other steps are matched at once.
};

// How a block came to be. A split's pieces are ranked so that inert steps led only to lower ranks.
struct Birth {
  Block parent = 0;
  std::uint32_t split = 0; // Counts from 1.
  std::uint32_t rank = 0;
  std::uint32_t parent_rank = 0; // Of the piece that kept the parent's number.
};

struct Partition {
  std::vector<Block> blocks; // For each state.
  std::vector<Birth> births; // For each block.

  // The block that held `state` just after that split.
  [[nodiscard]] Block block_after(std::uint32_t split, State state) const;
};

// The coarsest bisimulation.
[[nodiscard]] Partition refine(const Graph& graph, Internal internal, base::Budget& budget);

} // namespace lts
