#include "product/state_table.hpp"

#include <algorithm>
#include <array>

#include "base/errors.hpp"

namespace product {

StateId StateTable::add(State key, std::uint64_t key_hash, std::size_t position) {
  std::ranges::copy(key, keys_.add_row());
  slots_[position] = tag(key_hash) | static_cast<std::uint32_t>(size());
  if (size() * 8 > slots_.size() * 5) {
    grow();
  }
  return static_cast<StateId>(size() - 1);
}

void StateTable::grow() {
  if (mask_ == UINT32_MAX) {
    throw base::LimitReached{"the limit of 2.6 billion discrete states was reached"};
  }
  mask_ = mask_ * 2 + 1;
  slots_ = std::vector<std::uint32_t>{}; // The keys suffice to refill it, so the two never coexist.
  slots_.resize(std::size_t{mask_} + 1);
  std::array<std::uint64_t, 32> hashes{};
  for (std::size_t first = 0; first < size(); first += hashes.size()) {
    const std::size_t count = std::min(hashes.size(), size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = hash((*this)[static_cast<StateId>(first + i)]);
      prefetch(hashes[i]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      std::size_t position = hashes[i] & mask_;
      while (slots_[position] != 0) {
        position = (position + 1) & mask_;
      }
      slots_[position] = tag(hashes[i]) | static_cast<std::uint32_t>(first + i + 1);
    }
  }
}

} // namespace product
