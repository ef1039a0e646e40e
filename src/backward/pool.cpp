#include "backward/pool.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace backward {
namespace {

constexpr std::size_t smallest_cache = 1U << 8U;
constexpr std::size_t largest_cache = 1U << 22U;

} // namespace

std::size_t Pool::Hash::operator()(const std::vector<ZoneId>& members) const {
  std::uint64_t hash = members.size();
  for (const ZoneId member : members) {
    hash = mixed(hash, base::index(member));
  }
  return hash;
}

Pool::Pool(base::Budget& budget) : budget_{&budget}, cache_(smallest_cache) {
  intern_members({});
}

Part Pool::intern(const dbm::Federation& federation) {
  std::vector<ZoneId> members;
  members.reserve(federation.size());
  for (const dbm::Zone& zone : federation) {
    members.push_back(zones_.intern(zone));
  }
  std::ranges::sort(members);
  return intern_members(members);
}

Part Pool::intern_members(const std::vector<ZoneId>& members) {
  const Part part = members_.intern(members);
  if (base::index(part) == federations_.size()) {
    std::vector<dbm::Zone> zones;
    zones.reserve(members.size());
    for (const ZoneId member : members) {
      zones.push_back(zones_[member]);
    }
    federations_.emplace_back(std::move(zones));
  }
  return part;
}

Part Pool::remember(const Key& key, Part result) {
  if (++misses_ > cache_.size() / 4 && cache_.size() < largest_cache) {
    for (const Entry& entry : std::exchange(cache_, std::vector<Entry>(2 * cache_.size()))) {
      if (entry.key.operation != Operation::None) {
        cache_[slot(entry.key)] = entry;
      }
    }
  }
  cache_[slot(key)] = {key, result};
  const std::size_t zones = (*this)[key.part].size() + (*this)[result].size();
  budget_->poll(static_cast<std::int64_t>(zones * zones));
  return result;
}

Part Pool::unite(Part a, Part b) {
  if (a == Part::Empty || b == Part::Empty || a == b) {
    return a == Part::Empty ? b : a;
  }
  return cached({Operation::Unite, a, number(b)}, [&] {
    dbm::Federation result = (*this)[a];
    bool grown = false;
    for (const dbm::Zone& zone : (*this)[b]) {
      if (!result.includes(zone)) {
        result.add(zone);
        grown = true;
      }
    }
    if (!grown) {
      return a;
    }
    result.merge();
    return intern(result);
  });
}

Part Pool::intersect(Part a, Part b) {
  if (a == Part::Empty || b == Part::Empty || a == b) {
    return a == b ? a : Part::Empty;
  }
  return cached({Operation::Intersect, a, number(b)}, [&] {
    if ((*this)[b].includes((*this)[a])) {
      return a;
    }
    dbm::Federation result = (*this)[a];
    result.intersect((*this)[b]);
    result.merge();
    return intern(result);
  });
}

Part Pool::subtract(Part a, Part b) {
  if (a == Part::Empty || b == Part::Empty || a == b) {
    return a == b ? Part::Empty : a;
  }
  return cached({Operation::Subtract, a, number(b)}, [&] {
    if (!(*this)[a].intersects((*this)[b])) {
      return a;
    }
    dbm::Federation result = (*this)[a];
    result.subtract((*this)[b]);
    result.merge();
    return intern(result);
  });
}

Part Pool::growth(Part before, Part now) {
  if (before == Part::Empty) {
    return now;
  }
  return cached({Operation::Growth, now, number(before)}, [&] {
    std::vector<ZoneId> members;
    std::ranges::set_difference(members_[now], members_[before], std::back_inserter(members));
    return intern_members(members);
  });
}

} // namespace backward
