#include "report/time_unit.hpp"

#include <cstdlib>

namespace report {

evidence::Exact exact(std::string_view time) {
  return time.starts_with('-') ? -exact(time.substr(1)) : evidence::Exact::parse(time).value();
}

std::string duration_text(const model::Network& network, const std::string& time) {
  return evidence::time_text(network, exact(time));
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
