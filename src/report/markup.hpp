// Users' text inside HTML and XML.
#pragma once

#include <string>
#include <string_view>

namespace report {

// Fit for an element's content and for an attribute in double quotes. What XML cannot hold is replaced.
[[nodiscard]] std::string escape_markup(std::string_view text);

} // namespace report
