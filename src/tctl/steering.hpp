// Steers a walk through the sets that fixpoints have found, to a goal or round a loop. It never leaves `hold`.
#pragma once

#include "backward/walk.hpp"
#include "tctl/fixpoints.hpp"

namespace tctl {

// Computes the until again, breadth first, and follows its discoveries from late ones to early ones. Returns false,
// and stays, if no current valuation can reach `goal`. The path does not yet require the goal.
bool approach(Fixpoints& sets, backward::Walk& walk, const States& hold, const States& goal);

// The same for a goal outside `hold`, but inside `beyond`: only the last delay may leave `hold`.
bool cross(Fixpoints& sets, backward::Walk& walk, const States& hold, const States& goal, const States& beyond);

// These require that the walk meets `kept`, and that every such state has a path of infinitely many steps in `kept`:
// any path for the first, and one along which time diverges for the second.
void close_any_loop(Fixpoints& sets, backward::Walk& walk, const States& hold, const States& kept);
void close_divergent_loop(Fixpoints& sets, backward::Walk& walk, const States& hold, const States& kept);

} // namespace tctl
