// A convex set of clock valuations, as a square difference-bound matrix. Clock 0 is the reference and reads 0;
// no clock is negative. Copies share their matrix until one of them changes.
// Invariant: the matrix is closed, so equal sets have equal matrices. No bound ever wraps: an operation whose
// result would pass max_constant throws base::Unsupported.
// Paper: Bengtsson and Yi, Timed Automata: Semantics, Algorithms and Tools, 2004.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "dbm/bound.hpp"

namespace dbm {

constexpr std::int64_t max_constant = std::int64_t{1} << 60;

// x[left] - x[right] is within `bound`.
struct Constraint {
  std::size_t left = 0;
  std::size_t right = 0;
  Bound bound;

  [[nodiscard]] Constraint negated() const { return {right, left, bound.negated()}; }
  friend bool operator==(const Constraint&, const Constraint&) = default;
};

// Where a clock's new value comes from: x[clock] + offset.
struct Source {
  std::size_t clock = 0;
  std::int64_t offset = 0;

  friend bool operator==(const Source&, const Source&) = default;
};

// A simultaneous assignment: one source for each clock of the result, starting with {0, 0} for the reference.
// It may also drop, add and reorder clocks.
using ClockMap = std::span<const Source>;

// The map for clock := source, which leaves the other clocks alone.
[[nodiscard]] std::vector<Source> assignment(std::size_t dimension, std::size_t clock, Source source);

class Zone {
public:
  // The dimension counts the reference clock.
  [[nodiscard]] static Zone universe(std::size_t dimension);
  [[nodiscard]] static Zone origin(std::size_t dimension);

  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  [[nodiscard]] bool is_empty() const { return !bounds_; }
  // The tightest bound on x[i] - x[j]. Requires a zone that is not empty.
  [[nodiscard]] Bound at(std::size_t i, std::size_t j) const { return bounds_.get()[i * dimension_ + j]; }

  // These return whether anything is left.
  bool constrain(const Constraint& constraint);
  bool constrain(std::span<const Constraint> constraints);
  bool intersect(const Zone& other);
  // Keeps the valuations that `map` takes into `target`.
  bool intersect_preimage(const Zone& target, ClockMap map);

  void up();   // Adds what waiting reaches.
  void down(); // Adds what reaches the zone by waiting.
  void free(std::size_t clock);
  // Becomes the smallest zone that includes both.
  void join(const Zone& other);
  // Valuations that `map` would make negative are lost.
  [[nodiscard]] Zone image(ClockMap map) const;

  [[nodiscard]] bool includes(const Zone& other) const;
  [[nodiscard]] bool intersects(const Zone& other) const;
  // Whether the union of the two is a zone.
  [[nodiscard]] bool joins_exactly(const Zone& other) const;

  // Few constraints that cut `context` down to its intersection with this zone, which must not be empty.
  [[nodiscard]] std::vector<Constraint> constraints(const Zone& context) const;
  [[nodiscard]] std::vector<Constraint> constraints() const { return constraints(universe(dimension_)); }
  // Appends disjoint zones, none empty, that make up this one without `other`.
  void subtract(const Zone& other, std::vector<Zone>& pieces) const;

  [[nodiscard]] std::size_t hash() const;
  friend bool operator==(const Zone& a, const Zone& b);

private:
  Zone(std::size_t dimension, Bound fill);

  [[nodiscard]] std::span<const Bound> entries() const;
  [[nodiscard]] Bound* unshared();
  [[nodiscard]] bool is_plainly_apart(const Zone& other) const;
  template <class Visitor>
  bool cut(Zone& context, Visitor before_each) const;

  std::size_t dimension_;
  std::shared_ptr<Bound[]> bounds_; // Row by row; null if the zone is empty.
};

} // namespace dbm
