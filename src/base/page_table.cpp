#include "base/page_table.hpp"

#include <algorithm>
#include <new>

#include <sys/mman.h>

namespace base {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20U;

std::size_t round_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit * unit;
}

} // namespace

Bytes allocate_bytes(std::size_t count) {
  const std::size_t alignment = count >= huge_page ? huge_page : cache_line;
  count = round_up(count, alignment);
  Bytes bytes{static_cast<std::byte*>(std::aligned_alloc(alignment, count))};
  if (!bytes) {
    throw std::bad_alloc{};
  }
#ifdef MADV_HUGEPAGE
  if (alignment == huge_page) {
    madvise(bytes.get(), count, MADV_HUGEPAGE);
  }
#endif
  return bytes;
}

std::byte* Arena::allocate(std::size_t count) {
  count = round_up(count, cache_line);
  const std::scoped_lock lock{mutex_};
  if (count > left_) {
    const std::size_t chunk = total_ < 4 * huge_page ? count : round_up(8 * count, 4 * huge_page);
    next_ = chunks_.emplace_back(allocate_bytes(chunk)).get();
    left_ = chunk;
    total_ += chunk;
  }
  left_ -= count;
  next_ += count;
  return next_ - count;
}

std::size_t PageTable::add(std::size_t limit) {
  const std::scoped_lock lock{mutex_};
  const std::size_t page = size();
  if (page >= limit) {
    return limit;
  }
  if (versions_.empty() || page == versions_.back().size()) {
    std::vector<std::byte*> larger = versions_.empty() ? std::vector<std::byte*>{} : versions_.back();
    larger.resize(std::max<std::size_t>(16, 2 * page));
    pages_.store(versions_.emplace_back(std::move(larger)).data(), std::memory_order_release);
  }
  versions_.back()[page] = arena_.allocate(page_bytes_);
  size_.store(page + 1, std::memory_order_release);
  return page;
}

} // namespace base
