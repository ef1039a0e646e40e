// Pre-emptive threads. Of the objects that are in a `takes`, the one of highest priority runs.
// Idea: if execution times are fixed and pre-emptions nest, the clock of a pre-empted `takes` can run on while its
// bounds grow by the time of each one that pre-empts it; plain zones are then exact. Otherwise the clock is a
// stopwatch. Paper: Fersman, Mokrushin, Pettersson and Yi, "Schedulability analysis of fixed-priority systems using
// timed automata", 2006.
#pragma once

#include "uml_time/translation/system.hpp"

namespace uml_time::translation {

// Sets Instance::work and Instance::has_thread on pre-emptive threads. Requires the ranks and scopes.
void declare_preemption(System& system);

// No `takes` of another object on its thread is due to end at this instant.
[[nodiscard]] Expr may_preempt(System& system, const Instance& self);

// These require Instance::work. The bounds of `span` are read once, at the beginning.
[[nodiscard]] Expr begin_work(System& system, const Instance& self, const Span& span, const syntax::Position& where);
[[nodiscard]] Expr may_end_work(const Work& work, const Span& span);
[[nodiscard]] Expr end_work(const Work& work);

} // namespace uml_time::translation
