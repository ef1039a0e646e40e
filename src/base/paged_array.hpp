// Rows of equal width that never move. Unlike a vector it never holds two copies while it grows;
// unlike std::deque its pages are large and its rows may have any width.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace base {

template <class T>
class PagedArray {
public:
  explicit PagedArray(std::size_t width = 1) : width_{width} {}

  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] T* row(std::size_t i) { return pages_[i / page_rows].get() + i % page_rows * width_; }
  [[nodiscard]] const T* row(std::size_t i) const { return pages_[i / page_rows].get() + i % page_rows * width_; }
  T& operator[](std::size_t i) { return *row(i); }
  const T& operator[](std::size_t i) const { return *row(i); }

  // The new row is not initialised.
  T* add_row() {
    if (size_ % page_rows == 0) {
      pages_.push_back(std::make_unique_for_overwrite<T[]>(page_rows * width_));
    }
    return row(size_++);
  }

  void push_back(const T& item) { *add_row() = item; }

private:
  static constexpr std::size_t page_rows = 4096;

  std::size_t width_;
  std::size_t size_ = 0;
  std::vector<std::unique_ptr<T[]>> pages_;
};

} // namespace base
