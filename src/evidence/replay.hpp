// Whether a model can do what a saved trace or a timed word says, and if not, where it first departs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evidence/saved_trace.hpp"
#include "syntax/tokens.hpp"

namespace evidence {

struct Departure {
  std::size_t step = 0; // Counts the steps of the trace, or the letters of the word, from 1; 0 is the initial state.
  base::Rational time;
  std::string expected;
  std::string reason;
};

struct Replay {
  std::optional<Trace> trace; // As far as the model can follow; nothing if it has no initial state.
  std::optional<Departure> departure;
};

// Steps are matched by their events, times, states and values. Steps without events may come and go.
[[nodiscard]] Replay replay(const model::Network& network, const SavedTrace& saved, base::Budget& budget);

struct Letter {
  std::string action;
  base::Rational time; // Since the start.
};

// Reads "2.5", "7/3" or, if the network has units, "10ms". Throws syntax::InputError.
[[nodiscard]] base::Rational parse_time(syntax::Cursor& cursor, const model::Network& network);
// Reads "(b,0.5)(a,3.2)". Throws syntax::InputError.
[[nodiscard]] std::vector<Letter> parse_word(const syntax::SourcePtr& text, const model::Network& network);

// `tau` steps are unobserved; with `partial`, so are all whose actions the word does not mention.
[[nodiscard]] Replay replay(const model::Network& network, std::span<const Letter> word, bool partial,
                            base::Budget& budget);

} // namespace evidence
