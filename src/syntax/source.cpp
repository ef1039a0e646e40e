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
  const Source& source = *position.source;
  if (source.origin) {
    const auto anchor = std::ranges::upper_bound(source.anchors, position.offset, {}, &Source::Anchor::offset) - 1;
    return text_before({source.origin, anchor->origin_offset + position.offset - anchor->offset});
  }
  return std::string_view{source.text}.substr(0, position.offset);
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
  const std::string_view before = text_before(*this);
  return 1 + static_cast<int>(std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r')));
}

int Position::column() const {
  const std::string_view before = text_before(*this);
  const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; };
  return 1 + static_cast<int>(std::ranges::count_if(before.substr(before.find_last_of("\r\n") + 1), starts_character));
}

std::string Position::to_string() const {
  return source ? fmt::format("{}:{}:{}", source->name, line(), column()) : std::string{};
}

std::string_view Slice::text() const {
  return where.source ? std::string_view{where.source->text}.substr(where.offset, length) : std::string_view{};
}

Slice Slice::sub(std::size_t start, std::size_t count) const {
  start = std::min(start, length);
  return {{where.source, where.offset + static_cast<std::uint32_t>(start)}, std::min(count, length - start)};
}

Slice Slice::trimmed() const {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  const std::size_t first = text().find_first_not_of(blanks);
  return first == std::string_view::npos ? sub(0, 0) : sub(first, text().find_last_not_of(blanks) + 1 - first);
}

Slice whole(const SourcePtr& source) {
  return {{source, 0}, source->text.size()};
}

} // namespace syntax
