// Answers queries, each with the cheapest sound algorithm.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/budget.hpp"
#include "evidence/answer.hpp"
#include "query/formula.hpp"
#include "symbolic/split.hpp"

namespace verify {

class Ranks;

enum class Engine : std::uint8_t { Auto, Explicit, Symbolic };

struct Options {
  base::Limits limits;   // The time limit is for each query.
  bool coverage = false; // Also look for states never entered, arrows never fired and signals that can be dropped.
  // Called as each query is decided, which need not be in the order asked.
  std::function<void(std::size_t query, const evidence::Answer&)> on_answer;
  Engine engine = Engine::Auto;
  symbolic::Wishes split;
  // The zones that a search visits before reductions are tried; nothing for never.
  std::optional<std::uint64_t> reduce_after = 500;
  bool approximate = false;     // At the memory limit, look on for runs by bit-state hashing.
  const Ranks* ranks = nullptr; // Under mpirun.
};

struct Results {
  std::vector<evidence::Answer> answers; // In the order asked.
  std::vector<evidence::Finding> findings;
};

// Whatever goes wrong with a query ends up in its answer.
[[nodiscard]] Results check(const model::Network& network, std::span<const query::Query> queries,
                            const Options& options = {});

// Throws base::Unsupported.
[[nodiscard]] evidence::Exploration explore(const model::Network& network, const Options& options = {});

} // namespace verify
