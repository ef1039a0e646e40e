#include "product/condition.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "product/constraints.hpp"
#include "syntax/diagnostic.hpp"

namespace product {

using model::Expr;
using model::Op;

// In negation normal form.
struct Condition::Tree {
  enum class Kind : std::uint8_t { Data, Test, Stuck, All, Any, If };

  Kind kind = Kind::Data;
  bool negated = false;        // Test and Stuck.
  bool strict = false;         // Test.
  const Code* data = nullptr;  // Data, the bound of a Test, the condition of an If.
  const Code* left = nullptr;  // Test.
  const Code* right = nullptr; // Test.
  Ticks unit = 1;              // Test.
  std::vector<Tree> parts;
  syntax::Position where;
};

namespace {

using Tree = Condition::Tree;
using Kind = Tree::Kind;

Tree build(Compiler& compiler, const Expr& expr, bool negated) {
  if (!model::depends_on_clocks(expr)) {
    return {.data = compiler.compile(negated ? model::negation(expr) : expr)};
  }
  Tree tree{.negated = negated, .where = expr->where};
  std::span<const Expr> parts = expr->operands;
  switch (expr->op) {
  case Op::Not:
    return build(compiler, parts[0], !negated);
  case Op::Stuck:
    tree.kind = Kind::Stuck;
    return tree;
  case Op::ClockLess:
  case Op::ClockLessEqual: {
    const auto [amount, unit] = compiler.in_ticks(*expr);
    tree.kind = Kind::Test;
    tree.strict = expr->op == Op::ClockLess;
    tree.left = compiler.compile(parts[0]);
    tree.right = compiler.compile(parts[1]);
    tree.data = compiler.compile(amount);
    tree.unit = unit;
    return tree;
  }
  case Op::If:
    tree.kind = Kind::If;
    tree.data = compiler.compile(parts[0]);
    parts = parts.subspan(1);
    break;
  case Op::And:
  case Op::Or:
    tree.kind = (expr->op == Op::And) != negated ? Kind::All : Kind::Any;
    break;
  default:
    throw base::Unsupported{syntax::Diagnostic{expr->where, "a clock comparison is used as a number"}.to_string()};
  }
  for (const Expr& part : parts) {
    tree.parts.push_back(build(compiler, part, negated));
    if (!tree.where.source) {
      tree.where = tree.parts.back().where;
    }
  }
  return tree;
}

bool add_test(const Tree& test, Frame& frame, Conjunction& conjunction) {
  const auto left = static_cast<model::ClockId>((*test.left)(frame));
  const auto right = static_cast<model::ClockId>((*test.right)(frame));
  const std::int64_t amount = (*test.data)(frame);
  if (frame.fault) {
    return false;
  }
  const Constraint constraint{left, right, checked_ticks(amount, test.unit), test.strict};
  return add_constraint(test.negated ? constraint.negated() : constraint, conjunction);
}

const Tree& branch(const Tree& tree, Frame& frame) {
  return tree.parts[(*tree.data)(frame) != 0 ? 0 : 1];
}

// Reduces a tree to a conjunction, without allocating, in the usual case that it is one.
enum class Outcome : std::uint8_t { False, Convex, NotConvex };

Outcome reduce(const Tree& tree, Frame& frame, bool stuck, Conjunction& result) {
  const auto truth = [](bool holds) { return holds ? Outcome::Convex : Outcome::False; };
  switch (tree.kind) {
  case Kind::Data:
    return truth((*tree.data)(frame) != 0);
  case Kind::Test:
    return truth(add_test(tree, frame, result));
  case Kind::Stuck:
    return truth(stuck != tree.negated);
  case Kind::If:
    return reduce(branch(tree, frame), frame, stuck, result);
  default:
    break;
  }
  const bool all = tree.kind == Kind::All;
  const std::size_t start = result.size();
  bool convex = true;
  std::size_t open_parts = 0;
  for (const Tree& part : tree.parts) {
    const std::size_t mark = result.size();
    const Outcome outcome = reduce(part, frame, stuck, result);
    if (outcome == Outcome::False) {
      result.resize(all ? start : mark);
      if (all) {
        return outcome;
      }
    } else if (!all && outcome == Outcome::Convex && result.size() == mark) {
      result.resize(start);
      return outcome;
    } else {
      ++open_parts;
      convex = convex && outcome == Outcome::Convex;
    }
  }
  if (open_parts == 0) {
    return Outcome::False;
  }
  return convex && (all || open_parts == 1) ? Outcome::Convex : Outcome::NotConvex;
}

Disjunction expand(const Tree& tree, Frame& frame, bool stuck) {
  Conjunction convex;
  if (const Outcome outcome = reduce(tree, frame, stuck, convex); outcome != Outcome::NotConvex) {
    return outcome == Outcome::False ? Disjunction{} : Disjunction{convex};
  }
  if (tree.kind == Kind::If) {
    return expand(branch(tree, frame), frame, stuck);
  }
  Disjunction result(tree.kind == Kind::All ? 1 : 0);
  for (const Tree& part : tree.parts) {
    const Disjunction pieces = expand(part, frame, stuck);
    if (tree.kind == Kind::All) {
      intersect(result, pieces);
    } else {
      result.insert(result.end(), pieces.begin(), pieces.end());
    }
  }
  return result;
}

bool is_fixed_test(const Expr& expr) {
  return model::is_clock_test(expr) && expr->operands[0]->operands.empty() && expr->operands[1]->operands.empty() &&
         model::is_constant(expr->operands[2]);
}

} // namespace

Condition::Condition(Compiler& compiler, const Expr& expr) {
  std::vector<Expr> data;
  std::vector<Expr> varying;
  // A part may run early only past parts that cannot fault.
  bool may_pass_data = true;
  bool may_pass_varying = true;
  for (const Expr& part : model::parts(expr, Op::And)) {
    const auto bits = compiler.as_test(part);
    if (is_fixed_test(part)) {
      fixed_.push_back({part->operands[0]->as<model::ClockId>(), part->operands[1]->as<model::ClockId>(),
                        compiler.in_ticks(*part).first->value, part->op == Op::ClockLess});
    } else if (model::depends_on_clocks(part) || !may_pass_varying || (!varying.empty() && !model::is_inert(part))) {
      varying.push_back(part);
      may_pass_varying = may_pass_varying && model::is_inert(part);
    } else if (!bits || !may_pass_data || !bits_.merge(*bits)) {
      data.push_back(part);
      may_pass_data = may_pass_data && model::is_inert(part);
    }
  }
  if (const Expr rest = model::all_of(data); !model::is_true(rest)) {
    data_ = compiler.compile(rest);
  }
  if (!varying.empty()) {
    varying_ = std::make_shared<const Tree>(build(compiler, model::all_of(varying), false));
  }
}

void Condition::evaluate(Frame& frame, bool stuck, Disjunction& result) const {
  if (!data_admit(frame)) {
    result.clear();
    return;
  }
  result.resize(1);
  result[0] = fixed_;
  const Outcome outcome = is_fixed() ? Outcome::Convex : reduce(*varying_, frame, stuck, result[0]);
  if (outcome == Outcome::False) {
    result.clear();
  } else if (outcome == Outcome::NotConvex) {
    result[0] = fixed_;
    intersect(result, expand(*varying_, frame, stuck));
  }
}

bool Condition::evaluate_varying(Frame& frame, Conjunction& result) const {
  const Outcome outcome = reduce(*varying_, frame, false, result);
  if (outcome == Outcome::NotConvex && !frame.fault) {
    throw base::Unsupported{
        syntax::Diagnostic{varying_->where, "an invariant is a disjunction of clock constraints"}.to_string()};
  }
  return outcome != Outcome::False;
}

} // namespace product
