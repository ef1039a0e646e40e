// The arrays that a file must declare. A network has only runs of slots, so they are found again from the names of
// the slots and from the indexed accesses.
#pragma once

#include <string>
#include <vector>

#include "formats/export/draft.hpp"

namespace formats::writing {

struct Run {
  std::uint32_t first = 0;
  std::uint32_t size = 1;
  bool is_array = false;
  std::string name;
};

// For each slot, its run. Slots that one declaration of the target, if any, cannot describe are runs of their own.
[[nodiscard]] std::vector<Run> variable_runs(const model::Network& network, std::optional<Target> target);
[[nodiscard]] std::vector<Run> clock_runs(const model::Network& network);

// `choose(i)` for the value i of `index`, which lies in [begin, end), found by bisection.
[[nodiscard]] Expr look_up(const Expr& index, std::int64_t begin, std::int64_t end,
                           const std::function<Expr(std::int64_t)>& choose);

} // namespace formats::writing
