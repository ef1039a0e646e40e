// The static read-only attributes of a model, which become the design's constants.
// Invariant: no other attribute, parameter or literal has a constant's name, so that it can be known everywhere.
#pragma once

#include "uml_time/design.hpp"
#include "uml_time/xmi/store.hpp"

namespace uml_time::xmi {

class Values;

class Constants {
public:
  // Adds them to the design.
  void read(Store& store, Values& values, Design& design);

  [[nodiscard]] bool declared_by(const Element& property) const { return properties_.contains(property); }
  // Whether it is arithmetic on whole numbers, durations and constants.
  [[nodiscard]] bool is_fixed(const syntax::Ast& ast) const;
  // Fixed, and no duration.
  [[nodiscard]] bool is_number(const syntax::Ast& ast) const { return is_fixed(ast) && !is_time(ast); }
  // The value of a whole number, or of a constant that is declared as one.
  [[nodiscard]] std::optional<base::Rational> literal(const syntax::Ast& ast) const;

private:
  struct Known {
    bool is_time = false;
    std::optional<base::Rational> literal;
  };

  [[nodiscard]] bool is_time(const syntax::Ast& ast) const;

  std::set<Element, ByPosition> properties_;
  std::map<std::string, Known> known_;
};

} // namespace uml_time::xmi
