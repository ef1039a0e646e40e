// Firing a transition: exits inside out, the effect, entries outside in, arrow by arrow through pseudostates.
// Invariant: the code that enters or leaves a state exists once, so an arrow costs no more than the levels it crosses.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "uml_time/translation/guards.hpp"
#include "uml_time/translation/history.hpp"
#include "uml_time/translation/interleaving.hpp"
#include "uml_time/translation/timers.hpp"

namespace uml_time::translation {

class Firing {
public:
  // For each top state, where a step goes that ends in it. Empty if the machine has several top regions.
  using Endings = std::map<VertexId, PlaceId>;

  Firing(System& system, Instance& self, Code& code, Guards& guards, const Timers& timers, Interleaver& interleaver,
         const Endings& endings);

  [[nodiscard]] Flow start();
  // Requires that Guards::decide() has run for its target.
  [[nodiscard]] Flow fire(TransitionId transition, const Parameters& parameters);
  // Likewise, for arrows into one join.
  [[nodiscard]] Flow fire_together(const std::vector<TransitionId>& arrows, const Parameters& parameters);

private:
  using Targets = std::vector<VertexId>;

  template <class Key, class Make>
  Flow once(std::map<Key, Flow>& known, const Key& key, const char* name, Make make);

  Flow effect(TransitionId arrow, const Parameters& parameters);
  Flow leave(VertexId state);
  Flow leave_regions(VertexId state);
  Flow leave(RegionId region);
  [[nodiscard]] bool has_exit_code(VertexId state) const;

  Flow activate(VertexId state);
  Flow enter(VertexId state);
  Flow enter(RegionId region);
  Flow enter(RegionId region, const Targets& targets, bool is_outermost);
  Flow enter_regions(VertexId state, const Targets& targets, bool is_outermost);
  Flow restore(VertexId history, RegionId region);
  Flow ending_in(VertexId state, const Flow& flow);

  Flow go_on(VertexId pseudostate);
  Flow pass(VertexId pseudostate);
  Flow choose(VertexId pseudostate);
  Flow no_way(VertexId pseudostate, const Expr& is_open);

  System& system_;
  Builder& builder_;
  Instance& self_;
  const Chart& chart_;
  const Configuration& configuration_;
  Code& code_;
  Guards& guards_;
  const Timers& timers_;
  Interleaver& interleaver_;
  const Endings& endings_;
  Histories histories_;

  std::map<std::pair<TransitionId, Parameters>, Flow> firings_;
  std::map<VertexId, Flow> leavings_;
  std::map<VertexId, Flow> activations_;
  std::map<VertexId, Flow> entries_;
  std::map<RegionId, Flow> default_entries_;
  std::map<VertexId, Flow> passes_;
  std::deque<Flow> labelled_;
  int nesting_ = 0;
};

} // namespace uml_time::translation
