// Numbered blocks of memory that never move. Any thread may add one while others read.
// Past the first few megabytes the blocks lie in huge pages: a search's lookups are random, and with small pages
// they wait for the address translation as long as for the data.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <vector>

namespace base {

struct FreeBytes {
  void operator()(void* bytes) const { std::free(bytes); }
};
using Bytes = std::unique_ptr<std::byte, FreeBytes>;

// Not initialised, aligned to a cache line, and in huge pages if it is that large. Throws std::bad_alloc.
[[nodiscard]] Bytes allocate_bytes(std::size_t count);

// Carves blocks that all live as long as it does. Thread-safe.
class Arena {
public:
  [[nodiscard]] std::byte* allocate(std::size_t count);

private:
  std::mutex mutex_;
  std::vector<Bytes> chunks_;
  std::byte* next_ = nullptr;
  std::size_t left_ = 0;
  std::size_t total_ = 0;
};

class PageTable {
public:
  PageTable(Arena& arena, std::size_t page_bytes) : arena_{arena}, page_bytes_{page_bytes} {}

  [[nodiscard]] std::byte* operator[](std::size_t page) const { return pages_.load(std::memory_order_acquire)[page]; }
  [[nodiscard]] std::size_t size() const { return size_.load(std::memory_order_acquire); }

  // The number of a new page, which is not initialised; or `limit` if there are that many already.
  std::size_t add(std::size_t limit);

private:
  Arena& arena_;
  std::size_t page_bytes_;
  std::atomic<std::byte* const*> pages_ = nullptr;
  std::atomic<std::size_t> size_ = 0;
  std::mutex mutex_;
  std::vector<std::vector<std::byte*>> versions_; // A reader may still hold an outgrown one.
};

} // namespace base
