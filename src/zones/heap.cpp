#include "zones/heap.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"

namespace zones {
namespace {

std::uint32_t add_page_to(base::PageTable& table, std::size_t limit) {
  const std::size_t page = table.add(limit);
  if (page == limit) {
    throw base::LimitReached{"the limit of 60 GiB of zones in one search was reached"};
  }
  return static_cast<std::uint32_t>(page);
}

} // namespace

Heap::Pages::~Pages() {
  for (std::size_t i = 0; i < large_.size() * large_per_page; ++i) {
    delete[] large(static_cast<Handle>(first_large + i));
  }
}

void Heap::add_page() {
  const std::uint32_t start = add_page_to(pages_.small_, first_large / page_granules) * page_granules;
  next_ = std::max(start, 1U); // 0 is Handle::None.
  page_end_ = start + page_granules;
}

Handle Heap::allocate_large(std::size_t bytes) {
  if (free_large_.empty()) {
    free_large_.reserve(large_per_page);
    const std::uint32_t page = add_page_to(pages_.large_, (UINT32_MAX - first_large) / large_per_page);
    for (std::uint32_t i = 0; i < large_per_page; ++i) {
      pages_.large(free_large_.emplace_back(Handle{first_large + page * large_per_page + i})) = nullptr;
    }
  }
  const Handle handle = free_large_.back();
  pages_.large(handle) = new std::byte[bytes + 2 * dbm::slack_bytes];
  free_large_.pop_back();
  return handle;
}

void Heap::release_large(Handle handle) {
  delete[] std::exchange(pages_.large(handle), nullptr);
  free_large_.push_back(handle);
}

} // namespace zones
