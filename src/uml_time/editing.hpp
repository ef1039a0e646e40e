// Building and changing a machine, so that its regions and vertices always agree on who holds whom.
#pragma once

#include <functional>
#include <set>

#include "uml_time/design.hpp"

namespace uml_time {

// Bounds the recursion of everything that walks a machine.
constexpr std::size_t max_state_depth = 100;

// Throws InputError past max_state_depth.
RegionId add_region(Machine& machine, std::optional<VertexId> owner);
VertexId add_vertex(Machine& machine, Vertex vertex);
void add_arrow(Machine& machine, VertexId source, VertexId target);
void move_vertex(Machine& machine, VertexId vertex, RegionId region);

// Removes pseudostates without arrows, then empty regions. Changes the ids.
void prune(Machine& machine);

// Gives each vertex a name of its own, keeping those that are unique already.
void name_vertices(Machine& machine);

// `stem`, with a number if that is taken.
[[nodiscard]] std::string fresh_name(const std::string& stem, std::set<std::string>& taken);

// Adds the thread if it is new.
ThreadId thread_named(Design& design, const Name& name);

// These call `visitor` on each action, those in the branches of an `if` too.
void for_each_action(const Actions& actions, const std::function<void(const Action&)>& visitor);
void for_each_action(const Machine& machine, const std::function<void(const Action&)>& visitor);

// States and final states.
[[nodiscard]] std::size_t count_states(const Machine& machine);

// The arrows at each vertex, as they were when this was made.
struct Arrows {
  explicit Arrows(const Machine& machine);

  base::IdVector<VertexId, std::vector<TransitionId>> from;
  base::IdVector<VertexId, std::vector<TransitionId>> to;
};

} // namespace uml_time
