// The worst time from a request to its answer, by one fixpoint in which the timer counts down to a far horizon:
// a state can keep the answer waiting for more than t exactly when, with the timer at horizon - t, it can pass the
// horizon unanswered. What remains is to find the largest t at which such a request is reachable.
#pragma once

#include "backward/zone_space.hpp"
#include "tctl/checker.hpp"
#include "tctl/semantics.hpp"

namespace tctl {

[[nodiscard]] Response worst_response(Semantics& semantics, backward::Space& space, const query::Formula& request,
                                      const query::Formula& answer);

} // namespace tctl
