// Files that are written whole or not at all: the text goes to a temporary beside the file, which is then renamed.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <stdexcept>
#include <string_view>

namespace base {

// The message names the file and the cause.
class OutputError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

// If writing fails or `write` throws, the old file stays as it was. A symbolic link is followed and kept.
// "-" is standard output; devices and pipes are written in place. Throws OutputError.
void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);
void write_file(const std::filesystem::path& path, std::string_view text);

} // namespace base
