#include "evidence/stored_file.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "syntax/diagnostic.hpp"

namespace evidence {
namespace {

std::string tag(FileFormat format) {
  return fmt::format("gnomon-{}", format.name);
}

// What follows the library's own code or position.
std::string cause(const std::exception& error, std::string_view separator) {
  constexpr std::size_t longest = 200;
  const std::string_view text = error.what();
  const std::size_t start = text.find(separator);
  return std::string{text.substr(start == text.npos ? 0 : start + separator.size(), longest)};
}

} // namespace

nlohmann::ordered_json file_header(FileFormat format, const std::string& model_hash) {
  return {{"format", tag(format)}, {"version", format.version}, {"model", model_hash}};
}

std::string file_text(const nlohmann::ordered_json& document) {
  return document.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

void read_file(const syntax::SourcePtr& file, FileFormat format, const std::function<void(nlohmann::json&)>& read) {
  const auto refusal = [&](std::size_t offset, const std::string& reason) {
    return syntax::InputError{{file, static_cast<std::uint32_t>(std::min(offset, file->text.size()))},
                              fmt::format("cannot read this {}: {}", format.name, reason),
                              fmt::format("save the {} again with this version of gnomon", format.name)};
  };
  try {
    nlohmann::json document = nlohmann::json::parse(file->text);
    if (!document.is_object() || document["format"] != tag(format)) {
      throw refusal(0, fmt::format("its \"format\" is not \"{}\"", tag(format)));
    }
    if (const auto version = document.at("version").get<std::int64_t>(); version != format.version) {
      throw refusal(0, fmt::format("its format has version {}, not {}", version, format.version));
    }
    read(document);
  } catch (const nlohmann::json::parse_error& error) {
    throw refusal(error.byte - 1, cause(error, ": "));
  } catch (const nlohmann::json::exception& error) {
    throw refusal(0, cause(error, "] "));
  } catch (const std::invalid_argument& error) {
    throw refusal(0, error.what());
  }
}

nlohmann::json& array_at(nlohmann::json& object, const char* key) {
  nlohmann::json& value = object.at(key);
  if (!value.is_array()) {
    throw std::invalid_argument{fmt::format("\"{}\" is not an array", key)};
  }
  return value;
}

} // namespace evidence
