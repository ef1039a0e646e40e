// A trace as a PlantUML sequence diagram.
#pragma once

#include <string>
#include <string_view>

#include "evidence/trace.hpp"
#include "model/network.hpp"

namespace report {

[[nodiscard]] std::string trace_plantuml(const model::Network& network, const evidence::Trace& trace,
                                         std::string_view title);

} // namespace report
