// What the renamings of a symmetry make of a goal. A search of representatives meets some image of the goal wherever
// the full search meets the goal itself.
#pragma once

#include "reductions/symmetry.hpp"

namespace reductions {

struct Image {
  model::Expr goal; // Holds in a renamed state just where (a part of) the first goal holds in the state itself.
  Renaming renaming;
};

// Their disjunction is symmetric. Nothing if there are too many, or if the goal computes with ids, calls a function or
// indexes an array that is renamed.
[[nodiscard]] std::optional<std::vector<Image>> images_of(const model::Network& network, const Symmetry& symmetry,
                                                          const model::Expr& goal);

} // namespace reductions
