// Small random networks, and formulas about them, that the region graph can answer.
#pragma once

#include <functional>
#include <string>

#include "query/formula.hpp"
#include "support/random.hpp"

namespace oracle {

// Each network draws some of those that are allowed.
struct Features {
  bool diagonals = true;
  bool clock_values = true; // x := 2
  bool clock_copies = true; // x := y, and x := y + 1 where there are no diagonals.
  bool urgency = true;      // Urgent and committed locations, urgent synchronisations.
  bool weak_syncs = true;
  bool priorities = true;
  bool faults = true;
  bool transient = true; // Transient locations, initial ones too.
};

class Generator {
public:
  explicit Generator(std::uint64_t seed, Features allowed = {});

  [[nodiscard]] const model::Network& network() const { return network_; }
  [[nodiscard]] const Features& features() const { return features_; }
  [[nodiscard]] support::Random& random() { return random_; }

  // The formulas carry their text. They number their formula clocks on from the network's, two at most.
  [[nodiscard]] query::Formula discrete_predicate();
  // May test clocks and `deadlock`.
  [[nodiscard]] query::Formula predicate();
  // Has a temporal operator outermost, and at most `depth` of them inside each other.
  [[nodiscard]] query::Formula formula(int depth = 2);
  [[nodiscard]] query::Interval interval();
  [[nodiscard]] model::ClockId clock();

private:
  [[nodiscard]] model::Expr data_test();
  [[nodiscard]] model::Expr clock_test(model::ClockId tested);
  [[nodiscard]] model::Expr invariant();
  [[nodiscard]] model::Expr update();
  void add_process();
  void add_syncs();
  [[nodiscard]] query::Formula atom(bool timed);
  // What `make` gives, perhaps negated, and with this chance joined to another.
  [[nodiscard]] query::Formula combined(const std::function<query::Formula()>& make, int chance);
  [[nodiscard]] query::Formula operand(int depth);

  support::Random random_;
  Features features_;
  model::Network network_;
  std::size_t formula_clocks_ = 0; // Those in scope.
};

// As text, for the message of a test that fails.
[[nodiscard]] std::string describe(const model::Network& network);
[[nodiscard]] std::string describe(const query::Interval& interval);

} // namespace oracle
