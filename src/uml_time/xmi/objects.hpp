// Objects and links, from instance specifications or else from the parts and connectors of composite classes.
#pragma once

#include "uml_time/xmi/classes.hpp"

namespace uml_time::xmi {

// Gives the machines that the objects run. If there are none, it adds nothing. Throws InputError.
[[nodiscard]] std::vector<Element> read_objects(Store& store, Classes& classes, Design& design);

} // namespace uml_time::xmi
