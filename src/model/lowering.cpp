// A number has two readings: as C's integer, and as an exact time. Both are carried up the tree, and whatever uses the
// result picks one, so no subtree is lowered twice.
#include "model/lowering.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/override.hpp"
#include "model/arithmetic.hpp"
#include "model/uint32.hpp"

namespace model {
namespace {

using base::Rational;
using syntax::Ast;
using syntax::InputError;
using syntax::Position;
using Kind = Ast::Kind;

constexpr std::int64_t max_copies = 1'000'000;
constexpr Domain any_integer{std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::int64_t>::max()};

Op operator_of(std::string_view spelling) {
  using Entry = std::pair<std::string_view, Op>;
  static constexpr std::array<Entry, 18> table{{{"==", Op::Equal},
                                                {"!=", Op::NotEqual},
                                                {"<", Op::Less},
                                                {"<=", Op::LessEqual},
                                                {">", Op::Greater},
                                                {">=", Op::GreaterEqual},
                                                {"+", Op::Add},
                                                {"-", Op::Subtract},
                                                {"*", Op::Multiply},
                                                {"/", Op::Divide},
                                                {"%", Op::Modulo},
                                                {"<?", Op::Min},
                                                {">?", Op::Max},
                                                {"&", Op::BitAnd},
                                                {"|", Op::BitOr},
                                                {"^", Op::BitXor},
                                                {"<<", Op::ShiftLeft},
                                                {">>", Op::ShiftRight}}};
  return std::ranges::find(table, spelling, &Entry::first)->second;
}

InputError misuse(const Ast& ast, std::string_view problem, std::string hint = {}) {
  constexpr std::size_t longest = 80;
  const std::string_view text = ast.spelling();
  const bool is_short = text.size() <= longest && text.find('\n') == std::string_view::npos;
  return {ast.where, is_short ? fmt::format("'{}' {}", text, problem) : fmt::format("this expression {}", problem),
          std::move(hint)};
}

InputError mixed_units(const Position& here, bool has_unit, const Position& other) {
  return {here,
          fmt::format("this time has {} unit, but the one at {} has {}", has_unit ? "a" : "no", other.to_string(),
                      has_unit ? "none" : "one"),
          "give every time other than 0 a unit, or none"};
}

bool has_clocks(const Time& time) {
  return !time.added.empty() || !time.subtracted.empty();
}

bool has_clocks(const Term& term) {
  return term.time && has_clocks(*term.time);
}

Duration exactly(Rational time) {
  return {constant(time.numerator()), Rational{1, time.denominator()}};
}

Duration times(const Duration& duration, Rational factor, const Position& where) {
  if (is_constant(duration.amount)) {
    return exactly(duration.scale * factor * duration.amount->value);
  }
  if (factor > 0) {
    return {duration.amount, duration.scale * factor};
  }
  return factor == 0 ? Duration{binary(Op::Multiply, duration.amount, constant(0))}
                     : Duration{binary(Op::Subtract, constant(0), duration.amount, where), duration.scale * -factor};
}

// Two durations as whole multiples of one scale.
struct Aligned {
  Expr left;
  Expr right;
  Rational scale;

  Aligned(const Duration& a, const Duration& b, const Position& where)
      : scale{is_false(a.amount)   ? b.scale
              : is_false(b.amount) ? a.scale
                                   : gcd(a.scale, b.scale)} {
    left = binary(Op::Multiply, a.amount, constant((a.scale / scale).numerator()), where);
    right = binary(Op::Multiply, b.amount, constant((b.scale / scale).numerator()), where);
  }
};

bool has_effects(const Expr& expr) {
  return contains(expr, Op::Assign) || contains(expr, Op::Call);
}

} // namespace

class Lowering::Operators {
public:
  explicit Operators(Lowering& lowering) : lowering_{lowering} {}

  Term lower(const Ast& ast) {
    switch (ast.kind) {
    case Kind::Integer:
    case Kind::Decimal:
    case Kind::Duration:
      return literal(ast);
    case Kind::Name:
    case Kind::String:
    case Kind::Member:
    case Kind::Index:
    case Kind::Call:
    case Kind::Rate:
    case Kind::Real:
      return named(ast);
    case Kind::Negate:
    case Kind::Complement:
      return unary(ast);
    case Kind::Sum:
    case Kind::SumOver:
      return sum(ast);
    case Kind::Binary:
      return infix(ast);
    case Kind::Conditional:
      return conditional(ast);
    case Kind::Assign:
    case Kind::PostAssign:
      return assign(ast, true);
    default:
      return Term::of_value(logic(ast));
    }
  }

