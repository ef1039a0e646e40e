// Remembers the zones of each discrete state by their signatures, packed for linear scans. With each signature goes
// a handle, which is the search's to use.
// Invariant: within a discrete state, no signature covers another.
#pragma once

#include <cstring>
#include <vector>

#include "base/paged_array.hpp"
#include "zones/abstraction.hpp"

namespace zones {

using product::StateId;

class PassedList {
public:
  struct Record {
    Handle shape{};
    Handle bucket{};
    std::uint32_t count : 23 = 0;
    std::uint32_t capacity_class : 6 = 0;
    // The search's.
    std::uint32_t queued : 1 = 0;
    std::uint32_t expanded : 1 = 0;
  };

  explicit PassedList(Abstraction& abstraction) : abstraction_{abstraction}, keys_{abstraction.system.words()} {}

  [[nodiscard]] const product::StateTable& keys() const { return keys_; }
  [[nodiscard]] std::uint64_t stored() const { return stored_; }
  [[nodiscard]] Record& operator[](StateId state) { return records_[base::index(state)]; }
  [[nodiscard]] const dbm::Shape& shape(const Record& record) const { return abstraction_.shapes[record.shape]; }

  // A state that is new has no zone yet, and may never get one.
  StateId find(Key key, std::uint64_t hash) {
    const auto [state, is_new] = keys_.insert(key, hash);
    if (is_new) {
      records_.push_back({abstraction_.shapes.find(key)});
    }
    return state;
  }

  void prefetch(const Record& record) const {
    __builtin_prefetch(&shape(record));
    if (record.count != 0) {
      __builtin_prefetch(heap_[record.bucket]);
    }
  }

  // Whether a stored signature covers the one in the mover's workspace. If none does, insert() may follow.
  [[nodiscard]] bool covers(const Record& record, const dbm::Shape& shape) {
    covered_count_ = 0;
    if (record.count == 0) {
      return false;
    }
    const dbm::Bucket bucket{heap_[record.bucket], record.count, stride(shape), shape.signature_bytes()};
    covered_count_ =
        abstraction_.mover.kernels().scan(bucket, abstraction_.mover.workspace().signature(), covered_.data());
    return covered_count_ == dbm::Kernels::is_covered;
  }

  // Stores the signature that covers() just compared, and calls `evict` with the handle of each that it covers.
  template <class Evict>
  void insert(Record& record, const dbm::Shape& shape, Handle handle, Evict evict) {
    const std::size_t bytes = stride(shape);
    for (std::size_t i = 0; i < covered_count_; ++i) {
      evict(this->handle(record, shape, covered_[i]));
      std::byte* entries = heap_[record.bucket];
      if (covered_[i] != --record.count) {
        std::memcpy(entries + covered_[i] * bytes, entries + record.count * bytes, bytes);
      }
    }
    if (record.count == capacity(record.capacity_class)) {
      grow(record, bytes);
    }
    std::memcpy(heap_[record.bucket] + record.count * bytes, abstraction_.mover.workspace().signature(), bytes);
    this->handle(record, shape, record.count++) = handle;
    stored_ += 1 - covered_count_;
  }

  [[nodiscard]] Handle& handle(const Record& record, const dbm::Shape& shape, std::size_t entry) {
    return *reinterpret_cast<Handle*>(heap_[record.bucket] + (entry + 1) * stride(shape) - sizeof(Handle));
  }

private:
  // An entry is a signature, padding that keeps lanes aligned, and a handle.
  [[nodiscard]] static std::size_t stride(const dbm::Shape& shape) {
    const std::size_t alignment = shape.lanes == dbm::Lanes::Plain64 ? 8 : 4;
    return (shape.signature_bytes() + sizeof(Handle) + alignment - 1) & ~(alignment - 1);
  }
  // 0, 1, 2, 3, 4, 6, 8, 12, ...
  [[nodiscard]] static std::size_t capacity(std::size_t capacity_class) {
    return capacity_class < 2 ? capacity_class : (2 + capacity_class % 2) << (capacity_class / 2 - 1);
  }
  void grow(Record& record, std::size_t entry_bytes);

  Abstraction& abstraction_;
  product::StateTable keys_;
  base::PagedArray<Record> records_;
  Heap heap_;
  std::vector<std::uint32_t> covered_; // As long as the largest bucket.
  std::size_t covered_count_ = 0;
  std::uint64_t stored_ = 0;
};

} // namespace zones
