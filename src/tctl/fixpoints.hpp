// The least and greatest fixpoints from which every temporal operator is built, over any Space.
// Paper: Henzinger, Nicollin, Sifakis and Yovine, Symbolic Model Checking for Real-Time Systems, 1994.
#pragma once

#include <optional>

#include "tctl/until.hpp"

namespace tctl {

class Fixpoints {
public:
  // `timer` is a formula clock that no argument of these functions needs kept.
  Fixpoints(backward::Space& space, model::ClockId timer, base::Budget& budget)
      : space_{space}, timer_{timer}, budget_{&budget} {}

  void charge_to(base::Budget& budget);

  [[nodiscard]] backward::Space& space() const { return space_; }
  [[nodiscard]] model::ClockId timer() const { return timer_; }
  [[nodiscard]] std::uint64_t visits() const { return visits_; }

  [[nodiscard]] const States& everything() const { return space_.everything(); }
  [[nodiscard]] static bool is_empty(const States& states);
  [[nodiscard]] States unite(States a, const States& b) const;
  [[nodiscard]] States intersect(States a, const States& b) const;
  [[nodiscard]] States subtract(States a, const States& b) const;
  [[nodiscard]] States complement(const States& states) const { return subtract(everything(), states); }
  [[nodiscard]] States constrain(States states, const product::Constraint& constraint) const;
  [[nodiscard]] States before_setting(States states, model::ClockId clock, product::Ticks value = 0) const;
  // Those in which the timer has reached `time`, or passed it if `strictly`.
  [[nodiscard]] States timer_from(States states, product::Ticks time, bool strictly = false) const {
    return constrain(std::move(states), {model::zero_clock, timer_, -time, strictly});
  }

  // The states from which some path stays in `hold` until it is in `goal`, which `hold` must include.
  [[nodiscard]] States until(const States& hold, const States& goal);
  // The same, breadth first, telling `is_enough` of each discovery until it says yes. Returns whether it did.
  bool trace_until(const States& hold, const States& goal, const Until::Listener& is_enough);

  // The states from which some maximal path stays in `hold`; and one along which time diverges.
  [[nodiscard]] States maximal(const States& hold);
  [[nodiscard]] States divergent(const States& hold);
  // And one that takes infinitely many steps.
  [[nodiscard]] States stepping_for_ever(const States& hold);
  // The states at which such a path can end without another step: by waiting for ever or in a fault; in a deadlock.
  [[nodiscard]] States divergent_ends(const States& hold);
  [[nodiscard]] States deadlocked_ends(const States& hold);

  [[nodiscard]] const States& stuck();
  [[nodiscard]] const States& timelocked();
  [[nodiscard]] States faulted() const;

  // The next longer stretch of time to try when looking for divergence.
  [[nodiscard]] product::Ticks longer(product::Ticks stretch) const {
    return stretch > space_.largest_constant() ? stretch : 2 * stretch;
  }

private:
  template <class Operation>
  [[nodiscard]] States map(States states, Operation operation) const;
  [[nodiscard]] Part before_any_step(NodeId node, const States& after, Part hold) const;
  [[nodiscard]] Part never_leaving(NodeId node, Part hold) const;

  backward::Space& space_;
  model::ClockId timer_;
  base::Budget* budget_;
  std::optional<States> stuck_;
  std::optional<States> timelocked_;
  std::uint64_t visits_ = 0;
};

} // namespace tctl
