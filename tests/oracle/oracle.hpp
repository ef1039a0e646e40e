// Answers queries on the region graph, straight from their definitions. It shares no zone code with gnomon and runs
// the plain evaluator. Everything here throws GaveUp on a question that is too large.
#pragma once

#include "oracle/regions.hpp"
#include "query/formula.hpp"

namespace oracle {

struct Value {
  enum class Kind : std::uint8_t { Number, Unbounded, None };

  Kind kind = Kind::None;
  base::Rational number;
  bool attained = false;

  friend bool operator==(const Value&, const Value&) = default;
};

[[nodiscard]] bool holds(const model::Network& network, const query::Formula& formula);

// The number of reachable discrete states, faulted and transient ones too.
[[nodiscard]] std::size_t discrete_states(const model::Network& network);

[[nodiscard]] Value response(const model::Network& network, const query::Formula& request,
                             const query::Formula& answer);

// sup{where}: measure, or else inf. A clock that can pass `limit` there counts as Unbounded.
[[nodiscard]] Value extremum(const model::Network& network, const query::Formula& where, const model::Expr& measure,
                             bool supremum, base::Rational limit = 8);

} // namespace oracle
