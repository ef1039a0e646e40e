// The parts of a line that class, object and state diagrams write alike.
#pragma once

#include "uml_time/text.hpp"

namespace uml_time::plantuml {

// `A -left[#red]-> B : label`. An arrow drawn backwards is turned round.
struct Arrow {
  syntax::Slice source; // Without quotes; with [*], [H] or [H*].
  syntax::Slice target;
  syntax::Slice label;
  int heads = 1;
  bool hidden = false;
  bool inherits = false;
};

[[nodiscard]] std::optional<Arrow> parse_arrow(const syntax::Slice& line);

// A name, or any text in quotes. Empty if there is none.
[[nodiscard]] syntax::Slice scan_name(Scanner& scanner);

// Skips colours, tags and links, and gives the stereotypes among them.
std::vector<syntax::Slice> scan_decorations(Scanner& scanner);

} // namespace uml_time::plantuml
