// Small pieces of text layout.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace report {

// Control characters become spaces, and runs of spaces one, so that a user's text cannot break a line's layout.
[[nodiscard]] std::string one_line(std::string_view text);

// Skips empty parts.
[[nodiscard]] std::string join(std::span<const std::string> parts, std::string_view separator = ", ");

// In the columns of a terminal.
[[nodiscard]] std::size_t display_width(std::string_view text);

// The heading and a list, in as many lines as it needs, each indented by the heading's width.
[[nodiscard]] std::string wrapped(std::string_view heading, std::span<const std::string> items);

} // namespace report
