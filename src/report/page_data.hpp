// What the page's script draws. page/types.d.ts describes it.
#pragma once

#include <span>
#include <string>

#include "evidence/trace.hpp"
#include "model/network.hpp"

namespace report {

struct TitledTrace {
  std::string title;
  evidence::Trace trace;
};

// JSON without a `<`, so that it can stand in a script element. Runs dot if there is a trace.
[[nodiscard]] std::string page_data(const model::Network& network, std::span<const TitledTrace> traces);

} // namespace report
