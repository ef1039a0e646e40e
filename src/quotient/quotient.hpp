// The coarsest strong time-abstracting bisimulation of a network's reachable states, as a plain transition system.
#pragma once

#include <string>
#include <vector>

#include "lts/hiding.hpp"
#include "lts/minimise.hpp"
#include "model/network.hpp"

namespace quotient {

struct Observation {
  std::string text;
  model::Expr predicate;
};

struct Options {
  std::vector<Observation> observations;
  bool legend = false;
};

// What is known of a state of the quotient.
struct Class {
  std::vector<std::string> holding; // The observations that hold in it.
  std::vector<std::string> members; // With Options::legend: its discrete states, each with its clock constraints.
};

struct Quotient {
  lts::Lts system;
  std::vector<Class> classes; // For each state; empty if nothing is known of them.
  bool has_faults = false;
};

// Several initial classes are reached by internal steps from an added initial state.
// Throws syntax::InputError if an action named `delay` is left after hiding.
[[nodiscard]] Quotient build(const model::Network& network, const Options& options, lts::Hiding& hiding,
                             base::Budget& budget);

// The system as `relation` should see it. Waiting is internal if the relation ignores internal steps. Each observation
// p that holds is a loop `[p]`, and an internal step that changes the observations is a visible `[change]`.
[[nodiscard]] lts::Lts observable(Quotient quotient, lts::Relation relation);

// States that differ in their observations stay apart.
[[nodiscard]] Quotient minimise(Quotient quotient, lts::Relation relation, base::Budget& budget);

} // namespace quotient
