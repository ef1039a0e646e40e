#include "evidence/certify.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/errors.hpp"
#include "evidence/cover_check.hpp"
#include "evidence/model_hash.hpp"
#include "evidence/witness.hpp"
#include "model/accesses.hpp"
#include "product/product.hpp"
#include "query/parser.hpp"

namespace evidence {
namespace {

using Kind = query::Formula::Kind;

model::Expr elapsed_within(const model::Network& network, const query::Interval& interval) {
  using model::Op;
  const model::ClockId elapsed = network.clocks.next_id();
  std::vector<model::Expr> tests;
  if (interval.lower_strict || interval.lower > 0) {
    tests.push_back(
        model::compare_clock(interval.lower_strict ? Op::Greater : Op::GreaterEqual, elapsed, interval.lower));
  }
  if (interval.upper) {
    tests.push_back(model::compare_clock(interval.upper_strict ? Op::Less : Op::LessEqual, elapsed, *interval.upper));
  }
  return model::all_of(tests);
}

bool is_in_doubt(const model::Network& network, const query::Formula& formula) {
  const auto is_doubtful = [&](model::VariableId slot) { return !network.variables[slot].doubt.empty(); };
  return !network.doubt.empty() ||
         std::ranges::any_of(model::accesses(network, formula.predicate).reads, is_doubtful) ||
         std::ranges::any_of(formula.operands, [&](const query::Formula& part) { return is_in_doubt(network, part); });
}

std::size_t initial_states(const model::Network& network) {
  return product::Product{network, product::common_tick(network), {.plain = true}}.initial_states().size();
}

} // namespace

std::string check_runs(const model::Network& network, const query::Formula& formula, const Claim& claim,
                       base::Budget& budget) {
  std::set<std::size_t> starts;
  try {
    for (const Script& run : claim.runs) {
      if (!shows(network, run, formula, claim.holds, budget)) {
        return "the run does not show the verdict";
      }
      starts.insert(run.initial);
    }
  } catch (const NotARun& error) {
    return fmt::format("the run is not one of the model: {}", error.what());
  } catch (const model::Fault& fault) {
    return "the query faults: " + fault.describe(network);
  } catch (const base::Unsupported& error) {
    return error.what();
  }
  // A formula holds when it holds in every initial state.
  return starts.size() < (claim.holds ? initial_states(network) : 1)
             ? "the verdict needs a run that the certificate lacks"
             : "";
}

std::optional<Reachability> as_reachability(const model::Network& network, const query::Query& query) {
  const bool negated = query.formula.kind == Kind::Not;
  const query::Formula& formula = negated ? query.formula.operands[0] : query.formula;
  if (query.kind != query::Query::Kind::Truth || (formula.kind != Kind::EF && formula.kind != Kind::AG) ||
      formula.operands[0].kind != Kind::State) {
    return std::nullopt;
  }
  const model::Expr& predicate = formula.operands[0].predicate;
  const model::Expr goal = formula.kind == Kind::EF ? predicate : model::negation(predicate);
  return Reachability{model::all_of({goal, elapsed_within(network, formula.interval)}),
                      (formula.kind == Kind::EF) != negated, formula.interval,
                      model::contains(predicate, model::Op::Faulted)};
}

std::vector<std::string> certify(const query::Specification& model, const Certificate& certificate,
                                 base::Budget& budget) {
  std::vector<query::Query> queries;
  queries.reserve(certificate.claims.size());
  for (const Claim& claim : certificate.claims) {
    queries.push_back(query::parse_query(query::query_text("<certificate>", claim.formula), *model.vocabulary));
  }
  return certify(*model.network, queries, certificate, budget);
}

std::vector<std::string> certify(const model::Network& network, std::span<const query::Query> queries,
                                 const Certificate& certificate, base::Budget& budget) {
  if (certificate.model != model_hash(network)) {
    return {queries.size(), "the certificate was made for another model"};
  }
  std::vector<std::string> refusals(queries.size());
  std::vector<std::vector<std::size_t>> users(certificate.covers.size());
  std::vector<std::vector<model::Expr>> goals(certificate.covers.size());
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const Claim& claim = certificate.claims[i];
    const std::optional<Reachability> question = as_reachability(network, queries[i]);
    if (!queries[i].is_plain()) {
      refusals[i] = "no certificate can show events or LTL";
    } else if (queries[i].kind != query::Query::Kind::Truth) {
      refusals[i] = queries[i].reason.empty() ? "no certificate can show a value" : queries[i].reason;
    } else if (is_in_doubt(network, queries[i].formula)) {
      refusals[i] = "the verdict depends on a part of the model that could not be read";
    } else if (!claim.cover) {
      refusals[i] = check_runs(network, queries[i].formula, claim, budget);
    } else if (!question || claim.holds == question->holds_if_reached) {
      refusals[i] = "no cover can show a verdict of this kind";
    } else if (*claim.cover >= certificate.covers.size()) {
      refusals[i] = "the verdict needs a cover that the certificate lacks";
    } else if (claim.holds ? certificate.covers[*claim.cover].initial.has_value() : initial_states(network) == 0) {
      refusals[i] = "the cover does not start from the initial states that the verdict needs";
    } else {
      users[*claim.cover].push_back(i);
      goals[*claim.cover].push_back(question->goal);
    }
  }
  for (std::size_t cover = 0; cover < users.size(); ++cover) {
    if (!users[cover].empty()) {
      const CoverFindings found = check_cover(network, certificate.covers[cover], goals[cover], budget);
      for (std::size_t i = 0; i < found.refusals.size(); ++i) {
        const std::size_t claim = users[cover][i];
        const bool undecided = !found.fault.empty() && !as_reachability(network, queries[claim])->is_about_faults;
        refusals[claim] = undecided ? "the cover holds a fault, in " + found.fault : found.refusals[i];
      }
    }
  }
  return refusals;
}

} // namespace evidence
