// Solves inequalities that each bound the difference of two instants, by eliminating the instants from the last
// to the first. What remains at an instant is the exact zone from which the rest of the run is possible, over
// just those earlier instants that a clock still remembers and a later test reads. So the cost is the number of
// instants times the square of the number of clocks that matter.
// Paper: Dechter, Meiri and Pearl, Temporal Constraint Networks, 1991 (directional path consistency).
#pragma once

#include <vector>

#include "evidence/linear.hpp"

namespace evidence {

class Differences final : public Solver {
public:
  // At most `ticks`, less `strict` infinitesimals. Their number tells how many instants must share a gap.
  struct Limit {
    Wide ticks = 0;
    std::uint32_t strict = 0;
    bool finite = false;
  };

  struct Link {
    Instant earlier = 0;
    Limit ahead;  // On this instant minus the earlier one.
    Limit behind; // On the earlier one minus this instant.
  };

  // Requires system.has_only_differences().
  Differences(const LinearSystem& system, base::Budget& budget);

  [[nodiscard]] bool is_solvable() const { return solvable_; }
  // The links of the first k instants describe exactly the values that those take in solutions.
  [[nodiscard]] const std::vector<Link>& links(Instant instant) const { return links_[instant]; }

  [[nodiscard]] Window range(const Form& form) override;
  [[nodiscard]] std::vector<Exact> fix(const Chooser& choose) override;

private:
  void add(const Inequality& inequality);
  void eliminate(Instant instant);
  // The tightest limit on `to` minus `from`.
  [[nodiscard]] Limit distance(Instant from, Instant to) const;

  std::vector<std::vector<Link>> links_; // For each instant, ordered by `earlier`.
  bool solvable_ = true;
};

} // namespace evidence
