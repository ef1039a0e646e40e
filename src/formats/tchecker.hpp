// TChecker's file format.
#pragma once

#include "query/specification.hpp"

namespace formats {

// Throws syntax::InputError.
[[nodiscard]] query::Specification read_tchecker(const syntax::SourcePtr& file);

} // namespace formats
