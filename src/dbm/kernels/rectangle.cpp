#include "dbm/kernels/rectangle.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace dbm {
namespace {

// For each row, the column of the same clock, or `columns` if it has none.
std::vector<std::size_t> columns_of_rows(const Shape& shape) {
  std::vector<std::size_t> result(shape.rows, shape.columns);
  std::size_t column = 0;
  for (std::size_t row = 0; row < shape.rows; ++row) {
    while (column < shape.columns && shape.column_clock(column) < shape.row_clock(row)) {
      ++column;
    }
    if (column < shape.columns && shape.column_clock(column) == shape.row_clock(row)) {
      result[row] = column;
    }
  }
  return result;
}

// Extra+ of the paper, before closure.
Bound widened(const Shape& shape, const std::byte* zone, std::size_t row, std::size_t column, std::size_t own_column) {
  const Bound entry = shape.entry(zone, row, column);
  const auto exceeds = [&](std::size_t of_column, std::int64_t limit) {
    return shape.entry(zone, 0, of_column) < Bound{-limit, false};
  };
  if (column == own_column) {
    return entry;
  }
  if (exceeds(column, shape.upper(column))) {
    return row == 0 ? Bound{-shape.upper(column), true} : Bound::infinity();
  }
  const bool past_lower = own_column < shape.columns && exceeds(own_column, shape.lower(row));
  return past_lower || entry > Bound{shape.lower(row), false} ? Bound::infinity() : entry;
}

} // namespace

Origin::Origin(Lanes lanes) : zone_(3 * slack_bytes) {
  const ClockRole reference;
  Shape::make(lanes, {&reference, 1}, false, shape_);
  with_lane_type(lanes, [&]<class Lane>(Lane) {
    const auto zero = Bound::zero().to_lane<Lane>();
    std::memcpy(zone_.data() + slack_bytes, &zero, sizeof zero);
  });
}

bool extrapolate(const Shape& shape, std::byte* zone) {
  const std::vector<std::size_t> own_columns = columns_of_rows(shape);
  const std::size_t columns = shape.columns;
  std::vector<Bound> matrix;
  for (std::size_t row = 0; row < shape.rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      matrix.push_back(widened(shape, zone, row, column, own_columns[row]));
    }
  }
  for (std::size_t via = 0; via < shape.rows; ++via) {
    for (std::size_t row = 0; row < shape.rows && own_columns[via] < columns; ++row) {
      const Bound first_leg = matrix[row * columns + own_columns[via]];
      for (std::size_t column = 0; column < columns && !first_leg.is_infinite(); ++column) {
        matrix[row * columns + column] =
            std::min(matrix[row * columns + column], first_leg + matrix[via * columns + column]);
      }
    }
  }
  return with_lane_type(shape.lanes, [&]<class Lane>(Lane) {
    std::ranges::transform(matrix, reinterpret_cast<Lane*>(zone), &Bound::to_lane<Lane>);
    return std::ranges::all_of(matrix, [](Bound bound) {
      return bound.is_infinite() || std::abs(bound.constant()) < infinite_lane<Lane> / 4;
    });
  });
}

Zone to_square(const Shape& shape, const std::byte* zone, std::size_t dimension) {
  Zone result = Zone::universe(dimension);
  for (std::size_t row = 0; row < shape.rows; ++row) {
    for (std::size_t column = 0; column < shape.columns; ++column) {
      if (const Bound bound = shape.entry(zone, row, column); !bound.is_infinite()) {
        result.constrain({shape.row_clock(row), shape.column_clock(column), bound});
      }
    }
  }
  return result;
}

Bound ceiling(const Shape& shape, const std::byte* zone, const Guard& guard, std::size_t row) {
  Bound result = shape.entry(zone, row, 0);
  for (const Guard::Test& upper : guard.uppers) {
    result = std::min(result, shape.entry(zone, row, upper.index) + upper.bound);
  }
  return result;
}

Bound floor(const Shape& shape, const std::byte* zone, const Guard& guard, std::size_t column) {
  Bound result = shape.entry(zone, 0, column);
  for (const Guard::Test& lower : guard.lowers) {
    result = std::min(result, shape.entry(zone, lower.index, column) + lower.bound);
  }
  return result;
}

} // namespace dbm
