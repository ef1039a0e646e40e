// Remembers the zones of each discrete state by their signatures, packed for linear scans. With each signature goes
// a handle, which is the search's to use.
// Invariant: within a discrete state, no signature covers another.
//
// Threads share it with no lock on the whole: a key is found without one, entered by one compare-and-swap, and its
// signatures are guarded by a lock of their own. Only the index's growth needs all threads to stand still.
#pragma once

#include <atomic>
#include <cstring>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "product/slot_index.hpp"
#include "zones/abstraction.hpp"

namespace zones {

using product::StateId;

// A discrete state. Its key follows it in memory.
struct Record {
  Handle shape{};
  Handle bucket{};
  std::uint32_t count = 0;
  std::uint8_t capacity_class = 0;
  bool locked = false;
  // The search's.
  bool queued = false;
  bool expanded = false;
};

// Guards all of a record but its shape and key.
class RecordLock {
public:
  RecordLock(Record& record, bool is_shared) : record_{is_shared ? &record : nullptr} {
    if (is_shared && std::atomic_ref{record.locked}.exchange(true, std::memory_order_acquire)) {
      wait();
    }
  }
  ~RecordLock() {
    if (record_ != nullptr) {
      std::atomic_ref{record_->locked}.store(false, std::memory_order_release);
    }
  }
  RecordLock(const RecordLock&) = delete;
  RecordLock& operator=(const RecordLock&) = delete;

private:
  void wait();

  Record* record_;
};

class PassedList {
public:
  class Access;

  explicit PassedList(Abstraction& abstraction);

  // Above every id. With several threads, some ids below it are not in use.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Key operator[](StateId state) const { return {key_of(state), words_}; }
  [[nodiscard]] std::optional<StateId> find(Key key) const;

  [[nodiscard]] Record& record(StateId state) const {
    return *reinterpret_cast<Record*>(rows_[base::index(state) / page_rows] +
                                      base::index(state) % page_rows * row_bytes_);
  }

  // These two need every other thread to stand still.
  [[nodiscard]] bool is_full() const { return rows_.size() >= page_limit(); }
  void grow();

private:
  static constexpr std::size_t page_rows = 512;

  // The ids that a thread has taken and not yet used.
  struct alignas(64) Cursor {
    std::size_t next = 0;
    std::size_t end = 0;
  };

  [[nodiscard]] product::Word* key_of(StateId state) const {
    return reinterpret_cast<product::Word*>(&record(state) + 1);
  }
  [[nodiscard]] std::size_t page_limit() const { return index_.capacity() / page_rows; }
  [[nodiscard, gnu::always_inline]] product::SlotIndex::Probe probe(Key key, std::uint64_t hash) const {
    return index_.probe(key, hash, [&](StateId state) { return key_of(state); });
  }

  std::size_t words_;
  std::size_t row_bytes_;
  base::PageTable rows_;
  product::SlotIndex index_;
  Heap::Pages buckets_;
  std::deque<Cursor> cursors_;
};

// One thread's way into the list. All must be made while no thread is using it.
class PassedList::Access {
public:
  // `make_room` must see to it that grow() is called if the list is full.
  Access(PassedList& list, Abstraction& abstraction, std::function<void()> make_room);

  void set_shared(bool is_shared) { is_shared_ = is_shared; }
  [[nodiscard]] RecordLock lock(Record& record) const { return {record, is_shared_}; }
  [[nodiscard]] const dbm::Shape& shape(const Record& record) const { return abstraction_.shapes[record.shape]; }

  void prefetch(std::uint64_t hash) const { list_.index_.prefetch(hash); }
  // A state that is new has no zone yet, and may never get one. No lock may be held.
  [[gnu::always_inline]] StateId find(Key key, std::uint64_t hash) {
    const product::SlotIndex::Probe probe = list_.probe(key, hash);
    return probe.found() ? list_.index_.id(probe) : add(key, hash, probe);
  }

  void prefetch(Record& record) const {
    __builtin_prefetch(&shape(record));
    const Handle bucket = std::atomic_ref{record.bucket}.load(std::memory_order_acquire);
    if (bucket != Handle::None && Heap::is_small(bucket)) {
      __builtin_prefetch(heap_[bucket]);
    }
  }

  // Whether a stored signature covers the one in the mover's workspace. If none does, insert() may follow.
  [[nodiscard]] bool covers(const Record& record, const dbm::Shape& shape) {
    covered_count_ = 0;
    if (record.count == 0) {
      return false;
    }
    if (covered_.size() <= record.count) [[unlikely]] {
      covered_.resize(std::size_t{2} * record.count);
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
  }

  [[nodiscard]] Handle& handle(const Record& record, const dbm::Shape& shape, std::size_t entry) const {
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
  StateId add(Key key, std::uint64_t hash, product::SlotIndex::Probe probe);
  void take_page();
  void grow(Record& record, std::size_t entry_bytes);

  PassedList& list_;
  Abstraction& abstraction_;
  std::function<void()> make_room_;
  Cursor& cursor_;
  Heap heap_;
  std::vector<std::uint32_t> covered_;
  std::size_t covered_count_ = 0;

  bool is_shared_ = false;
};

} // namespace zones
