// Input text, and places in it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

namespace syntax {

struct Source {
  std::string name;
  std::string text; // UTF-8, without a byte-order mark.
};

using SourcePtr = std::shared_ptr<const Source>;

[[nodiscard]] SourcePtr make_source(std::string name, std::string text);

// Throws InputError if the file cannot be read or is past the size limit.
[[nodiscard]] SourcePtr read_source(const std::filesystem::path& path);

struct Position {
  SourcePtr source; // Null for what no file contains.
  std::uint32_t offset = 0;

  // Both count from 1, columns in characters. They scan the text: not for inner loops. Require a source.
  [[nodiscard]] int line() const;
  [[nodiscard]] int column() const;

  // "file:line:column", or empty without a source.
  [[nodiscard]] std::string to_string() const;
};

} // namespace syntax
