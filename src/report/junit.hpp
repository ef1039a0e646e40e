// Verdicts as JUnit XML, for CI servers: one test case for each query.
#pragma once

#include <string>

#include "report/report.hpp"

namespace report {

// A query that fails is a failure. One without an answer is an error, so that no server shows it as passed.
[[nodiscard]] std::string junit_xml(const Report& report);

} // namespace report
