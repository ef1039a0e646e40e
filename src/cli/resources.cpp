#include "cli/resources.hpp"

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include <sched.h>

namespace cli {
namespace {

namespace fs = std::filesystem;

// A limit may be set on any group from the root down to the process's own. "max" reads as no number.
void add_group_limits(fs::path folder, const fs::path& group, const char* file, std::vector<std::uint64_t>& limits) {
  for (const fs::path& part : group) {
    folder /= part.relative_path();
    if (std::uint64_t bytes = 0; std::ifstream{folder / file} >> bytes) {
      limits.push_back(bytes);
    }
  }
}

} // namespace

std::optional<std::uint64_t> usable_memory(const fs::path& root) {
  std::vector<std::uint64_t> limits;
  std::ifstream machine{root / "proc/meminfo"};
  for (std::string word; machine >> word;) {
    if (std::uint64_t kibibytes = 0; word == "MemAvailable:" && machine >> kibibytes) {
      limits.push_back(kibibytes << 10U);
      break;
    }
  }
  // Lines are "id:controllers:group"; version 2 names no controllers.
  std::ifstream groups{root / "proc/self/cgroup"};
  for (std::string id, controllers, group;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group);) {
    if (controllers.empty()) {
      add_group_limits(root / "sys/fs/cgroup", group, "memory.max", limits);
    } else if (controllers == "memory") {
      add_group_limits(root / "sys/fs/cgroup/memory", group, "memory.limit_in_bytes", limits);
    }
  }
  return limits.empty() ? std::nullopt : std::optional{std::ranges::min(limits) / 10 * 9};
}

std::size_t usable_cores(const fs::path& root) {
  cpu_set_t allowed;
  std::size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                          ? static_cast<std::size_t>(CPU_COUNT(&allowed))
                          : std::thread::hardware_concurrency();
  // A container sees its own group at the root. "max" reads as no number.
  if (std::size_t quota = 0, period = 0;
      std::ifstream{root / "sys/fs/cgroup/cpu.max"} >> quota >> period && period > 0) {
    cores = std::min(cores, (quota + period - 1) / period);
  }
  return std::max<std::size_t>(cores, 1);
}

} // namespace cli
