#include "uml_time/xmi/constants.hpp"

#include <utility>

#include <fmt/core.h>

#include "uml_time/text.hpp"
#include "uml_time/xmi/values.hpp"

namespace uml_time::xmi {
namespace {

using syntax::Ast;

std::optional<Ast> number_or_duration(const syntax::Slice& text) {
  std::optional<Interval> range = attempt<Interval>(text, parse_interval);
  range = range ? range : loose_duration(text);
  const bool is_point = range && range->upper && range->lower.number == range->upper->number &&
                        range->lower.spelling() == range->upper->spelling();
  return is_point ? range->upper : std::nullopt;
}

} // namespace

void Constants::read(Store& store, Values& values, Design& design) {
  std::map<std::string, int> uses{{"null", 1}, {"index", 1}};
  std::vector<std::pair<Element, Ast>> waiting;
  for (const Element& element : store.elements()) {
    if (is_one_of(element.name(), {"ownedAttribute", "ownedParameter", "ownedLiteral"})) {
      ++uses[identifier(name_of(element))];
    }
    if (element.attribute("isStatic") == "true" && element.attribute("isReadOnly") == "true" &&
        !name_of(element).empty() && values.is_single(element)) {
      if (std::optional<Ast> value = number_or_duration(values.text(element.child("defaultValue")))) {
        waiting.emplace_back(element, std::move(*value));
      }
    }
  }
  // A value may mention constants that are declared after it.
  const auto settle = [&](const std::pair<Element, Ast>& candidate) {
    const auto& [property, value] = candidate;
    if (!is_fixed(value)) {
      return false;
    }
    const Name name{identifier(name_of(property)), property.where()};
    if (uses[name.text] > 1) {
      design.warnings.push_back({name.where, fmt::format("'{}' is no constant, since its name is taken", name.text),
                                 "it is read as a plain attribute; give it a name of its own"});
    } else {
      known_[name.text] = {is_time(value), literal(value)};
      properties_.insert(property);
      design.constants.push_back({name, identifier(name_of(property.parent())), value});
    }
    return true;
  };
  for (bool changed = true; changed;) {
    changed = std::erase_if(waiting, settle) > 0;
  }
}

bool Constants::is_fixed(const Ast& ast) const {
  using enum Ast::Kind;
  switch (ast.kind) {
  case Name:
    return known_.contains(ast.text);
  case Integer:
  case Duration:
  case Not:
  case Negate:
  case Complement:
  case Sum:
  case Binary:
    return std::ranges::all_of(ast.operands, [&](const Ast& operand) { return is_fixed(operand); });
  default:
    return false;
  }
}

bool Constants::is_time(const Ast& ast) const {
  return ast.kind == Ast::Kind::Duration || (ast.kind == Ast::Kind::Name && known_.at(ast.text).is_time) ||
         std::ranges::any_of(ast.operands, [&](const Ast& operand) { return is_time(operand); });
}

std::optional<base::Rational> Constants::literal(const Ast& ast) const {
  if (ast.kind == Ast::Kind::Name) {
    return known_.at(ast.text).literal;
  }
  return ast.kind == Ast::Kind::Integer ? std::optional{ast.number} : std::nullopt;
}

} // namespace uml_time::xmi
