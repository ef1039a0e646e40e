// A run in progress, with exact clock values: the concrete meaning of a network. Each move is checked twice over,
// against the product's constraints and against the model's own trees, and throws NotARun if it is not allowed.
#pragma once

#include <string>
#include <vector>

#include "evidence/trace.hpp"
#include "evidence/window.hpp"
#include "product/product.hpp"

namespace evidence {

// What a Run needs of its product.
constexpr product::Options plain_and_told{.plain = true, .tell = true};

// A step that is possible now or after a delay.
struct Choice {
  std::uint32_t step = 0;
  Window times;
  std::vector<product::Word> target;
  std::vector<product::Firing> firings;
  std::vector<product::EmittedNote> notes;
};

class Run {
public:
  Run(const product::Product& product, std::size_t initial);
  // Starts where the script ends.
  Run(const product::Product& product, const Script& script);

  [[nodiscard]] const product::Product& product() const { return product_; }
  [[nodiscard]] product::State state() const { return state_; }
  // Times are in the network's units.
  [[nodiscard]] const Exact& now() const { return now_; }
  [[nodiscard]] Exact value(model::ClockId clock) const;
  // What ended the run; empty unless a fault did.
  [[nodiscard]] const std::string& fault() const { return fault_; }

  // Throws model::Fault.
  [[nodiscard]] std::int64_t evaluate(const model::Expr& expr);
  [[nodiscard]] bool holds(const model::Expr& expr) { return evaluate(expr) != 0; }

  [[nodiscard]] bool satisfies(std::span<const product::Constraint> constraints) const;

  // The times until which the run can wait.
  [[nodiscard]] Window horizon() const;
  [[nodiscard]] std::vector<Choice> choices();
  [[nodiscard]] bool is_stuck();
  // The times within the horizon at which waiting makes the predicate hold. Throws model::Fault.
  [[nodiscard]] std::vector<Window> times_when(const product::Predicate& predicate);

  // Throws NotARun, for a time that is outside its window.
  [[noreturn]] void refuse(const Exact& time, const Window& window) const;

  void wait_until(const Exact& time);
  void wait_until(const Numeral& time);
  // The result's window holds the present time alone.
  Choice take(const product::Take& move);
  void restart(model::ClockId formula_clock);

private:
  class Reader;

  // Keeps the times at which waiting makes the constraints hold.
  void restrict(Window& times, std::span<const product::Constraint> constraints) const;
  void enter(product::State state);
  void check_guards(std::span<const product::Firing> firings, std::span<const product::Pick> picks);
  void check_invariants();
  void set(model::ClockId clock, const Exact& value);

  const product::Product& product_;
  product::Stepper stepper_;
  std::vector<product::Word> state_;
  product::Timing timing_;
  Exact now_;
  base::IdVector<model::ClockId, Exact> origins_; // A clock reads now_ minus its origin, which is 0 past the end.
  base::IdVector<model::VariableId, std::int64_t> scratch_;
  std::string fault_;
};

} // namespace evidence
