// The two kinds of block. Both readers throw InputError.
#pragma once

#include "uml_time/plantuml/blocks.hpp"
#include "uml_time/prose.hpp"

namespace uml_time::plantuml {

// Adds enumerations, classes, objects, threads and links. `machines` names the other blocks, which need no class.
void read_system(const Block& block, const std::vector<std::string>& machines, Design& design);

// The machine as drawn. In a sketch, what is not understood goes to `unread` or to the design's warnings.
[[nodiscard]] Machine read_machine(const Block& block, Design& design, Unread& unread);

} // namespace uml_time::plantuml
