// What saved traces and certificates share: JSON that opens with its format, its version and the model's hash.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "syntax/source.hpp"

namespace evidence {

struct FileFormat {
  std::string_view name; // Such as "trace".
  int version = 1;
};

[[nodiscard]] nlohmann::ordered_json file_header(FileFormat format, const std::string& model_hash);

// Indented, with a newline at the end. Bytes that are not UTF-8 are replaced.
[[nodiscard]] std::string file_text(const nlohmann::ordered_json& document);

// Checks the format and version, and hands the document to `read`, which may take it apart and may throw
// std::invalid_argument. Throws syntax::InputError.
void read_file(const syntax::SourcePtr& file, FileFormat format, const std::function<void(nlohmann::json&)>& read);

// The elements of the array `object[key]`. Throws what read_file expects.
[[nodiscard]] nlohmann::json& array_at(nlohmann::json& object, const char* key);

} // namespace evidence
