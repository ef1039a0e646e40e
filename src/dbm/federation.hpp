// A finite union of zones of one dimension. One set has many forms, so inclusion and equality go by points.
// Invariant: no zone is empty, and the union of no two is a zone.
#pragma once

#include <vector>

#include "dbm/zone.hpp"

namespace dbm {

class Federation {
public:
  Federation() = default; // The empty set, of any dimension.
  Federation(Zone zone) { add(std::move(zone)); }
  // Requires zones that keep the invariant, such as some of another federation's.
  explicit Federation(std::vector<Zone> zones) : zones_{std::move(zones)} {}

  [[nodiscard]] bool is_empty() const { return zones_.empty(); }
  [[nodiscard]] std::size_t size() const { return zones_.size(); }
  [[nodiscard]] const Zone& front() const { return zones_.front(); }
  [[nodiscard]] auto begin() const { return zones_.begin(); }
  [[nodiscard]] auto end() const { return zones_.end(); }

  void add(Zone zone);
  void add(const Federation& other);

  // These return whether anything is left.
  bool constrain(const Constraint& constraint);
  bool intersect(const Federation& other);
  bool subtract(const Federation& other);

  void up();
  void down();
  void free(std::size_t clock);
  // Adds what reaches the set by waiting, without touching `avoid` on the way. Requires the two to be disjoint.
  void down_avoiding(const Federation& avoid);
  [[nodiscard]] Federation image(ClockMap map) const;
  // The valuations of `within` that `map` takes into this set.
  [[nodiscard]] Federation preimage(ClockMap map, const Zone& within) const;

  // The smallest zone that includes it. Requires a set that is not empty.
  [[nodiscard]] Zone hull() const;
  // Seeks a form with fewer zones, at some cost. A convex set always becomes one zone.
  void merge();

  [[nodiscard]] bool includes(const Zone& zone) const;
  [[nodiscard]] bool includes(const Federation& other) const;
  [[nodiscard]] bool intersects(const Federation& other) const;
  friend bool operator==(const Federation& a, const Federation& b) { return a.includes(b) && b.includes(a); }

private:
  template <class Change>
  void change_each(Change change);

  std::vector<Zone> zones_;
};

} // namespace dbm
