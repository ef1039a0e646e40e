// Labels as people write them in sketches and modelling tools. What follows the notation has its meaning, time events
// are recognised in their common spellings, and the rest is kept as text to be left free. Nothing here throws.
#pragma once

#include "uml_time/notation.hpp"

namespace uml_time {

// The texts of one machine that have no effect on its behaviour.
struct Unread {
  std::vector<std::string> code;
  std::vector<std::string> activities;
  std::vector<std::string> descriptions;
};

// What `parse` gives, unless it throws.
template <class Result>
[[nodiscard]] std::optional<Result> attempt(const syntax::Slice& text, Result (*parse)(const syntax::Slice&)) {
  try {
    // An error finds its line by scanning its source, so text that is likely to fail is tried on a copy.
    (void)parse(syntax::whole(syntax::make_source({}, std::string{text.text()})));
    return parse(text);
  } catch (const syntax::InputError&) {
    return std::nullopt;
  }
}

// "5 s", "1 second", "between 1s and 3s", "{value=500, unit=ms}". A bare number is multiplied by `default_unit`
// seconds, or without one stays bare.
[[nodiscard]] std::optional<Interval> loose_duration(const syntax::Slice& text,
                                                     std::optional<base::Rational> default_unit = {});

// A time event, a `when`, or else an input named by the text.
[[nodiscard]] Trigger loose_trigger(const syntax::Slice& text);
[[nodiscard]] Guard loose_guard(const syntax::Slice& text);
[[nodiscard]] Actions loose_actions(const syntax::Slice& text, Unread& unread);
[[nodiscard]] Interval loose_activity(const syntax::Slice& text, Unread& unread);
[[nodiscard]] Label loose_label(const syntax::Slice& text, Unread& unread);

// `0..*`
[[nodiscard]] Interval any_time(const syntax::Position& where);

// The first `symbol` outside brackets and quotes, or npos.
[[nodiscard]] std::size_t find_outside_brackets(std::string_view text, std::string_view symbol, std::size_t from = 0);

} // namespace uml_time
