// The order of the BDD variables, from the structure of the code.
#pragma once

#include <map>

#include "symbolic/split.hpp"

namespace symbolic {

struct Bit {
  model::VariableId slot{};
  std::size_t significance = 0;
};

// All the bits of the slots that have a width, from the top. `predicates` count like the network's own code.
[[nodiscard]] std::vector<Bit> choose_order(const model::Network& network, std::span<const model::Expr> predicates,
                                            const std::map<model::VariableId, std::size_t>& widths);

} // namespace symbolic
