#pragma once

#include <cstdint>

#include "base/errors.hpp"

namespace base {

// The one limit past which a cheaper method can still help.
class MemoryLimitReached : public LimitReached {
public:
  using LimitReached::LimitReached;
};

// Gives what was freed back to the system first, so that an earlier search does not count against this one.
[[nodiscard]] std::uint64_t resident_bytes_once_trimmed();

} // namespace base
