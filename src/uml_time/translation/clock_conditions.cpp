#include "uml_time/translation/clock_conditions.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/errors.hpp"

namespace uml_time::translation {
namespace {

using model::zero_clock;
using syntax::InputError;

constexpr std::size_t max_cases = 4096;

model::ClockId clock_of(const Expr& test, std::size_t operand) {
  return test->operands[operand]->as<model::ClockId>();
}

// The amount of a clock test or assignment, as a multiple of `scale`.
Expr amount_in(const Expr& node, base::Rational scale) {
  return model::binary(Op::Multiply, node->operands[2], constant((node->scale / scale).numerator()));
}

// A condition of the form `c ? a : b`, without the operator.
Expr spelt_out(const Expr& choice) {
  const std::vector<Expr>& parts = choice->operands;
  return any_of({all_of({parts[0], parts[1]}), all_of({negation(parts[0]), parts[2]})});
}

// Conditions on data, and clock tests that are not negated.
using Case = std::vector<Expr>;

std::vector<Case> cases_of(const Expr& condition, bool is_negated) {
  const std::vector<Expr>& parts = condition->operands;
  if (!model::depends_on_clocks(condition)) {
    return {{is_negated ? negation(condition) : condition}};
  }
  if (model::is_clock_test(condition)) {
    const Op opposite = condition->op == Op::ClockLess ? Op::GreaterEqual : Op::Greater;
    return {{is_negated ? model::compare_clocks(opposite, parts[0], parts[1], parts[2], condition->scale) : condition}};
  }
  if (condition->op == Op::Not || condition->op == Op::If) {
    return condition->op == Op::Not ? cases_of(parts[0], !is_negated) : cases_of(spelt_out(condition), is_negated);
  }
  const bool needs_all = (condition->op == Op::And) != is_negated;
  std::vector<Case> result(needs_all ? 1 : 0);
  for (const Expr& part : parts) {
    const std::vector<Case> more = cases_of(part, is_negated);
    if (!needs_all) {
      result.insert(result.end(), more.begin(), more.end());
      continue;
    }
    if (result.size() > 1 && result.size() * more.size() > max_cases) {
      throw base::Unsupported{fmt::format("a guard on clocks falls into more than {} cases", max_cases)};
    }
    std::vector<Case> product;
    for (const Case& first : result) {
      for (const Case& second : more) {
        Case& both = product.emplace_back(first);
        both.insert(both.end(), second.begin(), second.end());
      }
    }
    result = std::move(product);
  }
  return result;
}

} // namespace

Expr ClockFlags::over_data(const Expr& condition, const syntax::Position& where) {
  return replace(condition, false, where);
}

Expr ClockFlags::replace(const Expr& condition, bool is_negated, const syntax::Position& where) {
  if (!model::depends_on_clocks(condition)) {
    return condition;
  }
  if (condition->op == Op::Not) {
    return negation(replace(condition->operands[0], !is_negated, where));
  }
  if (condition->op == Op::If) {
    return replace(spelt_out(condition), is_negated, where);
  }
  if (!model::is_clock_test(condition)) {
    std::vector<Expr> parts;
    for (const Expr& part : condition->operands) {
      parts.push_back(replace(part, is_negated, where));
    }
    return condition->op == Op::And ? all_of(parts) : any_of(parts);
  }
  const syntax::Position& place = condition->where.source ? condition->where : where;
  const bool is_lower = clock_of(condition, 0) == zero_clock;
  if (!model::is_constant(condition->operands[2]) || (!is_lower && clock_of(condition, 1) != zero_clock)) {
    throw InputError{place, "a condition that stops time can only compare a clock with a constant",
                     "for a time that varies, use after(...)"};
  }
  const base::Rational bound = condition->scale * condition->operands[2]->value;
  Threshold wanted{clock_of(condition, is_lower ? 1 : 0), is_lower ? -bound : bound,
                   is_lower == (condition->op == Op::ClockLess) ? Op::Greater : Op::GreaterEqual};
  if (wanted.comparison == Op::Greater && is_lower != is_negated) {
    throw InputError{place, "this condition stops time, but has no first instant at which it holds",
                     "compare the clock with >="};
  }
  auto found = std::ranges::find_if(thresholds_, [&](const Threshold& known) { return known.test() == wanted.test(); });
  if (found == thresholds_.end()) {
    const std::string name = builder_.network().clocks[wanted.clock].name;
    wanted.flag = builder_.flag(fmt::format("{}_beyond{}", name, thresholds_.size()));
    builder_.lasting.insert(wanted.flag->as<model::VariableId>());
    found = thresholds_.insert(found, wanted);
  }
  return is_lower ? found->flag : negation(found->flag);
}

Expr ClockFlags::are_current() const {
  std::vector<Expr> each;
  each.reserve(thresholds_.size());
  for (const Threshold& threshold : thresholds_) {
    each.push_back(any_of({threshold.flag, negation(threshold.test())}));
  }
  return all_of(each);
}

// A flag for `t > c` may lag while time passes: it can only make a condition false, and so only hold time up.
Expr ClockFlags::invariant() const {
  std::vector<Expr> each;
  for (const Threshold& threshold : thresholds_) {
    if (threshold.comparison == Op::GreaterEqual) {
      each.push_back(any_of({threshold.flag, model::compare_clock(Op::LessEqual, threshold.clock, threshold.time)}));
    }
  }
  return all_of(each);
}

std::vector<Option> ClockFlags::silent_steps() const {
  std::vector<Option> steps;
  steps.reserve(thresholds_.size());
  for (const Threshold& threshold : thresholds_) {
    steps.push_back({all_of({negation(threshold.flag), threshold.test()}), set(threshold.flag, 1)});
  }
  return steps;
}

Expr ClockFlags::update_after(const Expr& statement) const {
  std::vector<Expr> steps;
  for (const Threshold& threshold : thresholds_) {
    if (statement->op != Op::AssignClock || clock_of(statement, 0) != threshold.clock) {
      continue;
    }
    if (clock_of(statement, 1) != zero_clock) {
      throw InputError{statement->where, "a clock in a condition that stops time cannot be set from another clock"};
    }
    const base::Rational scale = gcd(statement->scale, threshold.time);
    steps.push_back(model::assign(threshold.flag, model::binary(threshold.comparison, amount_in(statement, scale),
                                                                constant((threshold.time / scale).numerator()))));
  }
  return sequence(steps);
}

// Waiting keeps differences. It meets the lower bounds in time if each comes no later than each upper bound.
Expr eventually(const Expr& condition) {
  std::vector<Expr> ways;
  for (const Case& conditions : cases_of(condition, false)) {
    const auto is_lower = [](const Expr& part) {
      return model::is_clock_test(part) && clock_of(part, 0) == zero_clock;
    };
    std::vector<Expr> needs;
    std::ranges::remove_copy_if(conditions, std::back_inserter(needs), is_lower);
    for (const Expr& lower : conditions | std::views::filter(is_lower)) {
      for (const Expr& upper : conditions) {
        if (model::is_clock_test(upper) && clock_of(upper, 1) == zero_clock) {
          const base::Rational scale = gcd(lower->scale, upper->scale);
          const bool strict = lower->op == Op::ClockLess || upper->op == Op::ClockLess;
          needs.push_back(
              model::compare_clocks(strict ? Op::Less : Op::LessEqual, upper->operands[0], lower->operands[1],
                                    model::binary(Op::Add, amount_in(lower, scale), amount_in(upper, scale)), scale));
        }
      }
    }
    ways.push_back(all_of(needs));
  }
  return any_of(ways);
}

} // namespace uml_time::translation
