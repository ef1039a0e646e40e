// Exact times in the units that an engineer would write.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "evidence/trace.hpp"

namespace report {

struct TimeUnit {
  std::string_view name; // Empty if the model's times have no unit.
  std::int64_t per_second = 1;

  // The largest of s, ms, us and ns in which `time` is at least 1.
  [[nodiscard]] static TimeUnit fitting(const model::Network& network, const evidence::Number& time);

  [[nodiscard]] std::string text(const evidence::Number& time) const;
};

// In the unit that fits it.
[[nodiscard]] std::string duration_text(const model::Network& network, const evidence::Number& time);

[[nodiscard]] evidence::Number difference(const evidence::Number& later, const evidence::Number& earlier);

// For drawing only.
[[nodiscard]] double approximate(const evidence::Number& time);

} // namespace report
