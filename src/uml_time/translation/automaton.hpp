// Lays flows out as the locations and edges of one process.
// Idea: first give every piece of code an arc and a transient place of its own, then fuse (see fusion.hpp).
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "uml_time/translation/fusion.hpp"

namespace uml_time::translation {

class Automaton {
public:
  Automaton(Builder& builder, std::string name, syntax::Position where);

  // A place that stays a location of its own.
  PlaceId add_location(model::Location location);
  PlaceId add_transient_place();

  [[nodiscard]] Expr at(PlaceId location) const;
  // Whether the process is in no transient location. Requires that all flows have been added.
  [[nodiscard]] Expr is_between_steps() const;

  // The flow, and the targets of its labels, must live until finish().
  void add(PlaceId from, const Flow& flow, PlaceId to);

  // While `is_due` holds, the process can do nothing but go to `entry` from wherever it waits, once `guard` holds.
  // `reset` is called when all the process's variables exist, and gives the statement that clears them.
  struct Restart {
    Expr is_due;
    Expr guard;
    PlaceId entry{};
    std::function<Expr()> reset;
  };

  // Writes the process. Each of `temporaries` is set to 0 where a step ends, unless it pauses and reads it later.
  void finish(const std::vector<Expr>& temporaries, const std::optional<Restart>& restart = std::nullopt);

private:
  struct Routine {
    PlaceId entry{};
    PlaceId exit{};
    std::vector<std::pair<PlaceId, PlaceId>> calls; // Where each starts, and where it goes on.
  };

  [[nodiscard]] model::Process& process() const { return builder_.network().processes[process_]; }
  PlaceId lay_out(const Flow& flow, PlaceId next);
  void lay_out(const Flow::Node& node, PlaceId start, PlaceId next);
  void lay_out_pause(const Pause& pause, PlaceId start, PlaceId next);
  void link_routines();
  void add_restart(const Restart& restart);
  void clear_when_dead(const Expr& temporary);

  Builder& builder_;
  model::ProcessId process_;
  Graph graph_;
  std::vector<Flow> flows_; // Keeps the addresses in `starts_` from being used again.
  std::map<std::pair<const Flow::Node*, PlaceId>, PlaceId> starts_;
  std::map<const Flow::Node*, std::size_t> routine_numbers_;
  std::vector<Routine> routines_;
  std::set<PlaceId> pauses_;
};

} // namespace uml_time::translation
