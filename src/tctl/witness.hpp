// Turns a formula's fixpoints back into a run. Where the run reaches the state in which an inner formula holds or
// fails, it goes on to show why.
#pragma once

#include <string>

#include "backward/walk.hpp"
#include "tctl/semantics.hpp"

namespace tctl {

struct FairSolution;

class Witness {
public:
  // Starts at the first seen state of a run from this initial state that lies in `states`. There must be one.
  Witness(Semantics& semantics, backward::Space& space, std::size_t initial, const States& states);

  // Requires that the claim holds at some current valuation.
  void show(Claim claim);
  // Goes through `hold` to `goal`, if any current valuation can.
  bool reach(const States& hold, const States& goal);
  void restart_timer() { walk_.restart(sets_.timer()); }
  void mark(std::string text, model::Expr claim = {});
  // Stays in p through the interval. Some current valuation must be able to.
  void stay(const States& p, const query::Interval& interval, query::Paths paths);

  // Requires fair paths, and that some current valuation starts one of the solution.
  void follow(const FairSolution& solution);

  [[nodiscard]] std::size_t length() const { return walk_.length(); }
  [[nodiscard]] product::Path finish() &&;

private:
  [[nodiscard]] bool meets(const States& states) const { return walk_.meets(states[walk_.node()]); }
  void state(Claim claim);
  void show_all(Claim claim);
  void show_any(Claim claim);
  void show_until(const States& hold, Claim goal, const query::Interval& interval);
  void refute_until(Claim claim);
  void diverge(const States& hold, const States& divergent);
  void lock(const States& hold, const States& locked);

  Semantics& semantics_;
  Fixpoints& sets_;
  backward::Walk walk_;
  product::Ending ending_ = product::Ending::Finite;
};

// Whether showing the claim takes a run, and not just a state.
[[nodiscard]] bool needs_run(Claim claim);

} // namespace tctl
