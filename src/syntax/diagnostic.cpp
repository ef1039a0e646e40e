#include "syntax/diagnostic.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/core.h>

namespace syntax {
namespace {

// Levenshtein distance that ignores case, over a prefix so that absurd names stay cheap.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  constexpr std::size_t compared_bytes = 64;
  a = a.substr(0, compared_bytes);
  b = b.substr(0, compared_bytes);
  const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

} // namespace

std::string Diagnostic::to_string() const {
  return fmt::format("{}{}{}{}{}", where.to_string(), where.source ? ": " : "", message, hint.empty() ? "" : "; ",
                     hint);
}

InputError::InputError(Position where, std::string message, std::string hint)
    : std::runtime_error{Diagnostic{where, message, hint}.to_string()},
      diagnostic_{std::move(where), std::move(message), std::move(hint)} {}

std::string nearest_name_hint(std::string_view name, std::span<const std::string> known) {
  if (known.empty()) {
    return {};
  }
  const std::string& nearest =
      *std::ranges::min_element(known, {}, [&](const std::string& other) { return edit_distance(name, other); });
  const bool is_close = edit_distance(name, nearest) <= 1 + name.size() / 3;
  return is_close ? fmt::format("did you mean '{}'?", nearest) : fmt::format("the nearest known name is '{}'", nearest);
}

} // namespace syntax
