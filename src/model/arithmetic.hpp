// The binary operators, for constant folding, the plain evaluator and compiled code alike.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include "model/evaluator.hpp"

namespace model {

[[nodiscard]] constexpr bool is_binary(Op op) {
  return op >= Op::Add && op <= Op::GreaterEqual;
}

[[nodiscard]] constexpr bool is_comparison(Op op) {
  return op >= Op::Equal && op <= Op::GreaterEqual;
}

// The comparison that holds of (b, a) when `comparison` holds of (a, b).
[[nodiscard]] constexpr Op mirrored(Op comparison) {
  switch (comparison) {
  case Op::Less:
    return Op::Greater;
  case Op::LessEqual:
    return Op::GreaterEqual;
  case Op::Greater:
    return Op::Less;
  case Op::GreaterEqual:
    return Op::LessEqual;
  default:
    return comparison;
  }
}

// The comparison that holds exactly when `comparison` does not.
[[nodiscard]] constexpr Op complement(Op comparison) {
  switch (comparison) {
  case Op::Equal:
    return Op::NotEqual;
  case Op::NotEqual:
    return Op::Equal;
  case Op::Less:
    return Op::GreaterEqual;
  case Op::LessEqual:
    return Op::Greater;
  case Op::Greater:
    return Op::LessEqual;
  default:
    return Op::Less;
  }
}

// Nothing if it faults. Requires is_binary(op).
[[nodiscard, gnu::always_inline]] inline std::optional<std::int64_t> apply(Op op, std::int64_t a, std::int64_t b) {
  constexpr std::int64_t max_shift = 62;
  std::int64_t result = 0;
  const auto unless = [&](bool failed) { return failed ? std::nullopt : std::optional{result}; };
  switch (op) {
  case Op::Add:
    return unless(__builtin_add_overflow(a, b, &result));
  case Op::Subtract:
    return unless(__builtin_sub_overflow(a, b, &result));
  case Op::Multiply:
    return unless(__builtin_mul_overflow(a, b, &result));
  case Op::Divide:
    return b == 0 || (b == -1 && a == std::numeric_limits<std::int64_t>::min()) ? std::nullopt : std::optional{a / b};
  case Op::Modulo:
    return b == 0 ? std::nullopt : std::optional{b == -1 ? 0 : a % b};
  case Op::Min:
    return std::min(a, b);
  case Op::Max:
    return std::max(a, b);
  case Op::BitAnd:
    return a & b;
  case Op::BitOr:
    return a | b;
  case Op::BitXor:
    return a ^ b;
  case Op::ShiftLeft:
    return unless(b < 0 || b > max_shift || __builtin_mul_overflow(a, std::int64_t{1} << b, &result));
  case Op::ShiftRight:
    return b < 0 || b > max_shift ? std::nullopt : std::optional{a >> b};
  case Op::Equal:
    return a == b;
  case Op::NotEqual:
    return a != b;
  case Op::Less:
    return a < b;
  case Op::LessEqual:
    return a <= b;
  case Op::Greater:
    return a > b;
  default:
    return a >= b;
  }
}

// Why apply(node.op, a, b) gave nothing.
[[nodiscard]] Fault arithmetic_fault(const Node& node, std::int64_t b);

} // namespace model