  static Expr truth(const Term& term, const Ast& ast) {
    if (term.value) {
      return *term.value;
    }
    if (!term.parts.empty()) {
      throw misuse(ast, "is an array or a record, but one value is needed here", "pick an element or a field");
    }
    if (has_clocks(term)) {
      throw misuse(ast, "is a clock, but an integer or a condition is needed here",
                   "a clock can be compared with a time or with one other clock, or be assigned");
    }
    throw misuse(ast, term.time ? "is a time, but an integer or a condition is needed here" : "has no value");
  }

  static Expr integer(const Term& term, const Ast& ast) {
    Expr result = truth(term, ast);
    if (depends_on_clocks(result)) {
      throw misuse(ast, "tests a clock, but only data can be used here");
    }
    return result;
  }

  static Time time(const Term& term, const Ast& ast) {
    return term.time ? *term.time : Time{.offset = {integer(term, ast)}};
  }

  // Called wherever a time meets a clock.
  void note_unit(const Time& time, const Position& where) {
    if (is_false(time.offset.amount)) {
      return;
    }
    TimeUnits& units = *lowering_.units_;
    const bool has_unit = time.unit.has_value();
    if (const auto& other = has_unit ? units.without_unit : units.with_unit) {
      throw mixed_units(time.unit.value_or(where), has_unit, *other);
    }
    if (auto& first = has_unit ? units.with_unit : units.without_unit; !first) {
      first = time.unit.value_or(where);
      lowering_.network().in_seconds = has_unit;
    }
  }

  Term assign(const Ast& ast, bool is_used) {
    if (!lowering_.may_assign) {
      throw misuse(ast, "assigns, which is not allowed here", ast.text.empty() ? "to compare, write ==" : "");
    }
    const Ast& left = ast.operands[0];
    const Ast& right = ast.operands[1];
    if (left.kind == Kind::Conditional) {
      return assign_either(ast, is_used);
    }
    Term target = lower(left);
    Term source = lower(right);
    std::vector<Expr> steps;
    if (has_clocks(target) && right.kind == Kind::Assign) { // x = y = 0
      steps.push_back(*source.value);
      source = lower(right.operands[0]);
    }
    if (ast.text.empty()) {
      steps.push_back(lowering_.assignment(target, source, left, right));
      return of_type(target, sequence(steps));
    }
    if (target.writable && target.value) {
      target.value = found_once(*target.value, steps);
    }
    std::optional<Expr> old_value;
    if (is_used && ast.kind == Kind::PostAssign && target.writable && target.value) {
      old_value = lowering_.temporary(range_of(*target.value));
      steps.push_back(model::assign(*old_value, *target.value));
    }
    const Term result = apply(operator_of(ast.text), target, source, left, right, ast.where);
    steps.push_back(lowering_.assignment(target, result, left, right));
    if (old_value) {
      steps.push_back(*old_value);
    }
    return of_type(target, sequence(steps));
  }

  Expr assign_clock(const Term& target, const Term& source, const Ast& target_ast, const Ast& source_ast) {
    const Time value = time(source, source_ast);
    if (value.added.size() > 1 || !value.subtracted.empty()) {
      throw misuse(source_ast, "cannot be assigned to a clock", "assign a time, or one clock plus a time");
    }
    note_unit(value, source_ast.where);
    return model::assign_clock(target.time->added[0], value.added.empty() ? clock(zero_clock) : value.added[0],
                               value.offset.amount, value.offset.scale, target_ast.where);
  }

  static void require_same_shape(const Term& left, const Term& right, const Ast& right_ast) {
    if (left.shape != right.shape || left.parts.size() != right.parts.size()) {
      throw misuse(right_ast,
                   fmt::format("is {}, but {} is needed here", right.shape.empty() ? "one value" : right.shape,
                               left.shape.empty() ? "one value" : left.shape));
    }
  }

