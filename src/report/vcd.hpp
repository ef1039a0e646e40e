// A trace as a value change dump (IEEE 1364), for waveform viewers.
#pragma once

#include <string>
#include <string_view>

#include "evidence/trace.hpp"
#include "model/network.hpp"

namespace report {

// States and enumerations are `string` variables, an extension of GTKWave's. The time scale is the coarsest in
// which every time is whole; if there is none, times are rounded and a comment says so.
[[nodiscard]] std::string trace_vcd(const model::Network& network, const evidence::Trace& trace,
                                    std::string_view title);

} // namespace report
