// The time events and activities of one object. Each has its own clock, which is active only while it runs.
// Idea: where the object is always free, an invariant forces the dispatch. Where it can be busy, a silent step marks
// the timer as due when it runs out, and being due stops time once the object is free.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "uml_time/translation/actions.hpp"

namespace uml_time::translation {

struct Timer {
  std::optional<TriggerKind> kind; // None for an activity.
  VertexId state{};
  const Interval* interval = nullptr;
  std::string name;
  std::vector<TransitionId> transitions;

  HeldSpan held;
  model::ClockId clock{}; // zero_clock if it needs none.
  Expr running;           // While its state is active. For `at`, in any state.
  Expr due = constant(0);
  Expr is_past = constant(0); // For `at`.

  // Whether a silent step ends it, so that its invariant holds in every location.
  [[nodiscard]] bool ends_silently() const { return !kind || !model::is_false(due); }
};

class Timers {
public:
  Timers(System& system, Instance& self, Code& code);

  [[nodiscard]] const std::vector<Timer>& of(VertexId state) const { return timers_[state]; }

  [[nodiscard]] Expr at_start() const;
  [[nodiscard]] Expr before_entry(VertexId state) const;
  // Starts the activity, or else lets the state complete.
  [[nodiscard]] Expr after_entry(VertexId state) const;
  [[nodiscard]] Expr activity_is_over(VertexId state) const;

  [[nodiscard]] Expr some_is_due() const;

  // The next three speak of a time event whose state is active and whose object is free.
  // Each way to dispatch it, without its transitions.
  [[nodiscard]] std::vector<Option> dispatches(const Timer& timer) const;
  [[nodiscard]] static Expr stops_time(const Timer& timer);
  // Whether waiting leads to its dispatch, or for an activity to a completion event.
  [[nodiscard]] Expr is_alive(const Timer& timer) const;

  // For the timers that end silently.
  [[nodiscard]] std::vector<Option> silent_steps() const;
  [[nodiscard]] Expr silent_invariant() const;

private:
  void collect(VertexId state, Code& code);
  void declare(Timer& timer, std::size_t number);
  [[nodiscard]] bool always_leaves(const Timer& timer) const;
  [[nodiscard]] Expr is_ticking(const Timer& timer) const;

  System& system_;
  Instance& self_;
  const Chart& chart_;
  Configuration& configuration_;
  base::IdVector<VertexId, std::vector<Timer>> timers_;
};

} // namespace uml_time::translation
