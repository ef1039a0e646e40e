// The default memory limit: stop with `unknown` a little before the kernel would kill the process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace cli {

// Nine tenths of the least of the machine's available memory and the limits of the process's control groups.
// `root` holds proc/ and sys/.
[[nodiscard]] std::optional<std::uint64_t> usable_memory(const std::filesystem::path& root = "/");

// The cores that the machine or container lets this process use.
[[nodiscard]] std::size_t usable_cores(const std::filesystem::path& root = "/");

} // namespace cli
