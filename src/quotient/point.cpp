#include "quotient/point.hpp"

#include <algorithm>
#include <optional>

#include "lts/lts.hpp"

namespace quotient {

bool Point::satisfies(const dbm::Constraint& constraint) const {
  const dbm::Bound bound = constraint.bound;
  return bound.is_infinite() ||
         values_[constraint.left] - values_[constraint.right] + (bound.is_strict() ? 1 : 0) <= bound.constant() * grid;
}

bool Point::lies_in(const dbm::Zone& zone) const {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    for (std::size_t j = 0; j < values_.size(); ++j) {
      if (!satisfies({i, j, zone.at(i, j)})) {
        return false;
      }
    }
  }
  return true;
}

bool Point::lies_in(const dbm::Federation& set) const {
  return std::ranges::any_of(set, [&](const dbm::Zone& zone) { return lies_in(zone); });
}

Point Point::image(dbm::ClockMap map) const {
  Point result{map.size()};
  for (std::size_t i = 0; i < map.size(); ++i) {
    result.values_[i] = values_[map[i].clock] + map[i].offset * grid;
  }
  return result;
}

bool Point::leave(const dbm::Federation& set) {
  while (true) {
    const auto zone = std::ranges::find_if(set, [&](const dbm::Zone& each) { return lies_in(each); });
    if (zone == set.end()) {
      return true;
    }
    std::optional<Value> delay;
    for (std::size_t i = 1; i < values_.size(); ++i) {
      if (const dbm::Bound bound = zone->at(i, 0); !bound.is_infinite()) {
        const Value enough = bound.constant() * grid - values_[i] + (bound.is_strict() ? 0 : 1);
        delay = std::min(delay.value_or(enough), enough);
      }
    }
    if (!delay) {
      return false;
    }
    wait(*delay);
  }
}

void Point::wait(Value delay) {
  std::vector<Value> fractions{0};
  for (std::size_t i = 1; i < values_.size(); ++i) {
    values_[i] += delay;
    fractions.push_back(values_[i] & (grid - 1));
  }
  lts::make_set(fractions);
  for (Value& value : values_) {
    const Value fraction = value & (grid - 1);
    value += Value{2} * (std::lower_bound(fractions.begin(), fractions.end(), fraction) - fractions.begin()) - fraction;
  }
}

} // namespace quotient
