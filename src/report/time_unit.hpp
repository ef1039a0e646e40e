// Arithmetic and units for the exact times that traces and answers hold as text.
#pragma once

#include <string>

#include "evidence/time_unit.hpp"

namespace report {

[[nodiscard]] evidence::Exact exact(std::string_view time);

// In the unit that fits it.
[[nodiscard]] std::string duration_text(const model::Network& network, const std::string& time);

[[nodiscard]] std::string difference(const std::string& later, const std::string& earlier);

// For drawing only.
[[nodiscard]] double approximate(const std::string& time);

} // namespace report