  [[nodiscard]] Domain range_of(const Expr& place) const {
    Domain range{any_integer.upper, any_integer.lower};
    for (std::size_t i = 0; i < place->extent; ++i) {
      const Variable& slot = lowering_.network().variables[base::advance(place->as<VariableId>(), i)];
      range = {std::min(range.lower, slot.min), std::max(range.upper, slot.max)};
    }
    return range;
  }

private:
  static Term of_type(const Term& example, Expr value) {
    return {.value = std::move(value), .shape = is_uint32(example) ? example.shape : ""};
  }

  // Whether C's usual arithmetic conversions make both uint32.
  [[nodiscard]] bool are_unsigned(const Term& a, const Term& b) const {
    return (is_uint32(a) || is_uint32(b)) && has_32_bits(a, lowering_.network()) && has_32_bits(b, lowering_.network());
  }

  static Expr converted(const Term& term, const Ast& ast) {
    return is_uint32(term) ? integer(term, ast) : to_uint32(integer(term, ast));
  }

  static Term literal(const Ast& ast) {
    if (ast.kind == Kind::Integer) {
      return {.value = constant(ast.number.numerator()), .literal = true};
    }
    return {.time = Time{.offset = exactly(ast.number),
                         .unit = ast.kind == Kind::Duration ? std::optional{ast.where} : std::nullopt},
            .literal = true};
  }

  Term named(const Ast& ast) {
    if (ast.kind == Kind::Real) {
      throw misuse(ast, "has too many digits", "a number must be a fraction of two 64-bit integers");
    }
    const Term* meaning = ast.kind == Kind::Name ? lowering_.bound(ast.text) : nullptr;
    return meaning != nullptr ? *meaning : lowering_.resolve(ast);
  }

  Expr logic(const Ast& ast) {
    std::vector<Expr> parts;
    switch (ast.kind) {
    case Kind::Not:
      return negation(lowering_.condition(ast.operands[0]));
    case Kind::Imply:
      parts.push_back(lowering_.condition(ast.operands[0]));
      return implies(parts[0], lowering_.condition(ast.operands[1]));
    case Kind::And:
    case Kind::Or:
      for (const Ast& operand : ast.operands) {
        parts.push_back(lowering_.condition(operand));
      }
      return ast.kind == Kind::And ? all_of(parts) : any_of(parts);
    case Kind::Forall:
    case Kind::Exists:
      lowering_.for_each_value(ast, [&] { parts.push_back(lowering_.condition(ast.operands[1])); });
      return ast.kind == Kind::Forall ? all_of(parts) : any_of(parts);
    case Kind::Temporal:
    case Kind::Reset:
      throw misuse(ast, "is a temporal formula, but a condition on one state is needed here",
                   "temporal formulas combine with ! && || imply forall exists");
    default:
      throw misuse(ast, "is a range, but one value is needed here");
    }
  }

  Term unary(const Ast& ast) {
    const Ast& operand = ast.operands[0];
    const Term start{.value = constant(ast.kind == Kind::Negate ? 0 : -1), .literal = true};
    return apply(ast.kind == Kind::Negate ? Op::Subtract : Op::BitXor, start, lower(operand), ast, operand, ast.where);
  }

  struct Summand {
    Term term;
    const Ast* ast;
    bool subtracted = false;
  };

  Term sum(const Ast& ast) {
    std::vector<Summand> summands;
    if (ast.kind == Kind::SumOver) {
      lowering_.for_each_value(ast, [&] { summands.push_back({lower(ast.operands[1]), &ast.operands[1]}); });
      return summands.empty() ? Term::of_value(constant(0)) : total(std::move(summands), ast.where);
    }
    for (const Ast& operand : ast.operands) {
      const bool subtracted = operand.kind == Kind::Negate && !summands.empty();
      const Ast& inner = subtracted ? operand.operands[0] : operand;
      summands.push_back({lower(inner), &inner, subtracted});
    }
    return total(std::move(summands), ast.where);
  }

  // C adds from the left, so uint32s wrap only up to the first time or wider integer.
  Term total(std::vector<Summand> summands, const Position& where) {
    if (std::ranges::any_of(summands, is_uint32, &Summand::term)) {
      const auto rest = std::ranges::find_if_not(
          summands, [&](const Summand& summand) { return has_32_bits(summand.term, lowering_.network()); });
      std::for_each(rest, summands.end(), [](Summand& summand) { summand.term.shape = plain_shape(summand.term); });
      if (rest != summands.begin()) {
        summands.front().term = add_up({summands.begin(), rest}, false, where);
        summands.erase(summands.begin() + 1, rest);
      }
    }
    return add_up(summands, false, where);
  }

