// The outcome of a query: what `verify` makes and `report` prints.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/statistics.hpp"
#include "evidence/trace.hpp"

namespace evidence {

enum class Verdict : std::uint8_t { Holds, Fails, Unknown, Unsupported, Error };

struct Value {
  enum class Kind : std::uint8_t { Number, Unbounded, None };

  std::string expression;
  Kind kind = Kind::None;
  base::Rational number;
  bool is_time = false;
  bool attained = false;
};

struct Answer {
  std::string name;
  std::string formula;
  Verdict verdict = Verdict::Unknown;
  std::string reason; // For Unknown, Unsupported and Error.
  std::vector<Value> values;
  std::optional<Trace> trace;
  std::vector<std::string> warnings;
  base::Statistics statistics;
  std::string meaning;                  // The formula that a pattern stands for.
  std::vector<std::string> assumptions; // The fairness under which it was answered.
  bool expected_to_fail = false;
};

// A remark on the design as a whole, such as a state that is never entered.
struct Finding {
  syntax::Position where;
  std::string message;
  std::optional<Trace> trace;
};

struct Exploration {
  std::string discrete_states; // In decimal: it may pass 2^64.
  std::uint64_t stored_zones = 0;
  std::uint64_t visited_zones = 0;
  std::string stopped_because; // Empty if it is complete.
  std::optional<Finding> fault;
  base::Statistics statistics;
};

} // namespace evidence
