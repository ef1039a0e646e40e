#include "formats/export/printer.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "model/arithmetic.hpp"

namespace formats::writing {
namespace {

using Kind = query::Formula::Kind;

bool is_zero_clock(const Expr& clock) {
  return clock->operands.empty() && clock->as<model::ClockId>() == model::zero_clock;
}

bool is_negative(const Expr& expr) {
  return model::is_constant(expr) ? expr->value < 0 : expr->op == Op::Subtract && model::is_false(expr->operands[0]);
}

Expr minus(const Expr& expr) {
  if (expr->op == Op::Multiply && is_negative(expr->operands[0])) {
    return model::binary(Op::Multiply, minus(expr->operands[0]), expr->operands[1]);
  }
  return !model::is_constant(expr) && is_negative(expr) ? expr->operands[1] : model::binary(Op::Subtract, skip(), expr);
}

ClockComparison comparison_of(const model::Node& test) {
  const Op op = test.op == Op::ClockLess ? Op::Less : Op::LessEqual;
  const Expr& left = test.operands[0];
  const Expr& right = test.operands[1];
  const Expr& bound = test.operands[2];
  if (is_zero_clock(right)) {
    return {left, std::nullopt, op, bound, test.scale};
  }
  if (is_zero_clock(left) || is_negative(bound)) {
    return {right, is_zero_clock(left) ? std::nullopt : std::optional{left}, model::mirrored(op), minus(bound),
            test.scale};
  }
  return {left, right, op, bound, test.scale};
}

std::string interval_text(const query::Interval& interval) {
  std::vector<std::string> bounds;
  if (interval.lower != 0 || interval.lower_strict) {
    bounds.push_back((interval.lower_strict ? ">" : ">=") + interval.lower.to_string());
  }
  if (interval.upper) {
    bounds.push_back((interval.upper_strict ? "<" : "<=") + interval.upper->to_string());
  }
  return bounds.empty() ? "" : fmt::format("[{}]", fmt::join(bounds, ","));
}

const char* operator_name(const query::Formula& formula) {
  const bool is_plain = formula.interval.is_everything();
  const bool is_over_all = formula.paths == query::Paths::All;
  switch (formula.kind) {
  case Kind::EF:
    return is_plain && formula.operands[0].kind == Kind::State ? "E<>" : "EF";
  case Kind::AG:
    return is_plain && formula.operands[0].kind == Kind::State ? "A[]" : "AG";
  case Kind::AF:
    return is_over_all ? "A<>" : "AF";
  default:
    return is_over_all ? "E[]" : "EG";
  }
}

} // namespace

std::vector<std::variant<Expr, ClockComparison>> conjuncts(const Expr& condition) {
  std::vector<std::variant<Expr, ClockComparison>> result;
  for (const Expr& part : model::parts(condition, Op::And)) {
    if (!model::is_clock_test(part)) {
      result.emplace_back(part);
      continue;
    }
    const ClockComparison test = comparison_of(*part);
    auto* last = result.empty() ? nullptr : std::get_if<ClockComparison>(&result.back());
    if (last != nullptr && last->op == Op::GreaterEqual && test.op == Op::LessEqual && last->left == test.left &&
        last->right == test.right && last->bound == test.bound && last->scale == test.scale) {
      last->op = Op::Equal;
    } else {
      result.emplace_back(test);
    }
  }
  return result;
}

std::string_view symbol(Op op) {
  static constexpr std::array symbols{"+", "-",  "*",  "/",  "%",  "min", "max", "&", "|",
                                      "^", "<<", ">>", "==", "!=", "<",   "<=",  ">", ">="};
  return symbols.at(static_cast<std::size_t>(op) - static_cast<std::size_t>(Op::Add));
}

std::string place_text(const Names& names, const model::Node& place,
                       const std::function<std::string(const Expr&)>& print) {
  const Run& run = (place.op == Op::Clock ? names.clocks : names.variables)[place.id];
  const Expr index = model::binary(Op::Add, place.operands.empty() ? skip() : place.operands[0],
                                   model::constant(place.id - run.first));
  return run.is_array ? fmt::format("{}[{}]", run.name, print(index)) : run.name;
}

Printer::Level Printer::level_of(Op op) {
  using enum Level;
  static constexpr std::array levels{Sum,         Sum,      Product, Product, Product, Conditional,
                                     Conditional, BitAnd,   BitOr,   BitXor,  Shift,   Shift,
                                     Equality,    Equality, Order,   Order,   Order,   Order};
  return levels.at(static_cast<std::size_t>(op) - static_cast<std::size_t>(Op::Add));
}

std::string Printer::number(std::int64_t value) const {
  if (draft_ != nullptr && value != static_cast<std::int32_t>(value)) {
    draft_->refuse(fmt::format("the number {}, which needs more than 32 bits", value));
  }
  return std::to_string(value);
}

std::string Printer::text(const Expr& expr, Level context) const {
  const auto [result, level] = bare(expr);
  return level < context ? fmt::format("({})", result) : result;
}

std::string Printer::list(const std::vector<Expr>& items, std::string_view separator, Level level) const {
  std::vector<std::string> texts;
  std::ranges::transform(items, std::back_inserter(texts), [&](const Expr& item) { return text(item, level); });
  return fmt::format("{}", fmt::join(texts, separator));
}

std::string Printer::time(const Expr& amount, base::Rational scale) const {
  const char* unit = draft_ == nullptr && network_.in_seconds ? "s" : "";
  if (scale == 1 && *unit == '\0') {
    return text(amount, Level::Sum);
  }
  return model::is_constant(amount) ? (scale * amount->value).to_string() + unit
                                    : fmt::format("{} * {}{}", text(amount, Level::Product), scale.to_string(), unit);
}

std::pair<std::string, Printer::Level> Printer::conjunction(const Expr& expr) const {
  std::vector<std::string> texts;
  for (const auto& part : conjuncts(expr)) {
    const auto* test = std::get_if<ClockComparison>(&part);
    texts.push_back(test == nullptr ? text(std::get<Expr>(part), Level::BitOr)
                                    : fmt::format("{}{} {} {}", expression(test->left),
                                                  test->right ? " - " + expression(*test->right) : "", symbol(test->op),
                                                  time(test->bound, test->scale)));
  }
  return {fmt::format("{}", fmt::join(texts, " && ")), Level::And};
}

std::pair<std::string, Printer::Level> Printer::bare(const Expr& expr) const {
  const std::vector<Expr>& operands = expr->operands;
  const auto atom = [](std::string result) { return std::pair{std::move(result), Level::Prefix}; };
  switch (expr->op) {
  case Op::Constant:
    return {number(expr->value), expr->value < 0 ? Level::Product : Level::Prefix};
  case Op::Clock:
    if (expr->id >= names_.clocks.size()) {
      return atom(formula_clocks_.at(expr->id - names_.clocks.size()));
    }
    [[fallthrough]];
  case Op::Variable:
    return atom(place_text(names_, *expr, [&](const Expr& index) { return expression(index); }));
  case Op::At:
    return atom(names_.processes[expr->as<model::ProcessId>()] + "." +
                names_.locations[expr->as<model::ProcessId>()][static_cast<model::LocationId>(expr->value)]);
  case Op::Not:
    return atom("!" + text(operands[0], Level::Prefix));
  case Op::And:
  case Op::ClockLess:
  case Op::ClockLessEqual:
    return conjunction(expr);
  case Op::Or:
    return {list(operands, " || ", Level::And), Level::Or};
  case Op::Min:
  case Op::Max:
    return bare(
        model::if_then_else(model::binary(expr->op == Op::Min ? Op::Less : Op::Greater, operands[0], operands[1]),
                            operands[0], operands[1]));
  case Op::If:
    if (model::depends_on_clocks(expr)) {
      return bare(model::all_of({model::implies(operands[0], operands[1]), model::any_of({operands[0], operands[2]})}));
    }
    return {fmt::format("{} ? {} : {}", text(operands[0], Level::Or), text(operands[1], Level::Or),
                        text(operands[2], Level::Or)),
            Level::Conditional};
  case Op::Assign:
    return {fmt::format("{} = {}", expression(operands[0]), text(operands[1], Level::Or)), Level::Assignment};
  case Op::AssignClock:
    return {fmt::format("{} = {}{}", expression(operands[0]),
                        is_zero_clock(operands[1]) ? "" : expression(operands[1]) + " + ",
                        time(operands[2], expr->scale)),
            Level::Assignment};
  case Op::Call:
    return atom(fmt::format("{}({})", names_.functions[expr->as<model::FunctionId>()],
                            list(operands, ", ", Level::Conditional)));
  case Op::Stuck:
    return atom("deadlock");
  // Only drawings meet the next ones.
  case Op::Checked:
    return bare(operands[0]);
  case Op::Sequence:
    return atom(fmt::format("({})", list(operands, ", ", Level::Assignment)));
  case Op::Raise:
    return atom(network_.faults[expr->as<model::FaultId>()].kind == model::FaultKind::Overflow ? "overflow()"
                                                                                               : "range_error()");
  case Op::While:
  case Op::Return:
    return atom(fmt::format("{{ {}}}", statements(expr)));
  case Op::Emit:
  case Op::Faulted:
    return atom("0");
  default:
    break;
  }
  if (is_negative(expr)) {
    return {"-" + text(operands[1], Level::Prefix), Level::Product};
  }
  // Few remember how the bit operators rank, so their operands are always bracketed.
  const Level level = level_of(expr->op);
  const Level left = level >= Level::Sum ? level : (model::is_comparison(expr->op) ? Level::Sum : Level::Prefix);
  const Level right = level >= Level::Sum ? static_cast<Level>(static_cast<int>(level) + 1) : left;
  return {fmt::format("{} {} {}", text(operands[0], left), symbol(expr->op), text(operands[1], right)), level};
}

std::string Printer::statements(const Expr& code, std::size_t indent) const {
  const std::string margin(2 * indent, ' ');
  const std::vector<Expr>& operands = code->operands;
  std::string result;
  switch (code->op) {
  case Op::Constant:
  case Op::Emit:
    return result;
  case Op::Sequence:
    for (const Expr& statement : operands) {
      result += statements(statement, indent);
    }
    return result;
  case Op::If:
    result = statements(operands[2], indent + 1);
    return fmt::format("{0}if ({1}) {{\n{2}{0}}}{3}\n", margin, expression(operands[0]),
                       statements(operands[1], indent + 1),
                       result.empty() ? "" : fmt::format(" else {{\n{}{}}}", result, margin));
  case Op::While:
    return fmt::format("{0}while ({1}) {{\n{2}{0}}}\n", margin, expression(operands[0]),
                       statements(operands[1], indent + 1));
  case Op::Return:
    return fmt::format("{}return {};\n", margin, expression(operands[0]));
  default:
    return fmt::format("{}{};\n", margin, expression(code));
  }
}

std::string Printer::operand(const query::Formula& formula) const {
  return formula.kind == Kind::State && !model::is_constant(formula.predicate)
             ? text(formula.predicate, Level::Prefix)
             : fmt::format("({})", this->formula(formula));
}

std::string Printer::formula(const query::Formula& formula) const {
  std::vector<std::string> operands;
  std::ranges::transform(formula.operands, std::back_inserter(operands),
                         [&](const auto& each) { return operand(each); });
  const std::string interval = interval_text(formula.interval);
  switch (formula.kind) {
  case Kind::State:
    if (model::is_constant(formula.predicate)) {
      return model::is_true(formula.predicate) ? "true" : "false";
    }
    return expression(formula.predicate);
  case Kind::Timelock:
    return "timelock";
  case Kind::Not:
    return "!" + operands[0];
  case Kind::And:
  case Kind::Or:
    return fmt::format("{}", fmt::join(operands, formula.kind == Kind::And ? " && " : " || "));
  case Kind::EU:
  case Kind::AU:
    if (formula.kind == Kind::AU && formula.paths == query::Paths::All) {
      draft_->refuse("an until over all paths, Zeno ones too");
    }
    return fmt::format("{}({} U{} {})", formula.kind == Kind::EU ? 'E' : 'A', operands[0], interval, operands[1]);
  case Kind::Reset:
    return fmt::format("reset {} in {}", expression(model::clock(formula.clock)), operands[0]);
  default:
    return fmt::format("{}{} {}", operator_name(formula), interval, operands[0]);
  }
}

std::string Printer::query(const query::Query& query, Scope scope) {
  formula_clocks_.clear();
  std::ranges::transform(query.formula_clocks, std::back_inserter(formula_clocks_),
                         [&](const std::string& name) { return scope.take(name); });
  const query::Formula& top = query.formula;
  if (query.kind == query::Query::Kind::Response) {
    return fmt::format("response({}, {})", formula(top), formula(query.answer));
  }
  if (query.kind != query::Query::Kind::Truth) {
    std::vector<Expr> measures;
    std::ranges::transform(query.measures, std::back_inserter(measures), &query::Measure::expr);
    return fmt::format("{}{{{}}}: {}", query.kind == query::Query::Kind::Supremum ? "sup" : "inf", formula(top),
                       list(measures, ", ", Level::Or));
  }
  if (top.kind == Kind::AG && top.interval.is_everything() && top.operands[0].kind == Kind::Or) {
    const std::vector<query::Formula>& sides = top.operands[0].operands;
    if (sides.size() == 2 && sides[1].kind == Kind::AF && sides[1].paths == query::Paths::All) {
      return fmt::format("{} --> {}", operand(query::negation(sides[0])), operand(sides[1].operands[0]));
    }
  }
  if (top.kind == Kind::Not && top.operands[0].kind == Kind::AF) {
    query::Formula dual = top.operands[0];
    dual.kind = Kind::EG;
    dual.operands[0] = query::negation(dual.operands[0]);
    return formula(dual);
  }
  return formula(top);
}

} // namespace formats::writing
