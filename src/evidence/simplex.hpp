// Solves any linear system exactly: the timing of a run with stopwatches, or of a loop that must be periodic.
// A strict bound is a weak one less an infinitesimal. Bland's rule (always the least variable) rules out cycling.
// Paper: Dutertre and de Moura, A Fast Linear-Arithmetic Solver for DPLL(T), 2006.
#pragma once

#include "evidence/linear.hpp"

namespace evidence {

// Null if there is no solution.
[[nodiscard]] std::unique_ptr<Solver> solve_by_simplex(const LinearSystem& system, base::Budget& budget);

} // namespace evidence
