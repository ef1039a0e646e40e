// Small random designs in PlantUML that use every construct.
// An arrow with the guard [true] is meant to be local, which PlantUML cannot say.
#pragma once

#include <cstdint>
#include <string>

namespace interpreter {

[[nodiscard]] std::string random_design(std::uint64_t seed);

} // namespace interpreter
