// C's unsigned arithmetic, on trees whose own arithmetic is signed and has 64 bits. Narrower types need none: C
// promotes them to int. Only a front end that gives a term `uint32_shape` gets it.
#pragma once

#include <string>
#include <string_view>

#include "model/lowering.hpp"

namespace model {

constexpr std::string_view uint32_shape = "uint32";
constexpr std::int64_t uint32_max = 0xFFFF'FFFF;

[[nodiscard]] inline bool is_uint32(const Term& term) {
  return term.shape == uint32_shape;
}

// The shape of a declared value, which is `otherwise` unless it wraps at 32 unsigned bits.
[[nodiscard]] inline std::string shape_of(Domain range, bool wraps, std::string_view otherwise = {}) {
  return std::string{wraps && range.upper == uint32_max ? uint32_shape : otherwise};
}

// The shape, but none for a uint32, which is compatible with any other integer.
[[nodiscard]] inline std::string plain_shape(const Term& term) {
  return is_uint32(term) ? "" : term.shape;
}

// Whether it is an integer that C would convert to uint32 beside one, and not the other way round.
[[nodiscard]] bool has_32_bits(const Term& term, const Network& network);

// The value modulo 2^32.
[[nodiscard]] Expr to_uint32(const Expr& value);
// Requires that both operands are in 0..uint32_max, and the count of a shift in 0..31. `op` is one of Add to
// ShiftRight.
[[nodiscard]] Expr uint32_binary(Op op, const Expr& left, const Expr& right, const syntax::Position& where);

} // namespace model
