// The vector operations on rectangular zones, as a table of coarse functions for one lane width and instruction
// set. A search fetches the table once; to it, zones and signatures are opaque bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "dbm/kernels/shape.hpp"

namespace dbm {

// A guard without diagonals, on the zones of one shape.
struct Guard {
  struct Test {
    std::size_t index = 0;
    Bound bound;
  };
  std::span<const Test> uppers; // The clock of column `index`, less 0, is within the bound.
  std::span<const Test> lowers; // 0, less the clock of row `index`, is within the bound.
};

// A step between two shapes: the guard, the clock updates, the delay and the target's invariant.
struct Transfer {
  // From target column `first` up to the next run, column j comes from the source's column j + shift.
  struct Run {
    std::int32_t first = 0;
    std::int32_t shift = 0;
  };

  const Shape* source = nullptr;
  const Shape* target = nullptr;
  Guard guard;
  const std::uint16_t* rows = nullptr; // For each target row, the source's.
  std::span<const Run> runs;           // The first is {0, 0}.
  // What is added to the clock of each target row and column; both null if nothing is.
  const std::int64_t* row_offsets = nullptr;
  const std::int64_t* column_offsets = nullptr;
};

// Where a successor is built.
class Workspace {
public:
  // Must have been called with a shape before it is a target. All shapes have the same lanes.
  void make_room(const Shape& shape) {
    if (shape.rows > rows_ || shape.columns > columns_) [[unlikely]] {
      enlarge(shape);
    }
  }

  [[nodiscard]] std::byte* zone() { return zone_; }
  [[nodiscard]] std::byte* signature() { return signature_; }
  // Temporary rows, each aligned, and padded to whole vectors.
  static constexpr std::size_t temporaries = 8;
  [[nodiscard]] std::byte* temporary(std::size_t i) { return temporaries_ + i * row_bytes_; }

private:
  void enlarge(const Shape& shape);

  std::vector<std::byte> bytes_;
  std::uint16_t rows_ = 0;
  std::uint16_t columns_ = 0;
  std::size_t row_bytes_ = 0;

  std::byte* temporaries_ = nullptr;
  std::byte* zone_ = nullptr;
  std::byte* signature_ = nullptr;
};

enum class Successor : std::uint8_t {
  Empty,
  Ready,
  NearOverflow, // Right, and so is its signature, but it must be extrapolated before it is a source.
};

// The signatures of one discrete state, `stride` bytes apart. None covers another.
struct Bucket {
  const std::byte* signatures = nullptr;
  std::size_t count = 0;
  std::size_t stride = 0;
  std::size_t signature_bytes = 0;
};

struct Kernels {
  static constexpr std::size_t is_covered = ~std::size_t{0};

  // Whether some valuation of the zone satisfies the guard.
  bool (*admits)(const Shape& shape, const Guard& guard, const std::byte* zone);
  // Requires that the zone admits the guard. Leaves the zone and its signature in the workspace.
  Successor (*successor)(const Transfer& transfer, const std::byte* zone, Workspace& workspace);
  // Returns is_covered if a stored signature covers this one. Otherwise it lists, from last to first, those that
  // this one covers, and returns how many.
  std::size_t (*scan)(const Bucket& bucket, const std::byte* signature, std::uint32_t* covered);
};

struct Target {
  std::string_view name;
  Kernels (*kernels)(Lanes lanes);
};

// The instruction sets that this machine runs, best first.
[[nodiscard]] std::span<const Target> supported_targets();

} // namespace dbm
