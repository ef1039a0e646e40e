// Which transitions one signal fires: a maximal set without conflicts, where inner states beat outer ones.
// Idea: a transition that conflicts with all the others fires alone, as one guarded option. The rest are picked region
// by region into variables, before any action, and then fired in every order.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "uml_time/translation/firing.hpp"

namespace uml_time::translation {

// The parts from which the steps of one object are made.
struct Toolkit {
  Toolkit(System& whole, Instance& instance);

  // Whether the state is active, given that `top` is.
  [[nodiscard]] Expr active(VertexId state, std::optional<VertexId> top) const;

  System& system;
  Builder& builder;
  Instance& self;
  const Chart& chart;
  Messenger messenger;
  Code code;
  Guards guards;
  Timers timers;
  Interleaver interleaver;
  Firing::Endings endings;
  Firing firing;
  std::map<LaneId, Expr> picks; // Which transition is to fire from each lane, or 0.
  std::optional<Expr> position; // Of the event that is being taken from the queue.
  std::map<SignalId, Expr> drops;
  std::optional<model::FunctionId> drop_any; // Drops the event at a position of the queue.
};

// Covers the states within one top state. Its conditions read Instance::arguments.
class Selection {
public:
  Selection(Toolkit& kit, std::optional<VertexId> top) : kit_{kit}, top_{top} {}

  void add_transition(TransitionId transition, const Trigger& trigger);
  void add_deferral(VertexId state) { deferring_.insert(state); }
  // Call it once everything has been added.
  void settle();

  // Whether some transition fires.
  [[nodiscard]] const Reading& fires() const { return fires_; }
  // Whether the event keeps its place in the queue.
  [[nodiscard]] Expr is_deferred() const;
  // Each way to fire. Some guard holds exactly if fires().may does.
  [[nodiscard]] std::vector<Option> options();

private:
  struct Candidate {
    TransitionId transition{};
    Parameters parameters;
    VertexId scope{};
    Reading enabled; // Once settled, also neither beaten nor hidden.
    std::int64_t pick = 0;
  };

  // The candidates that may fire along with others, by where their scopes lie.
  struct Forest {
    std::map<VertexId, std::vector<const Candidate*>> at;
    std::map<RegionId, std::set<VertexId>> in;
  };

  [[nodiscard]] bool is_certain() const;
  [[nodiscard]] Option together(const std::vector<Candidate*>& candidates);
  [[nodiscard]] Flow pick_in(const std::vector<RegionId>& regions, const Forest& forest);
  [[nodiscard]] Flow pick_at(VertexId state, const Forest& forest);
  [[nodiscard]] Expr has_pick(const std::vector<RegionId>& regions, const Forest& forest) const;

  Toolkit& kit_;
  std::optional<VertexId> top_;
  std::vector<Candidate> candidates_;
  std::set<VertexId> deferring_;
  Reading fires_;
};

} // namespace uml_time::translation