  // As a balanced tree, so that a long sum is not deep. The first summand is added; `flipped` swaps all the signs.
  Term add_up(std::span<const Summand> summands, bool flipped, const Position& where) {
    if (summands.size() == 1) {
      return summands[0].term;
    }
    const std::size_t half = (summands.size() + 1) / 2;
    const Summand& middle = summands[half];
    return apply(middle.subtracted == flipped ? Op::Add : Op::Subtract, add_up(summands.first(half), flipped, where),
                 add_up(summands.subspan(half), middle.subtracted, where), *summands[0].ast, *middle.ast, where);
  }

  Term infix(const Ast& ast) {
    const Ast& left = ast.operands[0];
    const Ast& right = ast.operands[1];
    const Term a = lower(left);
    const Term b = lower(right);
    if (ast.text == "xor") {
      return Term::of_value(binary(Op::NotEqual, negation(integer(a, left)), negation(integer(b, right))));
    }
    if (ast.text == "**") {
      return Term::of_value(power(integer(a, left), integer(b, right), ast));
    }
    const Op op = operator_of(ast.text);
    return is_comparison(op) ? Term::of_value(compare(op, a, b, ast)) : apply(op, a, b, left, right, ast.where);
  }

  static Expr power(const Expr& base, const Expr& exponent, const Ast& ast) {
    constexpr std::int64_t bits = 63;
    if (is_constant(base) && base->value == 2) {
      return binary(Op::ShiftLeft, constant(1), exponent, ast.where);
    }
    if (!is_constant(exponent) || exponent->value < 0 || exponent->value > bits || !base->operands.empty()) {
      throw base::Unsupported{
          misuse(ast, "is not a power of 2, nor a constant power of a variable or a number").what()};
    }
    Expr result = constant(1);
    for (std::int64_t i = 0; i < exponent->value; ++i) {
      result = binary(Op::Multiply, result, base, ast.where);
    }
    return result;
  }

  Term apply(Op op, const Term& a, const Term& b, const Ast& left, const Ast& right, const Position& where) {
    Term result{.literal = a.literal && b.literal};
    const bool is_fraction =
        op == Op::Divide && result.literal && lowering_.exact_fractions && !(b.value && !b.time && is_false(*b.value));
    const bool on_times = op == Op::Add || op == Op::Subtract || op == Op::Multiply || op == Op::Min || op == Op::Max ||
                          (op == Op::Divide && !(a.value && b.value));
    if (is_fraction || (on_times && (a.time || b.time))) {
      result.time = apply(op, time(a, left), time(b, right), left, right);
    }
    const bool is_shift = op == Op::ShiftLeft || op == Op::ShiftRight;
    if (is_shift ? is_uint32(a) : are_unsigned(a, b)) {
      const Expr first = converted(a, left);
      const Expr second = is_shift ? lowering_.within(integer(b, right), {0, 31}, "the shift", "a uint32", right.where)
                                   : converted(b, right);
      result.value = uint32_binary(op, first, second, where);
      result.shape = uint32_shape;
    } else if (!result.time || (a.value && b.value)) {
      const Expr first = integer(a, left);
      result.value = binary(op, first, integer(b, right), where);
    } else if (op == Op::Divide && b.time && b.time->unit && result.time->offset.scale.is_integer()) { // 1s / 10ms
      const Duration& ratio = result.time->offset;
      result.value = binary(Op::Multiply, ratio.amount, constant(ratio.scale.numerator()), where);
    }
    return result;
  }

  static std::optional<Position> common_unit(const Time& a, const Time& b, const Ast& left, const Ast& right) {
    if (a.unit.has_value() != b.unit.has_value() && !is_false(a.offset.amount) && !is_false(b.offset.amount)) {
      throw mixed_units(a.unit ? right.where : left.where, false, a.unit ? *a.unit : *b.unit);
    }
    return is_false(a.offset.amount) ? b.unit : a.unit;
  }

