// A state predicate or an integer expression, read for all data at once. Control states that agree in what it reads
// of them share the result.
#pragma once

#include "symbolic/machine.hpp"

namespace symbolic {

class Predicate {
public:
  struct Reading {
    Pieces pieces; // Where it holds.
    Number value;  // Unless it depends on clocks.
    Bdd faults;
  };

  // Op::Stuck reads as `stuck`. The machine must outlive it.
  Predicate(Machine& machine, model::Expr expr, bool stuck = false);

  [[nodiscard]] const model::Expr& expr() const { return expr_; }
  // Throws TooHard.
  [[nodiscard]] const Reading& read(product::State control);
  // The same, but it throws model::Fault if it faults for some of `data`.
  [[nodiscard]] const Reading& read(product::State control, const Bdd& data);

private:
  Machine& machine_;
  model::Expr expr_;
  bool stuck_;
  std::vector<product::Word> mask_;
  std::map<std::vector<product::Word>, Reading> known_;
};

} // namespace symbolic
