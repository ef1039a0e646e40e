#include "evidence/time_unit.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace evidence {

TimeUnit TimeUnit::fitting(const model::Network& network, const Exact& time) {
  if (!network.in_seconds) {
    return {};
  }
  constexpr std::array units{TimeUnit{"s", 1}, TimeUnit{"ms", 1'000}, TimeUnit{"us", 1'000'000},
                             TimeUnit{"ns", 1'000'000'000}};
  const Exact seconds = std::max(time, -time);
  for (const TimeUnit& unit : units) {
    if (seconds == 0 || seconds * unit.per_second >= 1) {
      return unit;
    }
  }
  return units.back();
}

std::string TimeUnit::text(const Exact& time) const {
  const std::string number = (time * per_second).to_string();
  return name.empty() ? number : fmt::format("{} {}", number, name);
}

std::string time_text(const model::Network& network, const Exact& time) {
  return TimeUnit::fitting(network, time).text(time);
}

std::string window_text(const model::Network& network, const Window& window) {
  return fmt::format("{}{}, {}{}", window.lower_strict ? '(' : '[', time_text(network, window.lower),
                     window.upper ? time_text(network, *window.upper) : "inf",
                     window.upper && !window.upper_strict ? ']' : ')');
}

} // namespace evidence