  static Time apply(Op op, Time a, Time b, const Ast& left, const Ast& right) {
    if (op != Op::Add && op != Op::Subtract && (has_clocks(a) || has_clocks(b))) {
      throw misuse(has_clocks(a) ? left : right, "is a clock, which can only be added or subtracted");
    }
    if (op == Op::Multiply || op == Op::Divide) {
      return op == Op::Multiply ? multiply(a, b, right) : divide(a, b, right);
    }
    if (op == Op::Subtract) {
      std::swap(b.added, b.subtracted);
    }
    a.unit = common_unit(a, b, left, right);
    a.added.insert(a.added.end(), b.added.begin(), b.added.end());
    a.subtracted.insert(a.subtracted.end(), b.subtracted.begin(), b.subtracted.end());
    const Aligned aligned{a.offset, b.offset, left.where};
    a.offset = times({binary(op, aligned.left, aligned.right, left.where), aligned.scale}, 1, left.where);
    return a;
  }

  static Time multiply(const Time& a, const Time& b, const Ast& right) {
    if (a.unit && b.unit) {
      throw misuse(right, "is a time, and cannot multiply another");
    }
    const auto& [factor, other] =
        is_constant(a.offset.amount) ? std::tie(a.offset, b.offset) : std::tie(b.offset, a.offset);
    return {.offset = is_constant(factor.amount)
                          ? times(other, factor.scale * factor.amount->value, right.where)
                          : Duration{binary(Op::Multiply, a.offset.amount, b.offset.amount, right.where),
                                     a.offset.scale * b.offset.scale},
            .unit = a.unit ? a.unit : b.unit};
  }

  static Time divide(const Time& a, const Time& b, const Ast& right) {
    if (!is_constant(b.offset.amount) || is_false(b.offset.amount) || (b.unit && !a.unit)) {
      throw misuse(right, "cannot divide here", "a time can be divided by a constant other than 0");
    }
    return {.offset = times(a.offset, Rational{1} / (b.offset.scale * b.offset.amount->value), right.where),
            .unit = b.unit ? std::nullopt : a.unit};
  }

  Expr compare(Op op, const Term& a, const Term& b, const Ast& ast) {
    const Ast& left = ast.operands[0];
    const Ast& right = ast.operands[1];
    const bool is_equality = op == Op::Equal || op == Op::NotEqual;
    if (is_equality && (!a.parts.empty() || !b.parts.empty())) {
      require_same_shape(a, b, right);
      std::vector<Expr> equal;
      equal.reserve(a.parts.size());
      for (std::size_t i = 0; i < a.parts.size(); ++i) {
        equal.push_back(binary(Op::Equal, integer(a.parts[i], left), integer(b.parts[i], right)));
      }
      return sequence({a.prelude, b.prelude, op == Op::Equal ? all_of(equal) : negation(all_of(equal))});
    }
    if (are_unsigned(a, b)) {
      const Expr first = converted(a, left);
      return binary(op, first, converted(b, right));
    }
    if (a.value && b.value) {
      const Expr first = integer(a, left);
      return binary(op, first, integer(b, right));
    }
    // With every clock on the left, and the rest on the right.
    const Time first = time(a, left);
    const Time second = time(b, right);
    const Time gap = apply(Op::Subtract, second, first, right, left);
    if (!has_clocks(gap)) {
      return binary(op, constant(0), gap.offset.amount);
    }
    if (gap.added.size() > 1 || gap.subtracted.size() > 1) {
      throw misuse(ast, "is not a bound on one clock or on the difference of two", "write x < 5 or x - y < 5");
    }
    note_unit(gap, is_false(second.offset.amount) ? left.where : right.where);
    const auto only = [](const std::vector<Expr>& clocks) { return clocks.empty() ? clock(zero_clock) : clocks[0]; };
    if (gap.subtracted.empty()) { // 5 >= x
      const Duration bound = apply(Op::Subtract, first, second, left, right).offset;
      return compare_clocks(mirrored(op), gap.added[0], clock(zero_clock), bound.amount, bound.scale, ast.where);
    }
    return compare_clocks(op, gap.subtracted[0], only(gap.added), gap.offset.amount, gap.offset.scale, ast.where);
  }

