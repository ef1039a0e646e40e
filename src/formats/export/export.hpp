// Writes a network in another tool's format. A series of passes removes what the format lacks and rewrites the queries
// to match. What cannot be removed is refused by name, with base::Unsupported.
#pragma once

#include <string>
#include <vector>

#include "query/formula.hpp"

namespace formats {

struct Conversion {
  std::string model;
  std::string queries;               // For a .q file, if the model's format has no place for them.
  std::vector<std::string> remarks;  // How to read the result. They are in its header too.
  std::vector<std::string> left_out; // For each query that has no counterpart, which and why.
};

[[nodiscard]] Conversion write_tchecker(model::Network network, std::vector<query::Query> queries = {});
[[nodiscard]] Conversion write_uppaal(model::Network network, std::vector<query::Query> queries = {});
// A drawing of the network as it is.
[[nodiscard]] std::string write_dot(const model::Network& network);

// The network in the terms of the TChecker format, but with its own unit of time: guards and invariants are
// conjunctions, optional partners have no guards, and there are no selects, channel values, functions, priorities,
// transient locations, tests of locations or conditions on the network as a whole. Adds to `remarks`.
[[nodiscard]] model::Network lower_for_tchecker(model::Network network, std::vector<std::string>& remarks);

} // namespace formats
