#pragma once

#include <string>

#include "model/network.hpp"

namespace evidence {

// 32 hexadecimal digits that identify a network's names and behaviour. Comments, layout, file names and what
// parsing a query adds to the network do not count. It guards against mix-ups; no proof rests on it.
[[nodiscard]] std::string model_hash(const model::Network& network);

} // namespace evidence
