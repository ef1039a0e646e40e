#include "report/version.hpp"

namespace report {

std::string_view version() {
  return GNOMON_VERSION;
}

} // namespace report
