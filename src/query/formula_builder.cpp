#include "query/formula_builder.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/errors.hpp"

namespace query {
namespace {

using syntax::Ast;
using syntax::InputError;
using Kind = Ast::Kind;

struct Operator {
  std::string_view spelling;
  Formula::Kind kind;
  Paths paths = Paths::Admitted;
};

constexpr std::array operators{
    Operator{"EF", Formula::Kind::EF},
    Operator{"AG", Formula::Kind::AG},
    Operator{"AF", Formula::Kind::AF},
    Operator{"EG", Formula::Kind::EG},
    Operator{"EU", Formula::Kind::EU},
    Operator{"AU", Formula::Kind::AU},
    Operator{"E<>", Formula::Kind::EF},
    Operator{"A[]", Formula::Kind::AG},
    Operator{"A<>", Formula::Kind::AF, Paths::All},
    Operator{"E[]", Formula::Kind::EG, Paths::All},
};

// An initialiser list would copy the trees.
template <class... Formulas>
std::vector<Formula> list_of(Formulas... formulas) {
  std::vector<Formula> list;
  (list.push_back(std::move(formulas)), ...);
  return list;
}

std::string text_of(const Ast& ast) {
  return one_line({ast.where, ast.length});
}

} // namespace

std::string one_line(const syntax::Slice& text) {
  if (text.text().find_first_of("/\\\r\n") == std::string_view::npos) {
    return std::string{text.trimmed().text()};
  }
  const std::string_view all = text.where.source->text;
  std::string line;
  std::uint32_t last_end = 0;
  for (const syntax::Token& token : syntax::tokenize(text, {})) {
    if (!line.empty()) {
      const std::string_view gap = all.substr(last_end, token.offset - last_end);
      line += gap.find_first_not_of(' ') == std::string_view::npos ? gap : " ";
    }
    line += all.substr(token.offset, token.end - token.offset);
    last_end = token.end;
  }
  return line;
}

FormulaBuilder::FormulaBuilder(Vocabulary& vocabulary)
    : vocabulary_{vocabulary}, deadlock_{vocabulary, "deadlock", model::Term::of_value(vocabulary.network().deadlock)} {
}

// Neither UPPAAL nor TChecker reserves the word, so a model's own `timelock` comes first.
bool FormulaBuilder::is_timelock(const Ast& ast) {
  if (!ast.is_name("timelock")) {
    return false;
  }
  if (!timelock_is_keyword_) {
    try {
      static_cast<void>(vocabulary_.term(ast));
      timelock_is_keyword_ = false;
    } catch (const InputError&) {
      timelock_is_keyword_ = true;
    }
  }
  return *timelock_is_keyword_;
}

bool FormulaBuilder::is_temporal(const Ast& ast) {
  return ast.kind == Kind::Temporal || ast.kind == Kind::Reset || is_timelock(ast) ||
         std::ranges::any_of(ast.operands, [&](const Ast& part) { return is_temporal(part); });
}

Formula FormulaBuilder::build(const Ast& ast) {
  Formula formula = is_temporal(ast) ? build_untitled(ast) : state(vocabulary_.condition(ast));
  formula.text = text_of(ast);
  return formula;
}

Formula FormulaBuilder::build_untitled(const Ast& ast) {
  std::vector<Formula> parts;
  switch (ast.kind) {
  case Kind::Name:
    return {.kind = Formula::Kind::Timelock};
  case Kind::Not:
    return negation(build(ast.operands[0]));
  case Kind::Imply:
    parts.push_back(negation(build(ast.operands[0])));
    parts.push_back(build(ast.operands[1]));
    return any_of(std::move(parts));
  case Kind::And:
  case Kind::Or:
    std::ranges::for_each(ast.operands, [&](const Ast& operand) { parts.push_back(build(operand)); });
    break;
  case Kind::Forall:
  case Kind::Exists:
    vocabulary_.for_each_value(ast, [&] { parts.push_back(build(ast.operands[1])); });
    break;
  case Kind::Temporal:
    return build_operator(ast);
  case Kind::Reset:
    return build_reset(ast);
  default:
    throw InputError{ast.where, "a temporal formula or `timelock` stands where a value is needed",
                     "combine them with ! && || imply forall exists"};
  }
  return ast.kind == Kind::And || ast.kind == Kind::Forall ? all_of(std::move(parts)) : any_of(std::move(parts));
}

Formula FormulaBuilder::build_operator(const Ast& ast) {
  const Interval times = interval(ast.operands[0]);
  std::vector<Formula> parts;
  for (const Ast& operand : std::span{ast.operands}.subspan(1)) {
    parts.push_back(build(operand));
  }
  if (ast.text == "-->") {
    Formula answer = temporal(Formula::Kind::AF, list_of(std::move(parts[1])), times, Paths::All);
    answer.text = fmt::format("A<>{} {}", ast.operands[0].spelling(), answer.operands[0].text);
    return temporal(Formula::Kind::AG, list_of(any_of(list_of(negation(std::move(parts[0])), std::move(answer)))));
  }
  const Operator& meaning = *std::ranges::find(operators, ast.text, &Operator::spelling);
  return temporal(meaning.kind, std::move(parts), times, meaning.paths);
}

Formula FormulaBuilder::build_reset(const Ast& ast) {
  const auto number = static_cast<std::size_t>(std::ranges::find(clocks_, ast.text) - clocks_.begin());
  if (number == clocks_.size()) {
    clocks_.push_back(ast.text);
  }
  const model::ClockId clock = base::advance(vocabulary_.network().clocks.next_id(), number);
  const Vocabulary::Binding binding{vocabulary_, ast.text, model::Term::of_clock(model::clock(clock))};
  return {.kind = Formula::Kind::Reset, .operands = list_of(build(ast.operands[0])), .clock = clock};
}

Interval FormulaBuilder::interval(const Ast& ast) {
  Interval result;
  bool has_lower = false;
  for (const Ast& bound : ast.operands) {
    const base::Rational time = vocabulary_.constant_duration(bound.operands[0]);
    const bool is_lower = !bound.text.starts_with('<');
    const bool is_upper = !bound.text.starts_with('>');
    if (time < 0) {
      throw InputError{bound.where, "a time bound cannot be negative"};
    }
    if ((is_lower && has_lower) || (is_upper && result.upper)) {
      throw InputError{bound.where, "this end of the interval already has a bound", "write [2,5] or [>2,<=5]"};
    }
    if (is_lower) {
      has_lower = true;
      result.lower = time;
      result.lower_strict = bound.text == ">";
    }
    if (is_upper) {
      result.upper = time;
      result.upper_strict = bound.text == "<";
    }
  }
  if (result.upper && *result.upper < result.lower) {
    throw InputError{ast.where, "this interval ends before it begins", "put the lower bound first"};
  }
  return result;
}

Measure FormulaBuilder::measure(const Ast& ast) {
  const model::Term term = vocabulary_.term(ast);
  if (term.value || !term.time) {
    return {vocabulary_.value(ast), text_of(ast)};
  }
  const model::Time& time = *term.time;
  if (time.added.size() != 1 || !time.subtracted.empty() || !model::is_false(time.offset.amount) ||
      !time.added[0]->operands.empty()) {
    throw base::Unsupported{
        syntax::Diagnostic{ast.where, "sup and inf measure one fixed clock or an integer"}.to_string()};
  }
  return {time.added[0], text_of(ast)};
}

std::vector<Formula> FormulaBuilder::premises(const Ast& ast) {
  std::vector<Formula> found;
  collect_premises(ast, false, found);
  return found;
}

void FormulaBuilder::collect_premises(const Ast& ast, bool is_invariant, std::vector<Formula>& found) {
  const bool is_operator = ast.kind == Kind::Temporal;
  if (ast.kind == Kind::And) {
    for (const Ast& operand : ast.operands) {
      collect_premises(operand, is_invariant, found);
    }
  } else if (is_operator && (ast.text == "AG" || ast.text == "A[]")) {
    collect_premises(ast.operands[1], true, found);
  } else if (is_operator && ast.text == "-->") {
    found.push_back(build(ast.operands[1]));
  } else if (is_invariant && ast.kind == Kind::Imply) {
    found.push_back(build(ast.operands[0]));
  }
}

void FormulaBuilder::check_atoms(const Ast& ast) {
  if (ast.kind == Kind::Interval) {
    static_cast<void>(interval(ast));
  } else if (!syntax::contains(ast, Kind::Temporal)) {
    static_cast<void>(build(ast));
  } else if (ast.kind == Kind::Forall || ast.kind == Kind::Exists) {
    vocabulary_.for_each_value(ast, [&] { check_atoms(ast.operands[1]); });
  } else {
    std::ranges::for_each(ast.operands, [&](const Ast& operand) { check_atoms(operand); });
  }
}

} // namespace query
