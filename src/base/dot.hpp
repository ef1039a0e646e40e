// Text in Graphviz files.
#pragma once

#include <string>
#include <string_view>

namespace base {

// A quoted label that Graphviz shows as `text`. It reads escapes and HTML entities even inside quotes.
[[nodiscard]] inline std::string dot_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '\n') {
      result += "\\n";
    } else if (c == '&') {
      result += "&amp;";
    } else {
      result += c == '"' || c == '\\' ? "\\" : "";
      result += c;
    }
  }
  return result + '"';
}

} // namespace base
