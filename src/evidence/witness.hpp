// Checks that one run shows a formula to be true or false in its initial state: it reads the formula along the run.
// A position that a formula asks for is looked for at the run's cues. What must hold all along is checked at every
// instant. Every run can be continued, so a finite one settles an operator whose time bound it has passed.
#pragma once

#include "base/budget.hpp"
#include "evidence/trace.hpp"
#include "query/formula.hpp"

namespace evidence {

// False if the run shows nothing, as for any verdict that speaks of all runs.
// Throws NotARun, model::Fault and base::Unsupported.
[[nodiscard]] bool shows(const model::Network& network, const Script& run, const query::Formula& formula, bool truth,
                         base::Budget& budget);

} // namespace evidence
