// Small tools for the free text of diagrams. Bytes outside ASCII count as letters.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/source.hpp"

namespace uml_time {

[[nodiscard]] bool is_letter(char c);
[[nodiscard]] bool is_digit(char c);
[[nodiscard]] bool is_name_character(char c);
[[nodiscard]] bool is_blank(char c);

[[nodiscard]] std::string lower_case(std::string_view text);

// Trimmed, with each run of white space as one blank.
[[nodiscard]] std::string one_line(std::string_view text);

// A name that queries can spell: each run of other characters becomes an underscore. Empty if it has no letter or
// digit.
[[nodiscard]] std::string identifier(std::string_view text);

// The runs of letters, digits and underscores.
[[nodiscard]] std::vector<std::string_view> words(std::string_view text);

[[nodiscard]] inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

// A hint if `word` is probably a slip for one of `known`; else empty.
[[nodiscard]] std::string misspelling_hint(std::string_view word, const std::vector<std::string>& known);

// Text that is not in a file, but whose positions are reported as if it started at `where`.
[[nodiscard]] syntax::Slice standing_at(const syntax::Position& where, std::string text);

// Reads a line piece by piece. Each method first skips white space, and takes nothing if it fails.
class Scanner {
public:
  explicit Scanner(const syntax::Slice& text) : rest_{text.trimmed()} {}

  [[nodiscard]] const syntax::Slice& rest() const { return rest_; }
  [[nodiscard]] bool at_end() const { return rest_.length == 0; }
  [[nodiscard]] bool at(std::string_view text) const { return rest_.text().starts_with(text); }

  syntax::Slice take(std::size_t count);
  syntax::Slice take_while(bool (*belongs)(char));
  bool accept(std::string_view text);
  // A whole word, in any case. `word` is in lower case.
  bool accept_word(std::string_view word);
  // What stands between `open` and the next `close`.
  std::optional<syntax::Slice> enclosed(std::string_view open, std::string_view close);

private:
  syntax::Slice rest_;
};

} // namespace uml_time
