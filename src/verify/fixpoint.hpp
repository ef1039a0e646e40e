// Whatever no forward algorithm answers.
#pragma once

#include "verify/batch.hpp"

namespace verify {

inline constexpr const char* only_zeno_warning =
    "it fails only by Zeno runs, which take infinitely many steps in finite "
    "time; with AF, which ignores them, it holds";

[[nodiscard]] Result check_by_fixpoints(Batch& batch, const query::Formula& formula, base::Budget& budget);

// Warns if the result of a failed formula is owed to Zeno runs alone.
void warn_if_only_zeno(Batch& batch, const query::Formula& formula, Result& result, base::Budget& budget);

} // namespace verify
