// A sweep as a table, as JSON, and as a web page with a plot for each query.
#pragma once

#include <string>

#include "evidence/sweep.hpp"

namespace report {

[[nodiscard]] std::string sweep_text(const evidence::Sweep& sweep);
[[nodiscard]] std::string sweep_json(const evidence::Sweep& sweep, const std::string& model);
[[nodiscard]] std::string sweep_page(const evidence::Sweep& sweep, const std::string& model);

} // namespace report
