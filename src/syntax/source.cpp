#include "syntax/source.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <string_view>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "syntax/diagnostic.hpp"

namespace syntax {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{1} << 30U;

std::string_view text_before(const Position& position) {
  return std::string_view{position.source->text}.substr(0, position.offset);
}

} // namespace

SourcePtr make_source(std::string name, std::string text) {
  if (constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF"; text.starts_with(byte_order_mark)) {
    text.erase(0, byte_order_mark.size());
  }
  return std::make_shared<const Source>(Source{std::move(name), std::move(text)});
}

SourcePtr read_source(const std::filesystem::path& path) {
  std::ifstream file{path, std::ios::binary};
  std::string text;
  std::array<char, 65536> block;
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
    if (text.size() > max_file_bytes) {
      throw InputError{{}, fmt::format("{} is larger than the limit of 1 GiB", path.string())};
    }
  }
  if (!file.eof()) {
    throw InputError{{}, fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno))};
  }
  return make_source(path.string(), std::move(text));
}

int Position::line() const {
  return 1 + static_cast<int>(std::ranges::count(text_before(*this), '\n'));
}

int Position::column() const {
  const std::string_view before = text_before(*this);
  const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; };
  return 1 + static_cast<int>(std::ranges::count_if(before.substr(before.rfind('\n') + 1), starts_character));
}

std::string Position::to_string() const {
  return source ? fmt::format("{}:{}:{}", source->name, line(), column()) : std::string{};
}

} // namespace syntax
