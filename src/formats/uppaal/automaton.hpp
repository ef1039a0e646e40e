// One process from a template whose parameters and variables are declared.
#pragma once

#include "formats/uppaal/channels.hpp"

namespace formats::uppaal {

// Where each clock that is a stopwatch stands still.
using Stops = std::map<model::ClockId, std::vector<model::Expr>>;

// Adds the process, its actor and its origins. The process's scope must be entered. Events are left to
// connect_channels.
[[nodiscard]] Instance add_automaton(const Template& text, model::Process process, const Scope& scope,
                                     Elaborator& names, Origins& origins, Stops& stops);

} // namespace formats::uppaal
