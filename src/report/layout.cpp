#include "report/layout.hpp"

#include <utility>

#include <fmt/core.h>

namespace report {

std::string one_line(std::string_view text) {
  std::string line;
  bool gap = false;
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) <= ' ' || letter == '\x7f') {
      gap = !line.empty();
    } else {
      line.append(std::exchange(gap, false) ? 1 : 0, ' ').push_back(letter);
    }
  }
  return line;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (!part.empty()) {
      text.append(text.empty() ? "" : separator).append(part);
    }
  }
  return text;
}

std::size_t display_width(std::string_view text) {
  // fmt pads by display width, so the padding that it adds gives the width away.
  const std::size_t field = 2 * text.size();
  return field - (fmt::formatted_size("{:{}}", text, field) - text.size());
}

std::string wrapped(std::string_view heading, std::span<const std::string> items) {
  constexpr std::size_t line_width = 110;
  const std::size_t margin = display_width(heading);
  std::string text{heading};
  std::size_t column = margin;
  for (const std::string& item : items) {
    const std::size_t width = display_width(item);
    if (column > margin) {
      const bool fits = column + 2 + width <= line_width;
      text += fits ? ", " : ",\n" + std::string(margin, ' ');
      column = fits ? column + 2 : margin;
    }
    text += one_line(item);
    column += width;
  }
  return text + "\n";
}

} // namespace report
