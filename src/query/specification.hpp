// What every front end hands over: a network, the names that queries may use, and the queries that came with it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/network.hpp"
#include "syntax/diagnostic.hpp"

namespace query {

class Vocabulary;

// A query that is not yet parsed: `length` bytes from `where`.
struct QueryText {
  std::string name;
  syntax::Position where;
  std::size_t length = 0;
};

struct Specification {
  // On the heap because the vocabulary refers to it, and adds scratch slots and functions as queries need them.
  std::unique_ptr<model::Network> network;
  std::shared_ptr<Vocabulary> vocabulary;
  std::vector<QueryText> queries; // The model's own, then the built-in ones.
  std::vector<syntax::Diagnostic> warnings;
  bool wants_coverage = false; // A bare `check` also warns of unused states and arrows, and of dropped signals.
};

} // namespace query
