// Whether, and how soon, a request is answered: leads-to, bounded response and `response`, on the forward search.
// A maximal path fails to answer in one of three ways: it waits for ever, it ends in a deadlock, or it has infinitely
// many steps. The first two show in single states. The third needs a cycle of pending discrete states, and only
// where there is one are zones searched for it.
#pragma once

#include "zones/reach.hpp"

namespace zones {

struct Following {
  Request request;
  // With a horizon: a request that is pending at the horizon itself is late, and not only one that is pending after.
  bool late_at_horizon = false;
  bool seek_loops_early = true;
  bool stop_at_zeno_loop = false;
  bool trace_longest = false;

  // If the request tests clocks, no outcome but Answered says anything of the model.
  [[nodiscard]] bool is_proof_only() const {
    return model::depends_on_clocks(request.answer) || (request.trigger && model::depends_on_clocks(*request.trigger));
  }
};

struct RequestOutcome {
  enum class Kind : std::uint8_t {
    Answered,   // On every maximal path, and within the horizon.
    Late,       // The path passes the horizon.
    Unanswered, // The path waits for ever, deadlocks, or loops while time diverges.
    ZenoLoop,   // The path loops, but cannot let time diverge. Unless it stopped there, nothing is late.
    MayBeStuck, // Nothing is late and nothing loops, but the abstraction may hide a deadlock.
    Unconfirmed // With stopwatches: zones show a failure, but no run was found that does.
  };
  Kind kind = Kind::Answered;
  std::optional<product::Path> path;
  bool triggered = false;
  // With a horizon, if nothing is late: the bound on how long a request is pending, and a path that comes closest.
  std::optional<dbm::Bound> longest;
  std::optional<product::Path> longest_path;
};

// Throws model::Fault if the trigger or the answer faults.
[[nodiscard]] RequestOutcome follow_requests(Context& context, const Following& task);

} // namespace zones
