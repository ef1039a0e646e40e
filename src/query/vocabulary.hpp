// How the query parser asks a front end what a name means.
#pragma once

#include "model/lowering.hpp"

namespace query {

// A front end overrides resolve() with its states, attributes and labels. The parser itself knows `deadlock`
// (Network::deadlock), `timelock`, formula clocks and quantified variables.
class Vocabulary : public model::Lowering {
public:
  using Lowering::Lowering;

  // The parser adds the temporal operators.
  [[nodiscard]] virtual syntax::Dialect dialect() const { return {.durations = true, .chained_comparisons = true}; }
};

} // namespace query
