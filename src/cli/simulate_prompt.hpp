// The prompt of `gnomon simulate --interactive`.
#pragma once

#include <iosfwd>

#include "cli/session.hpp"
#include "evidence/simulator.hpp"

namespace cli {

// Starts where the script ends, and reads commands until `quit` or the end of the input. Returns the run.
[[nodiscard]] evidence::Trace prompt(const model::Network& network, const evidence::Script& start, std::istream& input,
                                     Session& session);

} // namespace cli