  Term conditional(const Ast& ast) {
    const Expr test = lowering_.condition(ast.operands[0]);
    const Term a = lower(ast.operands[1]);
    const Term b = lower(ast.operands[2]);
    if (are_unsigned(a, b) && !a.time && !b.time) {
      const Expr first = converted(a, ast.operands[1]);
      return of_type(is_uint32(a) ? a : b, if_then_else(test, first, converted(b, ast.operands[2])));
    }
    if (is_constant(test)) {
      return is_true(test) ? a : b;
    }
    return choose(test, a, b, ast);
  }

  Term choose(const Expr& test, const Term& a, const Term& b, const Ast& ast) {
    const Ast& left = ast.operands[1];
    const Ast& right = ast.operands[2];
    Term result{.shape = is_uint32(a) && is_uint32(b) ? a.shape : plain_shape(a)};
    if (!a.parts.empty() || !b.parts.empty()) {
      require_same_shape(a, b, right);
      const Expr taken = lowering_.temporary({0, 1});
      const Expr failed = negation(integer(Term::of_value(test), ast.operands[0]));
      result.prelude = if_then_else(model::assign(taken, negation(failed)), a.prelude, b.prelude);
      for (std::size_t i = 0; i < a.parts.size(); ++i) {
        result.parts.push_back(choose(taken, a.parts[i], b.parts[i], ast));
      }
      return result;
    }
    if (a.time || b.time) {
      const Time first = time(a, left);
      const Time second = time(b, right);
      if (has_clocks(first) || has_clocks(second) || depends_on_clocks(test)) {
        throw misuse(ast, "chooses between clocks, or between times by a clock", "write one comparison for each case");
      }
      const Aligned aligned{first.offset, second.offset, ast.where};
      result.time = Time{.offset = {if_then_else(test, aligned.left, aligned.right), aligned.scale},
                         .unit = common_unit(first, second, left, right)};
    }
    if (!result.time || (a.value && b.value)) {
      result.value = if_then_else(test, truth(a, left), truth(b, right));
    }
    return result;
  }

  // (c ? a : b) = e is c ? (a = e) : (b = e).
  Term assign_either(const Ast& ast, bool is_used) {
    const std::vector<Ast>& choice = ast.operands[0].operands;
    const Expr test = lowering_.value(choice[0]);
    const auto branch = [&](const Ast& place) {
      Ast copy = ast;
      copy.operands[0] = place;
      return *assign(copy, is_used).value;
    };
    const Expr then = branch(choice[1]);
    return Term::of_value(if_then_else(test, then, branch(choice[2])));
  }

  // The place of a[i++] += 1 is named twice, but its index must run once.
  Expr found_once(const Expr& place, std::vector<Expr>& steps) {
    if (!has_effects(place)) {
      return place;
    }
    const Expr offset = lowering_.temporary({0, std::int64_t{place->extent} - 1});
    steps.push_back(model::assign(offset, place->operands[0]));
    return variable(place->as<VariableId>(), place->extent, offset);
  }

