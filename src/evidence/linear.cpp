#include "evidence/linear.hpp"

#include <algorithm>

#include "evidence/differences.hpp"
#include "evidence/simplex.hpp"

namespace evidence {

bool Form::is_difference() const {
  return terms.empty() || (terms.size() == 2 && terms[0].factor * terms[1].factor == -1);
}

Form operator-(const Form& a, const Form& b) {
  Form result{.constant = a.constant - b.constant};
  result.terms.reserve(a.terms.size() + b.terms.size());
  auto left = a.terms.begin();
  for (const Term& term : b.terms) {
    for (; left != a.terms.end() && left->instant < term.instant; ++left) {
      result.terms.push_back(*left);
    }
    const bool shared = left != a.terms.end() && left->instant == term.instant;
    if (const std::int32_t factor = (shared ? (left++)->factor : 0) - term.factor; factor != 0) {
      result.terms.push_back({term.instant, factor});
    }
  }
  result.terms.insert(result.terms.end(), left, a.terms.end());
  return result;
}

bool LinearSystem::has_only_differences() const {
  return std::ranges::all_of(inequalities, [](const Inequality& each) { return each.form.is_difference(); });
}

std::unique_ptr<Solver> solve(const LinearSystem& system, base::Budget& budget) {
  if (!system.has_only_differences()) {
    return solve_by_simplex(system, budget);
  }
  auto differences = std::make_unique<Differences>(system, budget);
  return differences->is_solvable() ? std::move(differences) : nullptr;
}

} // namespace evidence
