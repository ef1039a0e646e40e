// Small random designs in PlantUML that use every construct.
// An arrow with the guard [true] is meant to be local, which PlantUML cannot say.
#pragma once

#include <cstdint>
#include <string>

namespace interpreter {

[[nodiscard]] std::string random_design(std::uint64_t seed);

// With arrays, references, pre-emption, mutexes, restarts and the like.
[[nodiscard]] std::string random_firmware(std::uint64_t seed);

} // namespace interpreter
