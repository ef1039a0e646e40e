// Trees as text, in the syntax of C: for UPPAAL, for queries and for drawings.
#pragma once

#include <variant>

#include "formats/export/names.hpp"

namespace formats::writing {

// A clock test the way people write it: x >= 2, not 0 - x <= -2.
struct ClockComparison {
  Expr left;
  std::optional<Expr> right; // Subtracted.
  Op op = Op::LessEqual;
  Expr bound;
  base::Rational scale;
};

// The conjuncts of `condition`. Two tests that make an equality are one.
[[nodiscard]] std::vector<std::variant<Expr, ClockComparison>> conjuncts(const Expr& condition);

[[nodiscard]] std::string_view symbol(Op op);

// The slot or element, with `print` for its index.
[[nodiscard]] std::string place_text(const Names& names, const model::Node& place,
                                     const std::function<std::string(const Expr&)>& print);

class Printer {
public:
  // With a draft, a number that its format cannot hold is refused.
  Printer(const model::Network& network, const Names& names, const Draft* draft = nullptr)
      : network_{network}, names_{names}, draft_{draft} {}

  [[nodiscard]] std::string expression(const Expr& expr) const { return text(expr, Level::Assignment); }
  // Fit to stand beside &&.
  [[nodiscard]] std::string condition(const Expr& expr) const { return text(expr, Level::And); }
  // Lines that end in newlines.
  [[nodiscard]] std::string statements(const Expr& code, std::size_t indent = 0) const;
  [[nodiscard]] std::string number(std::int64_t value) const;

  // On one line, as query::parse_query reads it. What UPPAAL can ask is in UPPAAL's words.
  [[nodiscard]] std::string query(const query::Query& query, Scope scope);

private:
  enum class Level : std::uint8_t {
    Assignment,
    Conditional,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Order,
    Shift,
    Sum,
    Product,
    Prefix,
  };

  static Level level_of(Op op);
  // In parentheses if it binds less tightly than `context`.
  [[nodiscard]] std::string text(const Expr& expr, Level context) const;
  [[nodiscard]] std::pair<std::string, Level> bare(const Expr& expr) const;
  [[nodiscard]] std::pair<std::string, Level> conjunction(const Expr& expr) const;
  [[nodiscard]] std::string time(const Expr& amount, base::Rational scale) const;
  [[nodiscard]] std::string list(const std::vector<Expr>& items, std::string_view separator, Level level) const;
  [[nodiscard]] std::string formula(const query::Formula& formula) const;
  [[nodiscard]] std::string operand(const query::Formula& formula) const;

  const model::Network& network_;
  const Names& names_;
  const Draft* draft_;
  std::vector<std::string> formula_clocks_;
};

} // namespace formats::writing
