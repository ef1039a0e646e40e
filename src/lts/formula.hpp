// Formulas of Hennessy-Milner logic that tell two states apart. Subformulas are shared, since a tree could be
// exponentially larger.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lts/refinement.hpp"

namespace lts {

class Formula {
public:
  using Id = std::uint32_t;

  enum class Kind : std::uint8_t {
    And,      // Of any number of operands; true if there are none.
    Not,      // operand
    Step,     // <a>p: some step a leads to p.
    WeakStep, // <<a>>p: the same with any internal steps around a; for tau, any number of them, also none.
    Until,    // p until <a>q: internal steps through p lead to a step a into q. For tau, q may hold at once.
  };

  struct Node {
    Kind kind = Kind::And;
    Label label = tau;
    std::vector<Id> operands; // Earlier nodes.

    friend auto operator<=>(const Node&, const Node&) = default;
  };

  Id all_of(std::vector<Id> operands);
  Id negation(Id operand);
  Id add(Node node);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }

  // The formula, and then a line "F1 = ..." for each long or repeated part.
  [[nodiscard]] std::vector<std::string> lines(const Alphabet& alphabet) const;

  Id root = 0;

private:
  std::vector<Node> nodes_;
  std::map<Node, Id> ids_;
};

// A formula that holds of `yes` and not of `no`, read off the splits that parted them. Its steps are of the kind
// `step`: Until requires a branching partition, the others a strong one.
// Papers: Cleaveland, On Automatically Explaining Bisimulation Inequivalence, CAV 1990; Korver, Computing
// Distinguishing Formulas for Branching Bisimulation, CAV 1991.
[[nodiscard]] Formula distinguish(const Graph& graph, const Partition& partition, Formula::Kind step, State yes,
                                  State no, base::Budget& budget);

} // namespace lts
