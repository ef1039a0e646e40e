// What an answer cost. Reports print whatever is here, so a new counter needs no change to them.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace base {

struct Statistics {
  std::string algorithm;
  double seconds = 0;
  std::map<std::string, std::uint64_t> counters; // Keys in snake_case, such as stored_zones.
};

} // namespace base
