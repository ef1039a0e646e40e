// A search in fixed memory: depth first, and remembering each zone only as three bits of a table. Zones whose bits are
// all set already are skipped, rightly or not; so it can find a goal, and can never rule one out.
// Paper: Holzmann, An analysis of bitstate hashing, Formal Methods in System Design 1998.
#pragma once

#include "zones/reach.hpp"

namespace zones {

// As reach(), but at the memory limit it goes on with such a search, of about `bytes`. Throws base::LimitReached if
// that leaves a needed goal open.
void reach_approximately(Context& context, const Reach& task, std::uint64_t bytes);

} // namespace zones
