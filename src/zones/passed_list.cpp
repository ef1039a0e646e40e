#include "zones/passed_list.hpp"

#include "base/errors.hpp"

namespace zones {

void PassedList::grow(Record& record, std::size_t entry_bytes) {
  constexpr std::size_t max_capacity = 6U << 20U;
  const std::size_t larger = capacity(record.capacity_class + 1);
  if (larger > max_capacity) {
    throw base::LimitReached{"the limit of six million zones in one discrete state was reached"};
  }
  const Handle bucket = heap_.allocate(larger * entry_bytes);
  if (record.count != 0) {
    std::memcpy(heap_[bucket], heap_[record.bucket], record.count * entry_bytes);
    heap_.release(record.bucket, record.count * entry_bytes);
  }
  record.bucket = bucket;
  ++record.capacity_class;
  if (covered_.size() < larger) {
    covered_.resize(larger);
  }
}

} // namespace zones
