// UPPAAL's file formats.
#pragma once

#include "query/specification.hpp"

namespace formats {

// Both throw syntax::InputError, or base::Unsupported for a construct without which no query can be answered.
[[nodiscard]] query::Specification read_uppaal_xml(const syntax::SourcePtr& file);
[[nodiscard]] query::Specification read_uppaal_xta(const syntax::SourcePtr& file);

} // namespace formats
