// Identifiers for a file: the user's own names wherever the format allows them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/export/arrays.hpp"

namespace formats::writing {

class Scope {
public:
  // `reserved` is a list of words with spaces between them.
  explicit Scope(std::string_view reserved = {}, bool allows_dots = false);

  // An identifier that is like `wish` and not yet taken.
  std::string take(std::string_view wish);

private:
  std::map<std::string, int> taken_; // With the last number that was tried after each.
  bool allows_dots_;
};

// Slots that the user declared choose first, and bookkeeping that nothing mentions gets no name.
struct Names {
  // The names as they are, for a drawing.
  explicit Names(const model::Network& network);
  // Variables, clocks and functions come from `data`, and processes from `automata`, which may be the same scope.
  Names(const Draft& draft, Scope& data, Scope& automata);

  // Each process has a copy of the scope for its locations.
  void name_locations(const model::Network& network, const Scope& scope);

  std::vector<Run> variables; // For each slot.
  std::vector<Run> clocks;
  base::IdVector<model::FunctionId, std::string> functions;
  base::IdVector<model::ProcessId, std::string> processes;
  base::IdVector<model::ProcessId, base::IdVector<model::LocationId, std::string>> locations;
};

// The arrays and single slots that have a name, each once.
[[nodiscard]] std::vector<Run> declared(const std::vector<Run>& runs);

// The scratch slots that the code mentions, apart from those that are `given`.
[[nodiscard]] std::set<model::VariableId> locals_of(const model::Network& network, const Expr& code,
                                                    const std::vector<model::VariableId>& given = {});

} // namespace formats::writing
