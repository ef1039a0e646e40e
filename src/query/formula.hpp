// Queries, with every name resolved and every quantifier over data written out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/network.hpp"

namespace query {

// Elapsed times; by default all of them.
struct Interval {
  base::Rational lower;
  bool lower_strict = false;
  std::optional<base::Rational> upper;
  bool upper_strict = false;

  [[nodiscard]] bool is_everything() const { return *this == Interval{}; }
  friend bool operator==(const Interval&, const Interval&) = default;
};

// The maximal paths that a temporal operator ranges over.
enum class Paths : std::uint8_t {
  Admitted, // Those that let time diverge or enter a timelock: TCTL.
  All,      // Zeno ones too: UPPAAL's A<>, E[] and -->.
};

// `p --> q` is AG (!p || AF q) with an AF over all paths; E<> and A[] are EF and AG.
// Invariant: a subformula without temporal operators, Timelock or Reset is one State node.
struct Formula {
  enum class Kind : std::uint8_t { State, Timelock, Not, And, Or, EF, AG, AF, EG, EU, AU, Reset };

  Kind kind = Kind::State;
  model::Expr predicate;         // State. `deadlock` stands here as Network::deadlock.
  std::vector<Formula> operands; // Two for EU and AU, two or more for And and Or.
  Interval interval;             // EF to AU.
  Paths paths = Paths::Admitted; // AF, EG and AU.
  model::ClockId clock{};        // Reset. Formula clocks are numbered on from the network's last clock.
  std::string text;              // As the user wrote it, for explanations; may be empty.

  // Structural; the text does not count.
  friend bool operator==(const Formula& a, const Formula& b);
};

// The builders keep the invariant, and cancel double negations.
[[nodiscard]] Formula state(model::Expr predicate);
[[nodiscard]] Formula negation(Formula operand);
[[nodiscard]] Formula all_of(std::vector<Formula> operands);
[[nodiscard]] Formula any_of(std::vector<Formula> operands);
[[nodiscard]] Formula temporal(Formula::Kind kind, std::vector<Formula> operands, Interval interval = {},
                               Paths paths = Paths::Admitted);

// What `sup` or `inf` measures: a clock, or else an integer expression.
struct Measure {
  model::Expr expr; // A clock if its op is Op::Clock.
  std::string text;
};

struct Query {
  enum class Kind : std::uint8_t {
    Truth,       // Does `formula` hold?
    Response,    // response(formula, answer)
    Supremum,    // sup{formula}: measures
    Infimum,     // inf{formula}: measures
    Unsupported, // Well formed, but see `reason`.
    Malformed,   // See `reason`.
  };

  Kind kind = Kind::Truth;
  std::string name; // Empty if it has none.
  std::string text;
  syntax::Position where;
  Formula formula;
  Formula answer;
  std::vector<Measure> measures;
  std::vector<std::string> formula_clocks; // The names of the clocks of its Reset nodes, in the order of their ids.
  std::vector<Formula> premises;           // Each p of `AG (p imply ...)` or `p --> ...`, to warn if it never holds.
  std::string reason;
};

} // namespace query
