#include "query/formula.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace query {
namespace {

using Kind = Formula::Kind;

// The state predicates among the operands merge into one, which comes first.
Formula connect(Kind kind, std::vector<Formula> operands, model::Expr (*merge)(const std::vector<model::Expr>&)) {
  if (operands.size() == 1) {
    return std::move(operands.front());
  }
  std::vector<model::Expr> predicates;
  Formula result{.kind = kind};
  const auto add = [&](Formula& operand) {
    if (operand.kind == Kind::State) {
      predicates.push_back(operand.predicate);
    } else {
      result.operands.push_back(std::move(operand));
    }
  };
  for (Formula& operand : operands) {
    if (operand.kind == kind) {
      std::ranges::for_each(operand.operands, add);
    } else {
      add(operand);
    }
  }
  if (result.operands.empty()) {
    return state(merge(predicates));
  }
  if (!predicates.empty()) {
    result.operands.insert(result.operands.begin(), state(merge(predicates)));
  }
  return result;
}

} // namespace

bool operator==(const Formula& a, const Formula& b) {
  return a.kind == b.kind && a.interval == b.interval && a.paths == b.paths && a.clock == b.clock &&
         a.predicate == b.predicate && a.operands == b.operands;
}

Formula state(model::Expr predicate) {
  return {.predicate = std::move(predicate)};
}

Formula negation(Formula operand) {
  if (operand.kind == Kind::State) {
    return state(model::negation(operand.predicate));
  }
  if (operand.kind == Kind::Not) {
    return std::move(operand.operands.front());
  }
  Formula result{.kind = Kind::Not};
  result.operands.push_back(std::move(operand));
  return result;
}

Formula all_of(std::vector<Formula> operands) {
  return connect(Kind::And, std::move(operands), model::all_of);
}

Formula any_of(std::vector<Formula> operands) {
  return connect(Kind::Or, std::move(operands), model::any_of);
}

Formula temporal(Kind kind, std::vector<Formula> operands, Interval interval, Paths paths) {
  return {.kind = kind, .operands = std::move(operands), .interval = interval, .paths = paths};
}

} // namespace query
