// Federations kept once each, and a cache of operations on them, as a BDD package keeps its nodes.
// A large graph has few distinct sets, so most of a fixpoint's work becomes one look-up.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "backward/interner.hpp"
#include "backward/space.hpp"
#include "dbm/federation.hpp"

namespace backward {

class Pool {
public:
  enum class Operation : std::uint32_t {
    None,
    Unite,
    Intersect,
    Subtract,
    Growth,
    Hull,
    Join,
    Widen,
    AfterStep,
    AfterDelay,
    BeforeStep,
    BeforeDelay,
    BeforeSetting,
    Constrain,
  };

  // An operation and whatever its result depends on.
  struct Key {
    Operation operation = Operation::None;
    Part part{};
    std::uint32_t second = 0;
    std::uint32_t third = 0;
    std::int64_t constant = 0;

    friend bool operator==(const Key&, const Key&) = default;
  };

  explicit Pool(base::Budget& budget);

  void charge_to(base::Budget& budget) { budget_ = &budget; }
  [[nodiscard]] base::Budget& budget() const { return *budget_; }
  [[nodiscard]] std::size_t zone_count() const { return zones_.size(); }

  // Stays valid as the pool grows.
  const dbm::Federation& operator[](Part part) const { return federations_[base::index(part)]; }
  Part intern(const dbm::Federation& federation);

  // `compute` gives the Part if the cache does not have it.
  template <class Compute>
  Part cached(const Key& key, Compute compute) {
    const Entry& entry = cache_[slot(key)];
    return entry.key == key ? entry.result : remember(key, compute());
  }

  // As in Space.
  Part unite(Part a, Part b);
  Part intersect(Part a, Part b);
  Part subtract(Part a, Part b);
  Part growth(Part before, Part now);

private:
  enum class ZoneId : std::uint32_t {};
  struct Entry {
    Key key;
    Part result{};
  };
  struct Hash {
    std::size_t operator()(const dbm::Zone& zone) const { return zone.hash(); }
    std::size_t operator()(const std::vector<ZoneId>& members) const;
  };

  [[nodiscard]] std::size_t slot(const Key& key) const {
    const std::uint64_t first = base::index(key.operation) << 32U | base::index(key.part);
    const std::uint64_t rest = std::uint64_t{key.second} << 32U | key.third;
    return mixed(mixed(mixed(0, first), rest), static_cast<std::uint64_t>(key.constant)) & (cache_.size() - 1);
  }
  Part remember(const Key& key, Part result);
  Part intern_members(const std::vector<ZoneId>& members);

  base::Budget* budget_;
  Interner<ZoneId, dbm::Zone, Hash> zones_;
  Interner<Part, std::vector<ZoneId>, Hash> members_; // Sorted.
  std::deque<dbm::Federation> federations_;
  std::vector<Entry> cache_; // A new entry evicts the one in its slot.
  std::size_t misses_ = 0;
};

[[nodiscard]] constexpr std::uint32_t number(auto id) {
  return static_cast<std::uint32_t>(id);
}

} // namespace backward
