#include "zones/discrete_cycles.hpp"

#include <numeric>

namespace zones {

std::vector<bool> reaching_cycles(std::size_t nodes, const std::deque<Arc>& arcs) {
  std::vector<std::uint32_t> successors(nodes);
  std::vector<std::size_t> first_into(nodes + 1);
  for (const auto& [from, to] : arcs) {
    ++successors[from];
    ++first_into[to];
  }
  std::partial_sum(first_into.begin(), first_into.end(), first_into.begin());
  std::vector<std::uint32_t> sources(arcs.size());
  for (const auto& [from, to] : arcs) {
    sources[--first_into[to]] = from;
  }
  std::vector<bool> remains(nodes, true);
  std::vector<std::uint32_t> sinks;
  for (std::uint32_t node = 0; node < nodes; ++node) {
    if (successors[node] == 0) {
      sinks.push_back(node);
    }
  }
  while (!sinks.empty()) {
    const std::uint32_t node = sinks.back();
    sinks.pop_back();
    remains[node] = false;
    for (std::size_t i = first_into[node]; i < first_into[node + 1]; ++i) {
      if (--successors[sources[i]] == 0) {
        sinks.push_back(sources[i]);
      }
    }
  }
  return remains;
}

} // namespace zones
