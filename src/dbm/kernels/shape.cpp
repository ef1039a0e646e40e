#include "dbm/kernels/shape.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>

namespace dbm {
namespace {

template <class T>
void put(std::byte*& place, T value) {
  std::memcpy(place, &value, sizeof value);
  place += sizeof value;
}

template <class Lane>
void write_arrays(const Shape& shape, std::span<const ClockRole> clocks, std::byte* reaches) {
  std::byte* floors = reaches + shape.rows * sizeof(Lane);
  std::byte* invariants = floors + shape.columns * sizeof(Lane);
  std::byte* row_clocks = invariants + shape.columns * sizeof(Lane);
  std::byte* column_clocks = row_clocks + shape.rows * sizeof(std::uint16_t);
  const ClockRole reference{0, 0, Bound::zero(), true};
  for (std::size_t clock = 0; clock < clocks.size(); ++clock) {
    const ClockRole& role = clock == 0 ? reference : clocks[clock];
    assert(std::max(role.lower, role.upper) <= largest_constant(shape.lanes));
    const auto tagged = static_cast<std::uint16_t>(clock | (role.stopped ? Shape::stopped_bit : 0U));
    if (role.lower != ClockRole::never) {
      put(reaches, static_cast<Lane>(2 * role.lower));
      put(row_clocks, tagged);
    }
    if (role.upper != ClockRole::never) {
      put(floors, Bound{-role.upper, false}.to_lane<Lane>());
      put(invariants, role.invariant.to_lane<Lane>());
      put(column_clocks, tagged);
    }
  }
}

} // namespace

std::span<const std::uint64_t> Shape::make(Lanes lanes, std::span<const ClockRole> clocks, bool delays,
                                           std::vector<std::uint64_t>& buffer) {
  assert(clocks.size() <= max_clocks);
  Shape shape{.rows = 1, .columns = 1, .lanes = lanes, .delays = delays};
  for (const ClockRole& role : clocks.subspan(1)) {
    shape.rows += role.lower != ClockRole::never ? 1 : 0;
    shape.columns += role.upper != ClockRole::never ? 1 : 0;
    shape.has_invariant |= !role.invariant.is_infinite();
    shape.has_stopped |= role.stopped;
  }
  const std::size_t bytes = sizeof shape + (shape.rows + std::size_t{2} * shape.columns) * lane_bytes(lanes) +
                            (shape.rows + shape.columns) * sizeof(std::uint16_t);
  buffer.assign((bytes + 7) / 8, 0);
  auto* place = reinterpret_cast<std::byte*>(buffer.data());
  put(place, shape);
  with_lane_type(lanes, [&]<class Lane>(Lane) { write_arrays<Lane>(shape, clocks, place); });
  return buffer;
}

} // namespace dbm
