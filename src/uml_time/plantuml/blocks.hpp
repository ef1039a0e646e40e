// The first pass over a PlantUML file: finds its blocks and queries, follows includes, expands simple macros, and takes
// out comments, notes and styling. What remains of a block are the lines that say something about the design.
#pragma once

#include "uml_time/design.hpp"

namespace uml_time::plantuml {

// What stands in a line for PlantUML's \n, \l and \r.
constexpr char line_break = '\r';

struct Block {
  Name name; // May be empty; its place is that of @startuml.
  std::vector<syntax::Slice> lines;

  [[nodiscard]] bool is_system() const;
};

// Adds to the queries and warnings of `design`, and says whether it is a sketch. Throws InputError.
[[nodiscard]] std::vector<Block> read_blocks(const syntax::SourcePtr& file, Design& design);

} // namespace uml_time::plantuml
