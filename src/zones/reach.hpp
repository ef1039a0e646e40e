// Reachability of many state predicates in one search.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "zones/goal.hpp"

namespace zones {

// What every kind of search is given, and what it learns on the side.
struct Context {
  const product::Product& product;
  base::Budget& budget;
  Confirm confirm;
  Counts counts; // Summed over the searches made.
  const Search* running = nullptr;
  bool is_complete = false;           // Whether one of them ran to its end from every initial state.
  std::optional<product::Path> fault; // A path into a fault, if one was met.

  void note_fault(const Search& search, const Expansion& expansion);

  [[nodiscard]] Counts counts_so_far() const;
};

struct Finding {
  enum class Kind : std::uint8_t {
    Unreachable,
    Reached,
    Unconfirmed, // With stopwatches: zones meet the goal, but no run was found that does.
    Faulted,     // Reading the predicate faults at the end of the path.
  };
  Kind kind = Kind::Unreachable;
  std::optional<product::Path> path;
  std::string fault;
};

struct Reach {
  std::vector<model::Expr> goals;
  std::size_t needed = 0;             // The search goes on for the first so many; the others are found in passing.
  std::optional<std::size_t> initial; // Start from this initial state alone.
  // Called as each goal is settled: once for each needed one, and at most once for the others, which may get no path.
  std::function<void(std::size_t goal, Finding)> on_finding;
};

void reach(Context& context, const Reach& task);

} // namespace zones
