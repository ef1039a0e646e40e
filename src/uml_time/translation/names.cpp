#include "uml_time/translation/names.hpp"

#include <utility>

#include <fmt/core.h>

namespace uml_time::translation {
namespace {

using syntax::Ast;
using syntax::InputError;

bool is_word(const Ast& ast) {
  return ast.kind == Ast::Kind::Name || ast.kind == Ast::Kind::String;
}

// A bare name is also compared with the members, since their group may have been left out.
InputError unknown(const Dictionary& innermost, const Ast& word, bool is_group) {
  std::vector<std::string> known;
  for (const Dictionary* names = &innermost; names != nullptr; names = names->outer.get()) {
    for (const auto& [group, members] : names->groups) {
      if (!is_group && members->contains(word.text)) {
        return {word.where, fmt::format("unknown name '{}'", word.text),
                fmt::format("did you mean '{}.{}'?", group, word.text)};
      }
    }
    const std::vector<std::string> here = is_group ? keys(names->groups) : keys(names->plain);
    known.insert(known.end(), here.begin(), here.end());
  }
  return model::unknown_name(word.where, is_group ? "object or role" : "name", word.text, known);
}

} // namespace

model::Term Dictionary::find(const Ast& ast) const {
  const bool is_member = ast.kind == Ast::Kind::Member;
  const Ast& word = is_member ? ast.operands[0] : ast;
  if (!is_word(word)) {
    throw InputError{ast.where, fmt::format("'{}' is not the name of an attribute or a state", ast.spelling()),
                     "write name or owner.name"};
  }
  const std::string written = is_member ? word.text + "." + ast.text : word.text;
  for (const Dictionary* names = this; names != nullptr; names = names->outer.get()) {
    if (const auto clash = names->ambiguous.find(written); clash != names->ambiguous.end()) {
      throw InputError{ast.where, fmt::format("'{}' has more than one meaning", written), clash->second};
    }
    if (!is_member && names->plain.contains(word.text)) {
      return names->plain.at(word.text);
    }
    if (is_member && names->groups.contains(word.text)) {
      const Meanings& members = *names->groups.at(word.text);
      if (!members.contains(ast.text)) {
        throw InputError{ast.where, fmt::format("'{}' has nothing named '{}'", word.text, ast.text),
                         syntax::nearest_name_hint(ast.text, keys(members))};
      }
      return members.at(ast.text);
    }
  }
  throw unknown(*this, word, is_member);
}

std::shared_ptr<const Dictionary> global_names(const Design& design) {
  auto names = std::make_shared<Dictionary>();
  for (const Enumeration& enumeration : design.enumerations) {
    Meanings literals;
    for (const Name& literal : enumeration.literals) {
      const auto term = model::Term::of_value(constant(static_cast<std::int64_t>(literals.size())));
      literals.emplace(literal.text, term);
      if (names->plain.try_emplace(literal.text, term).first->second.value != term.value) {
        names->ambiguous[literal.text] =
            fmt::format("name its enumeration, as in {}.{}", enumeration.name.text, literal.text);
      }
    }
    names->groups.emplace(enumeration.name.text, std::make_shared<const Meanings>(std::move(literals)));
  }
  return names;
}

Scope::Scope(Builder& builder, std::shared_ptr<const Dictionary> names)
    : Vocabulary{builder.network(), builder.units()}, names_{std::move(names)} {}

Values Scope::values(const Design& design, const Type& type, const Name& name) {
  switch (type.kind) {
  case TypeKind::Boolean:
    return {{0, 1}, {"false", "true"}};
  case TypeKind::Enumeration: {
    Values result;
    for (const Name& literal : design.enumerations[type.enumeration].literals) {
      result.literals.push_back(literal.text);
    }
    result.range.upper = std::ssize(result.literals) - 1;
    return result;
  }
  case TypeKind::Integer: {
    const model::Domain range{constant_value(*type.lowest), constant_value(*type.highest)};
    if (range.lower > range.upper) {
      throw InputError{type.lowest->where, fmt::format("the range of '{}' is empty", name.text),
                       "write the lowest value first"};
    }
    return {range};
  }
  default:
    throw InputError{name.where, fmt::format("'{}' cannot be a clock", name.text), "only an attribute can"};
  }
}

Span Scope::span(const Interval& interval) {
  const model::Duration lower = duration(interval.lower);
  const model::Duration upper = interval.upper ? duration(*interval.upper) : lower;
  Span result{.scale = gcd(lower.scale, upper.scale)};
  const auto scaled = [&](const model::Duration& time) {
    return model::binary(Op::Multiply, time.amount, constant((time.scale / result.scale).numerator()),
                         interval.lower.where);
  };
  result.lower = scaled(lower);
  if (interval.upper) {
    result.upper = scaled(upper);
  }
  if (model::is_true(less(result.lower, constant(0)))) {
    throw InputError{interval.lower.where, fmt::format("the time '{}' is negative", interval.lower.spelling())};
  }
  if (result.upper && model::is_true(less(*result.upper, result.lower))) {
    throw InputError{interval.lower.where, fmt::format("the interval '{}' is empty", interval.text),
                     "write the shortest time first"};
  }
  return result;
}

Expr Scope::assign(const Ast& target, const model::Term& source, const Ast& source_ast) {
  return assignment(term(target), source, target, source_ast);
}

} // namespace uml_time::translation
