#include "dbm/federation.hpp"

#include <algorithm>
#include <utility>

namespace dbm {
namespace {

// Depth first, so that the first point that is left over ends the search.
bool covers(std::span<const Zone> zones, const Zone& zone) {
  if (std::ranges::any_of(zones, [&](const Zone& each) { return each.includes(zone); })) {
    return true;
  }
  const auto first = std::ranges::find_if(zones, [&](const Zone& each) { return each.intersects(zone); });
  if (first == zones.end() || first + 1 == zones.end()) {
    return false;
  }
  std::vector<Zone> pieces;
  zone.subtract(*first, pieces);
  return std::ranges::all_of(pieces, [&](const Zone& piece) { return covers({first + 1, zones.end()}, piece); });
}

} // namespace

void Federation::add(Zone zone) {
  if (zone.is_empty() || std::ranges::any_of(zones_, [&](const Zone& each) { return each.includes(zone); })) {
    return;
  }
  for (bool grown = true; grown;) {
    grown = false;
    std::erase_if(zones_, [&](const Zone& each) {
      if (zone.includes(each)) {
        return true;
      }
      if (!zone.joins_exactly(each)) {
        return false;
      }
      zone.join(each);
      grown = true;
      return true;
    });
  }
  zones_.push_back(std::move(zone));
}

void Federation::add(const Federation& other) {
  if (is_empty()) {
    zones_ = other.zones_;
  } else if (this != &other) {
    for (const Zone& zone : other) {
      add(zone);
    }
  }
}

template <class Change>
void Federation::change_each(Change change) {
  for (Zone& zone : std::exchange(zones_, {})) {
    change(zone);
    add(std::move(zone));
  }
}

bool Federation::constrain(const Constraint& constraint) {
  change_each([&](Zone& zone) { zone.constrain(constraint); });
  return !is_empty();
}

bool Federation::intersect(const Federation& other) {
  Federation result;
  for (const Zone& mine : zones_) {
    if (std::ranges::any_of(other, [&](const Zone& theirs) { return theirs.includes(mine); })) {
      result.add(mine);
      continue;
    }
    for (Zone common : other) {
      common.intersect(mine);
      result.add(std::move(common));
    }
  }
  *this = std::move(result);
  return !is_empty();
}

bool Federation::subtract(const Federation& other) {
  if (this == &other) {
    zones_.clear();
  }
  std::vector<Zone> pieces;
  for (const Zone& removed : other) {
    pieces.clear();
    std::erase_if(zones_, [&](const Zone& zone) {
      const bool touched = zone.intersects(removed);
      if (touched) {
        zone.subtract(removed, pieces);
      }
      return touched;
    });
    for (Zone& piece : pieces) {
      add(std::move(piece));
    }
  }
  return !is_empty();
}

void Federation::up() {
  change_each([](Zone& zone) { zone.up(); });
}

void Federation::down() {
  change_each([](Zone& zone) { zone.down(); });
}

void Federation::free(std::size_t clock) {
  change_each([&](Zone& zone) { zone.free(clock); });
}

// On one line of time a convex goal is an interval that no obstacle touches, so a point of its past is blocked exactly
// when it lies in the past of an obstacle that is itself in the goal's past.
void Federation::down_avoiding(const Federation& avoid) {
  for (Zone& past : std::exchange(zones_, {})) {
    past.down();
    Federation blocked;
    for (Zone obstacle : avoid) {
      obstacle.intersect(past);
      obstacle.down();
      blocked.add(std::move(obstacle));
    }
    Federation open{std::move(past)};
    open.subtract(blocked);
    add(open);
  }
}

Federation Federation::image(ClockMap map) const {
  Federation result;
  for (const Zone& zone : zones_) {
    result.add(zone.image(map));
  }
  return result;
}

Federation Federation::preimage(ClockMap map, const Zone& within) const {
  Federation result;
  for (const Zone& zone : zones_) {
    Zone before = within;
    before.intersect_preimage(zone, map);
    result.add(std::move(before));
  }
  return result;
}

Zone Federation::hull() const {
  Zone result = front();
  for (const Zone& zone : zones_) {
    result.join(zone);
  }
  return result;
}

void Federation::merge() {
  if (size() > 2) {
    if (const Zone joined = hull(); includes(joined)) {
      zones_.assign(1, joined);
    }
  }
}

bool Federation::includes(const Zone& zone) const {
  return zone.is_empty() || covers(zones_, zone);
}

bool Federation::includes(const Federation& other) const {
  return std::ranges::all_of(other, [&](const Zone& zone) { return includes(zone); });
}

bool Federation::intersects(const Federation& other) const {
  return std::ranges::any_of(zones_, [&](const Zone& mine) {
    return std::ranges::any_of(other, [&](const Zone& theirs) { return mine.intersects(theirs); });
  });
}

} // namespace dbm
