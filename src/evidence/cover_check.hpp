// Checks that a cover holds every reachable state, and none that satisfies a goal. It trusts the product, run with
// the plain evaluator, and the plain DBM; it trusts neither the search nor any number in the cover.
//
// A cell stands for the valuations v that satisfy its diagonals and that some v' of its zones LU-simulates. So v' can
// follow v through a constraint only if the cell's bounds reach the constraint's constant. A zone is narrowed by
// those constraints alone; a bound that is too small makes the successors larger, and the cover is refused. Each
// step also checks that the bounds of its target follow from those of its source.
// Paper: Wimmer and von Mutius, Verified Certification of Reachability Checking for Timed Automata, TACAS 2020.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "evidence/certificate.hpp"

namespace evidence {

struct CoverFindings {
  std::vector<std::string> refusals; // For each goal; empty if the cover shows it to be unreachable.
  std::string fault;                 // Names a faulted state of the cover, if it has one.
};

// A goal may test the elapsed time, which is the clock after the network's last.
[[nodiscard]] CoverFindings check_cover(const model::Network& network, const Cover& cover,
                                        std::span<const model::Expr> goals, base::Budget& budget);

} // namespace evidence
