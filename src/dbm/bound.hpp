// A bound on a difference of clocks: "< c", "<= c" or none. It is stored as 2c + (1 if non-strict),
// so that a tighter bound is a smaller integer.
#pragma once

#include <compare>
#include <cstdint>
#include <limits>

namespace dbm {

// Bounds as bare lanes of any width.
template <class Lane>
constexpr Lane infinite_lane = std::numeric_limits<Lane>::max();

template <class Lane>
[[nodiscard]] constexpr Lane add_lanes(Lane a, Lane b) {
  return a == infinite_lane<Lane> || b == infinite_lane<Lane> ? infinite_lane<Lane>
                                                              : static_cast<Lane>(a + b - ((a | b) & 1));
}

class Bound {
public:
  constexpr Bound() = default;
  constexpr Bound(std::int64_t constant, bool strict) : raw_{2 * constant + (strict ? 0 : 1)} {}

  [[nodiscard]] static constexpr Bound infinity() { return {}; }
  [[nodiscard]] static constexpr Bound zero() { return {0, false}; }

  template <class Lane>
  [[nodiscard]] static constexpr Bound from_lane(Lane lane) {
    Bound bound;
    if (lane != infinite_lane<Lane>) {
      bound.raw_ = lane;
    }
    return bound;
  }

  // Requires that it fits.
  template <class Lane>
  [[nodiscard]] constexpr Lane to_lane() const {
    return is_infinite() ? infinite_lane<Lane> : static_cast<Lane>(raw_);
  }

  [[nodiscard]] constexpr bool is_infinite() const { return raw_ == infinite_lane<std::int64_t>; }
  // The next three require a finite bound.
  [[nodiscard]] constexpr std::int64_t constant() const { return raw_ >> 1; }
  [[nodiscard]] constexpr bool is_strict() const { return (raw_ & 1) == 0; }
  // The bound on y - x that holds exactly when this one on x - y does not.
  [[nodiscard]] constexpr Bound negated() const { return from_lane(1 - raw_); }

  friend constexpr Bound operator+(Bound a, Bound b) { return from_lane(add_lanes(a.raw_, b.raw_)); }
  friend constexpr auto operator<=>(Bound, Bound) = default;

private:
  std::int64_t raw_ = infinite_lane<std::int64_t>;
};

} // namespace dbm
