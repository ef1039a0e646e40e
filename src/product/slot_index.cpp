#include "product/slot_index.hpp"

#include <bit>
#include <cstring>

#include "base/errors.hpp"

namespace product {

void SlotIndex::reset(std::size_t capacity) {
  const std::size_t slots = std::bit_ceil((capacity + 4) / 5 * 8);
  if (slots - 1 > UINT32_MAX) {
    throw base::LimitReached{"the limit of 2.6 billion discrete states was reached"};
  }
  bytes_.reset(); // The keys suffice to refill it, so the old and the new never coexist.
  bytes_ = base::allocate_bytes(slots * sizeof(std::uint32_t));
  std::memset(bytes_.get(), 0, slots * sizeof(std::uint32_t));
  mask_ = static_cast<std::uint32_t>(slots - 1);
}

} // namespace product
