// The rare operations on rectangular zones, one entry at a time.
#pragma once

#include "dbm/kernels/kernels.hpp"
#include "dbm/zone.hpp"

namespace dbm {

// The shape of no clocks at all, and its one zone: every clock of a target that comes from it reads 0.
class Origin {
public:
  explicit Origin(Lanes lanes);

  [[nodiscard]] const Shape& shape() const { return *reinterpret_cast<const Shape*>(shape_.data()); }
  [[nodiscard]] const std::byte* zone() const { return zone_.data() + slack_bytes; }

private:
  std::vector<std::uint64_t> shape_;
  std::vector<std::byte> zone_;
};

// Widens the zone within its LU-simulation class, so that its signature stays. False if it still nears overflow.
// Paper: Behrmann, Bouyer, Larsen, Pelanek, Lower and upper bounds in zone-based abstractions of timed automata, 2006.
[[nodiscard]] bool extrapolate(const Shape& shape, std::byte* zone);

// The square zone over `dimension` clocks that it stands for.
[[nodiscard]] Zone to_square(const Shape& shape, const std::byte* zone, std::size_t dimension);

// Within the guard, which the zone must admit: the bound on a row's clock, and on minus a column's clock.
[[nodiscard]] Bound ceiling(const Shape& shape, const std::byte* zone, const Guard& guard, std::size_t row);
[[nodiscard]] Bound floor(const Shape& shape, const std::byte* zone, const Guard& guard, std::size_t column);

} // namespace dbm
