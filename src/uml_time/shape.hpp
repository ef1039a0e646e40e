// Turns a machine as it was drawn into a well-formed one.
// Afterwards: each region that can be entered by default has one initial vertex with one plain arrow into it; no arrow
// from a pseudostate or into a join has a trigger; each pseudostate but history has a way out; no arrow joins sibling
// regions; pseudostates other than choices form no cycle; names are unique; and a state precedes those inside it.
#pragma once

#include "uml_time/design.hpp"

namespace uml_time {

enum class Rigour : std::uint8_t {
  Strict,  // A flaw is an error.
  Lenient, // A flaw with a likely meaning gets that meaning, and a warning.
};

// Throws InputError.
void make_well_formed(Machine& machine, Rigour rigour, std::vector<syntax::Diagnostic>& warnings);

} // namespace uml_time
