#pragma once

#include <string_view>

namespace report {

[[nodiscard]] std::string_view version();

} // namespace report
