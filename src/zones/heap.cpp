#include "zones/heap.hpp"

#include "base/errors.hpp"
#include "dbm/kernels/shape.hpp"

namespace zones {
namespace {

std::unique_ptr<std::byte[]> with_slack(std::size_t bytes) {
  return std::make_unique_for_overwrite<std::byte[]>(bytes + 2 * dbm::slack_bytes);
}

[[noreturn]] void run_out() {
  throw base::LimitReached{"the limit of 60 GiB of zones in one search was reached"};
}

} // namespace

void Heap::add_page() {
  if (page_end_ == first_large) {
    run_out();
  }
  pages_.push_back(owned_pages_.emplace_back(with_slack(page_granules * granule)).get() + dbm::slack_bytes);
  next_ = page_end_ == 0 ? 1 : page_end_; // 0 is Handle::None.
  page_end_ += page_granules;
}

std::byte* Heap::large_address(std::uint32_t bits) const {
  return large_[bits - first_large].get() + dbm::slack_bytes;
}

Handle Heap::allocate_large(std::size_t bytes) {
  if (free_large_.empty()) {
    if (large_.size() == UINT32_MAX - first_large) {
      run_out();
    }
    free_large_.push_back(static_cast<Handle>(first_large + large_.size()));
    large_.emplace_back();
  }
  const Handle handle = free_large_.back();
  large_[static_cast<std::uint32_t>(handle) - first_large] = with_slack(bytes);
  free_large_.pop_back();
  return handle;
}

void Heap::release_large(Handle handle) {
  large_[static_cast<std::uint32_t>(handle) - first_large].reset();
  free_large_.push_back(handle);
}

} // namespace zones
