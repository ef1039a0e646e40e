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
// Until and Release are LTL's, and stand only in a Linear query.
struct Formula {
  enum class Kind : std::uint8_t { State, Timelock, Not, And, Or, EF, AG, AF, EG, EU, AU, Reset, Until, Release };

  Kind kind = Kind::State;
  model::Expr predicate;         // State. `deadlock` stands here as Network::deadlock.
  std::vector<Formula> operands; // Two for the untils and Release, two or more for And and Or.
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

// An atom that depends on how a state was reached, so that an observer has to keep it.
// In a predicate, watch i of the query stands as an Op::Emit with the id i, below Not, And and Or only.
struct Watch {
  enum class Kind : std::uint8_t {
    Event,   // The last step emitted one of `notes`, and no time has passed since.
    Becomes, // Likewise, it made operand 0 true.
    Repeats, // Operand 0, an event, holds, and last did less than `time` ago.
    Between, // Operand 0 has held since operand 1 last did.
  };

  Kind kind = Kind::Event;
  std::vector<model::NoteId> notes;
  std::vector<model::Expr> operands; // They test no clock, and use only earlier watches.
  base::Rational time;

  friend bool operator==(const Watch&, const Watch&) = default;
};

// What a path must do infinitely often to be fair.
struct Fairness {
  enum class Kind : std::uint8_t {
    Weak,   // Take one of the steps, if from some point on one is always possible.
    Strong, // Take one, if one is possible infinitely often.
    Link,   // Take one, if `condition` holds infinitely often.
    Often,  // Meet `condition`.
  };

  Kind kind = Kind::Weak;
  std::vector<model::NoteId> notes; // The steps are those that emit one of these, and none of `unless`.
  std::vector<model::NoteId> unless;
  model::Expr condition;
};

struct Query {
  enum class Kind : std::uint8_t {
    Truth,       // Does `formula` hold?
    Response,    // response(formula, answer)
    Supremum,    // sup{formula}: measures
    Infimum,     // inf{formula}: measures
    Linear,      // Does `formula` hold on every admitted path?
    Latency,     // latency(formula, answer); both are watches of the kind Event.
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
  std::vector<Watch> watches;
  std::vector<Fairness> fairness;       // Empty if it cannot bear on the answer.
  std::vector<std::string> assumptions; // The same in words.
  std::string meaning;                  // The formula that a pattern stands for.
  bool expected_to_fail = false;

  // Whether its formulas and measures say it all, in TCTL over the network's own states.
  [[nodiscard]] bool is_plain() const { return kind != Kind::Linear && watches.empty() && fairness.empty(); }
};

} // namespace query
