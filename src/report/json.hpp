// Results as JSON, described in docs/command-line.md.
#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "report/report.hpp"

namespace report {

// Indented, with a newline at the end. Bytes that are not UTF-8 are replaced, not refused.
[[nodiscard]] std::string json_text(const nlohmann::ordered_json& value);

// With those bytes replaced.
[[nodiscard]] std::string valid_utf8(std::string_view text);

[[nodiscard]] std::string check_json(const Report& report);

[[nodiscard]] std::string exploration_json(const model::Network& network, const evidence::Exploration& exploration);

// For a command that could give no result.
[[nodiscard]] std::string failure_json(std::string_view verdict, const syntax::Diagnostic& diagnostic);

} // namespace report
