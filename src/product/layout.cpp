#include "product/layout.hpp"

#include <algorithm>
#include <bit>

namespace product {

Layout::Layout(const model::Network& network) : fault_{place(0, static_cast<int>(model::FaultKind::Overflow))} {
  for (const model::Process& process : network.processes) {
    processes_.push_back(place(0, std::max<std::int64_t>(std::ssize(process.locations) - 1, 0)));
  }
  for (const model::Variable& variable : network.variables) {
    variables_.push_back(variable.storage == model::Storage::State ? place(variable.min, variable.max) : Field{});
  }
}

Field Layout::place(std::int64_t min, std::int64_t max) {
  constexpr std::uint32_t word_bits = 64;
  constexpr std::size_t words_searched = 8;
  const auto bits = static_cast<std::uint32_t>(std::bit_width(static_cast<Word>(max) - static_cast<Word>(min)));
  if (bits == 0) {
    return {.min = min};
  }
  std::size_t word = words() - std::min(words(), words_searched);
  while (word < words() && free_bits_[word] < bits) {
    ++word;
  }
  if (word == words()) {
    free_bits_.push_back(word_bits);
  }
  const std::uint32_t shift = word_bits - free_bits_[word];
  free_bits_[word] -= bits;
  return {static_cast<std::uint32_t>(word), shift, ~Word{0} >> (word_bits - bits), min};
}

} // namespace product
