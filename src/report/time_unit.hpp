// Exact times in the units that an engineer would write.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/network.hpp"

namespace report {

struct TimeUnit {
  std::string_view name; // Empty if the model's times have no unit.
  std::int64_t per_second = 1;

  // The largest of s, ms, us and ns in which `time` is at least 1.
  [[nodiscard]] static TimeUnit fitting(const model::Network& network, const std::string& time);

  [[nodiscard]] std::string text(const std::string& time) const;
};

// In the unit that fits it.
[[nodiscard]] std::string duration_text(const model::Network& network, const std::string& time);

[[nodiscard]] std::string difference(const std::string& later, const std::string& earlier);

// For drawing only.
[[nodiscard]] double approximate(const std::string& time);

} // namespace report
