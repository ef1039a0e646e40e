#include "report/time_unit.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "evidence/exact.hpp"

namespace report {
namespace {

using evidence::Exact;

Exact exact(std::string_view time) {
  return time.starts_with('-') ? -exact(time.substr(1)) : Exact::parse(time).value();
}

} // namespace

TimeUnit TimeUnit::fitting(const model::Network& network, const std::string& time) {
  if (!network.in_seconds) {
    return {};
  }
  constexpr std::array units{TimeUnit{"s", 1}, TimeUnit{"ms", 1'000}, TimeUnit{"us", 1'000'000},
                             TimeUnit{"ns", 1'000'000'000}};
  const Exact seconds = std::max(exact(time), -exact(time));
  for (const TimeUnit& unit : units) {
    if (seconds == 0 || seconds * unit.per_second >= 1) {
      return unit;
    }
  }
  return units.back();
}

std::string TimeUnit::text(const std::string& time) const {
  const std::string number = per_second == 1 ? time : (exact(time) * per_second).to_string();
  return name.empty() ? number : number + " " + std::string{name};
}

std::string duration_text(const model::Network& network, const std::string& time) {
  return TimeUnit::fitting(network, time).text(time);
}

std::string difference(const std::string& later, const std::string& earlier) {
  return (exact(later) - exact(earlier)).to_string();
}

double approximate(const std::string& time) {
  char* end = nullptr;
  const double numerator = std::strtod(time.c_str(), &end);
  return *end == '/' ? numerator / std::strtod(end + 1, nullptr) : numerator;
}

} // namespace report
