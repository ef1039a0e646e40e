// One page that needs nothing else. The verdicts are plain HTML, so they show even where scripts are blocked;
// the script of page/ draws the traces.
#pragma once

#include <string>

#include "report/report.hpp"

namespace report {

[[nodiscard]] std::string html_page(const Report& report);

} // namespace report
