// Exact times in the units that an engineer would write.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "evidence/window.hpp"
#include "model/network.hpp"

namespace evidence {

struct TimeUnit {
  std::string_view name; // Empty if the model's times have no unit.
  std::int64_t per_second = 1;

  // The largest of s, ms, us and ns in which `time` is at least 1.
  [[nodiscard]] static TimeUnit fitting(const model::Network& network, const Exact& time);

  [[nodiscard]] std::string text(const Exact& time) const;
};

// In the unit that fits it.
[[nodiscard]] std::string time_text(const model::Network& network, const Exact& time);

// "[2 ms, 5 ms)", or "(2, inf)".
[[nodiscard]] std::string window_text(const model::Network& network, const Window& window);

} // namespace evidence
