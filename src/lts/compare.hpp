// Whether two transition systems behave alike, and if not, what tells them apart.
#pragma once

#include <optional>

#include "lts/formula.hpp"
#include "lts/minimise.hpp"

namespace lts {

// Something that one side has and the other lacks: a shortest trace, or else a formula.
struct Difference {
  bool in_first = true;
  Alphabet alphabet;
  std::vector<Label> trace; // Without internal steps if the relation ignores them.
  std::optional<Formula> formula;
};

struct Question {
  Relation relation = Relation::Strong;
  // Ask only whether the second side can do all that the first can. Requires a trace relation or Simulation.
  bool one_way = false;
  // For the relations that are finer than traces: look for a trace, with bounded effort, before giving a formula.
  bool prefer_trace = true;
};

// Labels are matched by name. Nothing if the two are related.
[[nodiscard]] std::optional<Difference> compare(const Lts& first, const Lts& second, Question question,
                                                base::Budget& budget);

} // namespace lts
