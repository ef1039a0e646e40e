// Numbers distinct values in the order of their arrival.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "base/id.hpp"

namespace backward {

[[nodiscard]] constexpr std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  const std::uint64_t product = (hash ^ value) * 0x9E3779B97F4A7C15;
  return product ^ (product >> 29U);
}

template <class Id, class Value, class Hash>
class Interner {
public:
  [[nodiscard]] std::size_t size() const { return values_.size(); }
  // Stays valid as more arrive.
  const Value& operator[](Id id) const { return *values_[id]; }

  // Copies only a value that is new.
  Id intern(const Value& value) {
    const auto [entry, is_new] = ids_.try_emplace(value, values_.next_id());
    if (is_new) {
      values_.push_back(&entry->first);
    }
    return entry->second;
  }

private:
  std::unordered_map<Value, Id, Hash> ids_;
  base::IdVector<Id, const Value*> values_;
};

} // namespace backward
