// Rectangular zones, for the forward search. With Z[i][j] bounding x_i - x_j, a zone keeps row 0 and the rows of
// clocks that will be tested from below (they have an L), column 0 and the columns of clocks that will be tested
// from above (they have a U). A dropped row reads as infinity, and a dropped column as column 0.
// Invariant: the matrix is closed. It is stored row by row, without padding.
//
// The signature T of a zone has the same layout: T[y][x] is minus infinity if Z[0][x] < (<=, -U(x)), and else
// min(Z[y][x], Z[0][x] rounded up to the next strict bound + L(y)). Z is LU-simulated by Z' exactly when T <= T'.
// Paper: Herbreteau, Srivathsan, Walukiewicz, Better abstractions for timed automata, Inf. Comput. 2016 (the test).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "dbm/bound.hpp"

namespace dbm {

// Kernels read and write this far on both sides of a zone or signature; whoever stores one leaves the room.
constexpr std::size_t slack_bytes = 64;

// The widths of a zone's lanes and of a signature's, narrowest first.
enum class Lanes : std::uint8_t { Narrow16, Plain16, Plain32, Plain64 };

[[nodiscard]] constexpr std::size_t lane_bytes(Lanes lanes) {
  return lanes <= Lanes::Plain16 ? 2 : lanes == Lanes::Plain32 ? 4 : 8;
}

// The largest L, U or offset that the lanes can take. An eighth of the range leaves room for a step's sums on top
// of entries that fill half of it.
[[nodiscard]] constexpr std::int64_t largest_constant(Lanes lanes) {
  return lanes == Lanes::Narrow16 ? 62 : (std::int64_t{1} << (8 * lane_bytes(lanes) - 5)) - 2;
}

// Calls `action` with a value of the lanes' type.
template <class Action>
decltype(auto) with_lane_type(Lanes lanes, Action action) {
  if (lanes <= Lanes::Plain16) {
    return action(std::int16_t{});
  }
  return lanes == Lanes::Plain32 ? action(std::int32_t{}) : action(std::int64_t{});
}

constexpr std::size_t max_clocks = 0x7FFF;

// What the zones of a discrete state know of one clock.
struct ClockRole {
  static constexpr std::int64_t never = -1;

  std::int64_t lower = never; // L
  std::int64_t upper = never; // U
  Bound invariant;            // An upper bound, of at most U.
  bool stopped = false;
};

// A header that the arrays follow, so that equal shapes are equal bytes. It is read through a pointer only.
struct Shape {
  static constexpr std::uint16_t stopped_bit = 0x8000;

  std::uint16_t rows = 0;
  std::uint16_t columns = 0;
  Lanes lanes{};
  bool delays = false;
  bool has_invariant = false;
  bool has_stopped = false;

  // Writes the shape of `clocks`, whose entry 0 is not read, and returns the words that it takes.
  static std::span<const std::uint64_t> make(Lanes lanes, std::span<const ClockRole> clocks, bool delays,
                                             std::vector<std::uint64_t>& buffer);

  [[nodiscard]] std::size_t entries() const { return std::size_t{rows} * columns; }
  [[nodiscard]] std::size_t zone_bytes() const { return entries() * lane_bytes(lanes); }
  [[nodiscard]] std::size_t signature_bytes() const { return lanes == Lanes::Narrow16 ? entries() : zone_bytes(); }

  // For each row 2L; then for each column (<=, -U); then for each column its invariant.
  template <class Lane>
  [[nodiscard]] const Lane* reaches() const {
    return reinterpret_cast<const Lane*>(this + 1);
  }
  template <class Lane>
  [[nodiscard]] const Lane* floors() const {
    return reaches<Lane>() + rows;
  }
  template <class Lane>
  [[nodiscard]] const Lane* invariants() const {
    return floors<Lane>() + columns;
  }
  // Then each row's clock and each column's, with stopped_bit.
  [[nodiscard]] const std::uint16_t* row_clocks() const {
    return reaches<std::uint16_t>() + (rows + std::size_t{2} * columns) * (lane_bytes(lanes) / 2);
  }
  [[nodiscard]] const std::uint16_t* column_clocks() const { return row_clocks() + rows; }

  [[nodiscard]] std::size_t row_clock(std::size_t row) const { return row_clocks()[row] & max_clocks; }
  [[nodiscard]] std::size_t column_clock(std::size_t column) const { return column_clocks()[column] & max_clocks; }
  [[nodiscard]] std::int64_t lower(std::size_t row) const { return lane(this + 1, row).constant(); }
  [[nodiscard]] std::int64_t upper(std::size_t column) const { return -lane(this + 1, rows + column).constant(); }

  // An entry of a zone of this shape.
  [[nodiscard]] Bound entry(const std::byte* zone, std::size_t row, std::size_t column) const {
    return lane(zone, row * columns + column);
  }

private:
  [[nodiscard]] Bound lane(const void* array, std::size_t i) const {
    return with_lane_type(lanes,
                          [&]<class Lane>(Lane) { return Bound::from_lane(static_cast<const Lane*>(array)[i]); });
  }
};

} // namespace dbm
