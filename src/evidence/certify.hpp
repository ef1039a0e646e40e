// Re-checks the claims of a certificate against a model, without the search.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evidence/certificate.hpp"
#include "query/formula.hpp"
#include "query/specification.hpp"

namespace evidence {

// A formula that asks whether a goal can be reached.
struct Reachability {
  model::Expr goal; // A time bound is a test of the clock after the network's last.
  // Either it holds if every initial state reaches the goal, or it holds if none does.
  bool holds_if_reached = true;
  query::Interval interval;
  bool is_about_faults = false; // Otherwise only a run can decide it in a model that can fault.
};

// For EF p and AG p with any time bound, and their negations; else nothing. The search has a reading of its own,
// so that a mistake in one shows up against the other.
[[nodiscard]] std::optional<Reachability> as_reachability(const model::Network& network, const query::Query& query);

// Why the claim's runs do not show its verdict; empty if they do.
[[nodiscard]] std::string check_runs(const model::Network& network, const query::Formula& formula, const Claim& claim,
                                     base::Budget& budget);

// For each claim, why it is refused; empty if it is certified. Parses the claims' formulas, which adds to the network.
[[nodiscard]] std::vector<std::string> certify(const query::Specification& model, const Certificate& certificate,
                                               base::Budget& budget);

// Likewise for claims whose formulas are known, one query for each.
[[nodiscard]] std::vector<std::string> certify(const model::Network& network, std::span<const query::Query> queries,
                                               const Certificate& certificate, base::Budget& budget);

} // namespace evidence
