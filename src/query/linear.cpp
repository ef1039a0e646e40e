#include "query/linear.hpp"

#include <algorithm>

namespace query {
namespace {

using Kind = Formula::Kind;

bool is_state(const Formula& formula) {
  return formula.kind == Kind::State;
}

// At the start a disjunction may depend on the choices that lead to the first state, which differ from run to run.
std::optional<Formula> twin(const Formula& linear, bool is_at_start) {
  const std::vector<Formula>& operands = linear.operands;
  Formula result{.kind = linear.kind, .interval = linear.interval, .text = linear.text};
  std::span<const Formula> inner{operands};
  switch (linear.kind) {
  case Kind::State:
  case Kind::Timelock:
    return linear;
  case Kind::Until:
    if (!is_state(operands[0]) || !is_state(operands[1])) {
      return std::nullopt;
    }
    result.kind = model::is_true(operands[0].predicate) ? Kind::AF : Kind::AU;
    inner = inner.last(result.kind == Kind::AF ? 1 : 2);
    break;
  case Kind::Release:
    if (!is_state(operands[0]) || !model::is_false(operands[0].predicate)) {
      return std::nullopt;
    }
    result.kind = Kind::AG;
    inner = inner.last(1);
    is_at_start = false;
    break;
  case Kind::Or:
    if (is_at_start || operands.size() != 2 || !is_state(operands[0])) {
      return std::nullopt;
    }
    break;
  case Kind::And:
    break;
  default:
    return std::nullopt;
  }
  for (const Formula& operand : inner) {
    std::optional<Formula> part = twin(operand, is_at_start);
    if (!part) {
      return std::nullopt;
    }
    result.operands.push_back(std::move(*part));
  }
  return result;
}

} // namespace

std::optional<Formula> branching_twin(const Formula& linear) {
  return twin(linear, true);
}

} // namespace query
