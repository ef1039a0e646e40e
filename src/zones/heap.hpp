// Memory for zones and signatures: blocks with no header, named by 32-bit handles, with dbm::slack_bytes to spare on
// both sides. Small ones come from free lists; large ones from malloc, which can merge them when they are freed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

namespace zones {

enum class Handle : std::uint32_t { None };

class Heap {
public:
  [[nodiscard]] std::byte* operator[](Handle handle) const {
    const auto bits = static_cast<std::uint32_t>(handle);
    if (bits >= first_large) [[unlikely]] {
      return large_address(bits);
    }
    return pages_[bits >> page_shift] + (bits & (page_granules - 1)) * granule;
  }

  // Throws base::LimitReached.
  [[nodiscard]] Handle allocate(std::size_t bytes) {
    if (bytes > largest_small) [[unlikely]] {
      return allocate_large(bytes);
    }
    Handle& first_free = free_[granules(bytes)];
    if (first_free == Handle::None) {
      return carve(granules(bytes));
    }
    const Handle handle = first_free;
    std::memcpy(&first_free, (*this)[handle], sizeof handle);
    return handle;
  }

  // `bytes` is what it was allocated with.
  void release(Handle handle, std::size_t bytes) {
    if (bytes > largest_small) [[unlikely]] {
      release_large(handle);
      return;
    }
    std::memcpy((*this)[handle], &free_[granules(bytes)], sizeof handle);
    free_[granules(bytes)] = handle;
  }

private:
  static constexpr std::size_t granule = 16;
  static constexpr std::size_t largest_small = 1024;
  static constexpr std::uint32_t page_shift = 13;
  static constexpr std::uint32_t page_granules = 1U << page_shift;
  static constexpr std::uint32_t first_large = 0xF000'0000;

  static constexpr std::size_t granules(std::size_t bytes) { return (bytes + granule - 1) / granule; }

  Handle carve(std::size_t count) {
    if (next_ + count > page_end_) {
      add_page();
    }
    next_ += static_cast<std::uint32_t>(count);
    return static_cast<Handle>(next_ - count);
  }
  void add_page();
  [[nodiscard]] std::byte* large_address(std::uint32_t bits) const;
  Handle allocate_large(std::size_t bytes);
  void release_large(Handle handle);

  std::vector<std::byte*> pages_;
  std::vector<std::unique_ptr<std::byte[]>> owned_pages_;
  std::uint32_t next_ = 0;
  std::uint32_t page_end_ = 0;
  std::array<Handle, largest_small / granule + 1> free_{}; // By size in granules; a free block holds the next.
  std::vector<std::unique_ptr<std::byte[]>> large_;
  std::vector<Handle> free_large_;
};

} // namespace zones
