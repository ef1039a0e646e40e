// What the readers of networks refuse.
#pragma once

#include <cstdint>

#include "model/network.hpp"

namespace formats {

constexpr std::int64_t max_slots = 2'000'000;
constexpr std::int64_t max_clocks = 10'000;

// Throws InputError if `count` more of `what` would pass the limit.
void require_room(std::size_t used, std::int64_t count, std::int64_t limit, std::string_view what,
                  const syntax::Position& where);

// Throws InputError unless the invariant is a conjunction of clock tests once the data are known.
void require_convex(const model::Expr& invariant, const syntax::Position& where);

} // namespace formats
