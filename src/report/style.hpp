// Colours for a terminal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace report {

// The values are ANSI codes.
enum class Ink : std::uint8_t { Bold = 1, Faint = 2, Red = 31, Green = 32, Yellow = 33, Cyan = 36 };

struct Style {
  bool colour = false;

  [[nodiscard]] std::string paint(Ink ink, std::string_view text) const {
    const std::string plain{text};
    return colour && !text.empty() ? "\x1b[" + std::to_string(static_cast<int>(ink)) + "m" + plain + "\x1b[0m" : plain;
  }
};

} // namespace report
