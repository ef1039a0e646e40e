#pragma once

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

namespace zones {

using Arc = std::pair<std::uint32_t, std::uint32_t>;

// The nodes from which a cycle can be reached: what is left when those without successors are removed, repeatedly.
[[nodiscard]] std::vector<bool> reaching_cycles(std::size_t nodes, const std::deque<Arc>& arcs);

} // namespace zones
