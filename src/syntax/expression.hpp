// The expressions of every text format, as written: no name is resolved.
// Invariant: a tree is at most max_nesting high, so whoever reads it may recurse.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "syntax/tokens.hpp"

namespace syntax {

struct Ast {
  enum class Kind : std::uint8_t {
    Integer,  // number; also true and false, which `text` tells.
    Decimal,  // number
    Duration, // number, in seconds
    Real,     // A decimal that no fraction of 64-bit integers holds.
    Name,     // text
    String,   // text. In a query it is a name that needs quotes.
    Member,   // operand.text
    Index,    // array, index
    Call,     // callee, arguments...
    Star,     // The * of a[*] and of lo..*
    Range,    // lo, hi. Only in an argument, an index or the domain of a quantifier.
    Rate,     // clock'

    Not,
    Negate,
    Complement,
    Sum,    // Two or more operands; a - b is a + Negate(b).
    Binary, // left, right; text is one of * / % ** << >> <? >? & | ^ xor == != < <= > >=
    And,    // Two or more operands.
    Or,     // Two or more operands.
    Imply,
    Conditional,
    Assign,     // place, value; text is empty, or the + of +=. ++x is x += 1.
    PostAssign, // x++ or x--: as Assign, but yields the old value.
    Forall,     // domain, body; text is the variable. The domain int[a,b] is a Range.
    Exists,
    SumOver,

    // interval, then one or two formulas. Text is one of EF AG AF EG EU AU, E<> A[] A<> E[] -->, G F X U R W.
    Temporal,
    Interval, // Up to two Bounds.
    Bound,    // time; text is one of < <= == >= >
    Reset,    // formula; text is the clock.
  };

  Kind kind = Kind::Integer;
  std::string text;
  base::Rational number;
  std::vector<Ast> operands;
  Position where; // Of its first character.
  std::uint32_t length = 0;
  int height = 1;

  // As the user wrote it.
  [[nodiscard]] std::string_view spelling() const { return Slice{where, length}.text(); }
  [[nodiscard]] bool is_name(std::string_view name) const { return kind == Kind::Name && text == name; }
};

// These take as much as they can, and throw InputError. A comma ends an expression.
[[nodiscard]] Ast parse_expression(Cursor& cursor);
// An expression, `lo..hi` or `lo..*`.
[[nodiscard]] Ast parse_range(Cursor& cursor);
// A name with its members, indices and arguments, such as a[i].f(1), and no operator.
[[nodiscard]] Ast parse_postfix(Cursor& cursor);
// What a variable ranges over: `int[lo,hi]`, `lo..hi` or the name of a type.
[[nodiscard]] Ast parse_domain(Cursor& cursor);

// The whole slice must be one expression.
[[nodiscard]] Ast parse_expression(const Slice& slice, const Dialect& dialect);

// Whether the tree has a node of this kind.
[[nodiscard]] bool contains(const Ast& ast, Ast::Kind kind);

} // namespace syntax