  Lowering& lowering_;
};

Lowering::Lowering(Network& network, std::shared_ptr<TimeUnits> units) : network_{&network}, units_{std::move(units)} {}

Term Lowering::term(const Ast& ast) {
  return Operators{*this}.lower(ast);
}

Expr Lowering::condition(const Ast& ast) {
  return Operators::truth(term(ast), ast);
}

Expr Lowering::value(const Ast& ast) {
  return Operators::integer(term(ast), ast);
}

Expr Lowering::statement(const Ast& ast) {
  const base::Override allowed{may_assign, true};
  const bool is_assignment = ast.kind == Kind::Assign || ast.kind == Kind::PostAssign;
  const Term result = is_assignment ? Operators{*this}.assign(ast, false) : term(ast);
  return result.value ? Operators::integer(result, ast) : result.prelude;
}

Duration Lowering::duration(const Ast& ast) {
  const Time time = Operators::time(term(ast), ast);
  if (has_clocks(time)) {
    throw misuse(ast, "reads a clock, but a duration is needed here");
  }
  Operators{*this}.note_unit(time, ast.where);
  return time.offset;
}

std::int64_t Lowering::constant_value(const Ast& ast) {
  const Expr result = value(ast);
  if (!is_constant(result)) {
    throw misuse(ast, "must be a constant");
  }
  return result->value;
}

Rational Lowering::constant_duration(const Ast& ast) {
  const Duration result = duration(ast);
  if (!is_constant(result.amount)) {
    throw misuse(ast, "must be a constant");
  }
  return result.scale * result.amount->value;
}

Domain Lowering::domain(const Ast& ast) {
  if (ast.is_name("bool")) {
    return {0, 1};
  }
  if (ast.kind != Kind::Range) {
    throw misuse(ast, "is not a range", "write lo..hi or int[lo,hi]");
  }
  return {constant_value(ast.operands[0]), constant_value(ast.operands[1])};
}

Lowering::Binding::Binding(Lowering& lowering, std::string name, Term meaning) : lowering_{lowering} {
  lowering.bindings.emplace_back(std::move(name), std::move(meaning));
}

const Term* Lowering::bound(std::string_view name) const {
  const auto found = std::find_if(bindings.rbegin(), bindings.rend(), [&](const auto& b) { return b.first == name; });
  return found == bindings.rend() ? nullptr : &found->second;
}

void Lowering::for_each_value(const Ast& quantifier, const std::function<void()>& body) {
  const Domain range = domain(quantifier.operands[0]);
  const __int128 count = __int128{range.upper} - range.lower + 1;
  if (count * copies_ > max_copies) {
    throw InputError{quantifier.where, fmt::format("quantifiers here range over more than {} cases", max_copies),
                     "give the variables narrower ranges"};
  }
  const base::Override copies{copies_, copies_ * static_cast<std::int64_t>(std::max<__int128>(count, 1))};
  for (std::int64_t i = 0; i < count; ++i) {
    const Binding binding{*this, quantifier.text, Term::of_value(constant(range.lower + i))};
    body();
  }
}

Expr Lowering::store(const Expr& place, const Expr& value, const Position& where) {
  return assign(place, value, where);
}

FaultId Lowering::fault(const std::string& message) {
  const auto [known, is_new] = faults_.try_emplace(message, network_->faults.next_id());
  if (is_new) {
    network_->faults.add({.message = message});
  }
  return known->second;
}

Expr Lowering::within(const Expr& value, Domain range, std::string_view what, std::string_view owner,
                      const Position& where) {
  Domain known = any_integer;
  if (is_constant(value)) {
    known = {value->value, value->value};
  } else if (value->op == Op::Variable) {
    known = Operators{*this}.range_of(value);
  }
  if (known.lower >= range.lower && known.upper <= range.upper) {
    return value;
  }
  const auto message = fmt::format("{} {{}} is out of the range {}..{} of {}", what, range.lower, range.upper, owner);
  return checked(value, range.lower, range.upper, fault(message), where);
}

Expr Lowering::checked_index(const Ast& index, Domain range, std::string_view array) {
  return binary(Op::Subtract, within(value(index), range, "the index", array, index.where), constant(range.lower));
}

Expr Lowering::temporary(Domain range) {
  return variable(network_->variables.add({.name = fmt::format("_t{}", network_->variables.size()),
                                           .min = range.lower,
                                           .max = range.upper,
                                           .initial = std::clamp<std::int64_t>(0, range.lower, range.upper),
                                           .storage = Storage::Scratch,
                                           .hidden = true}));
}

Expr Lowering::assignment(const Term& target, const Term& source, const Ast& target_ast, const Ast& source_ast) {
  if (!target.writable) {
    throw misuse(target_ast, "cannot be assigned");
  }
  if (!target.parts.empty()) {
    Operators::require_same_shape(target, source, source_ast);
    std::vector<Expr> steps{target.prelude, source.prelude};
    for (std::size_t i = 0; i < target.parts.size(); ++i) {
      steps.push_back(assignment(target.parts[i], source.parts[i], target_ast, source_ast));
    }
    return sequence(steps);
  }
  if (has_clocks(target)) {
    return Operators{*this}.assign_clock(target, source, target_ast, source_ast);
  }
  const Expr given = Operators::integer(source, source_ast);
  if (contains(given, Op::AssignClock)) {
    throw misuse(source_ast, "assigns a clock, and has no integer value");
  }
  return store(*target.value, given, target_ast.where);
}

InputError unknown_name(const Position& where, std::string_view what, std::string_view name,
                        std::span<const std::string> known) {
  return {where, fmt::format("unknown {} '{}'", what, name), syntax::nearest_name_hint(name, known)};
}

} // namespace model
