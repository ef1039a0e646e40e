#include "model/uint32.hpp"

namespace model {
namespace {

constexpr std::int64_t sign_bit = 0x8000'0000;

bool fits(std::int64_t lower, std::int64_t upper) {
  return lower >= -sign_bit && upper <= uint32_max;
}

bool is_narrow(const Expr& expr, const Network& network) {
  const auto operand = [&](std::size_t i) { return is_narrow(expr->operands[i], network); };
  switch (expr->op) {
  case Op::Constant:
    return fits(expr->value, expr->value);
  case Op::Variable: {
    const Variable& slot = network.variables[expr->as<VariableId>()];
    return fits(slot.min, slot.max);
  }
  case Op::BitAnd: // A cast is a mask.
    return operand(1) && ((is_constant(expr->operands[1]) && expr->operands[1]->value >= 0) || operand(0));
  case Op::ShiftLeft:
  case Op::ShiftRight:
    return operand(0);
  case Op::If:
    return operand(1) && operand(2);
  default:
    return expr->op < Op::Add || expr->op > Op::BitXor || (operand(0) && operand(1));
  }
}

} // namespace

bool has_32_bits(const Term& term, const Network& network) {
  return term.value && (is_uint32(term) || is_narrow(*term.value, network));
}

Expr to_uint32(const Expr& value) {
  return binary(Op::BitAnd, value, constant(uint32_max));
}

Expr uint32_binary(Op op, const Expr& left, const Expr& right, const syntax::Position& where) {
  if (op == Op::Multiply) { // With one factor signed, the product has the same low bits and fits into 64.
    const Expr factor = binary(Op::Subtract, binary(Op::BitXor, left, constant(sign_bit)), constant(sign_bit));
    return to_uint32(binary(op, factor, right, where));
  }
  const Expr exact = binary(op, left, right, where);
  return op == Op::Add || op == Op::Subtract || op == Op::ShiftLeft ? to_uint32(exact) : exact;
}

} // namespace model
