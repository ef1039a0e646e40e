// From a parsed query to a Formula: the temporal part is built here, and the rest is left to the vocabulary.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/events.hpp"

namespace query {

// Every function throws syntax::InputError or base::Unsupported.
class FormulaBuilder {
public:
  explicit FormulaBuilder(Vocabulary& vocabulary);

  [[nodiscard]] Formula build(const syntax::Ast& ast);
  [[nodiscard]] Measure measure(const syntax::Ast& ast);
  // See Query::premises.
  [[nodiscard]] std::vector<Formula> premises(const syntax::Ast& ast);
  // From now on the temporal operators are LTL's.
  void read_as_linear() { is_linear_ = true; }
  // What stands for the watch in a predicate.
  [[nodiscard]] model::Expr watch(Watch watch);

  [[nodiscard]] const Events& events() const { return events_; }
  [[nodiscard]] const model::Outline& outline() const { return vocabulary_.network().outline; }
  [[nodiscard]] const std::vector<Watch>& watches() const { return watches_; }

  // The clocks of the Reset nodes so far. Resets of one name share a clock.
  [[nodiscard]] const std::vector<std::string>& formula_clocks() const { return clocks_; }

private:
  [[nodiscard]] bool is_temporal(const syntax::Ast& ast);
  [[nodiscard]] bool is_timelock(const syntax::Ast& ast);
  [[nodiscard]] bool is_watch(const syntax::Ast& ast);
  [[nodiscard]] bool is_the_models(const syntax::Ast& ast);
  [[nodiscard]] model::Expr build_watch(const syntax::Ast& call);
  [[nodiscard]] model::Expr remembered(const syntax::Ast& ast);
  [[nodiscard]] model::Expr beginning(const model::Expr& condition);
  [[nodiscard]] Formula build_untitled(const syntax::Ast& ast);
  [[nodiscard]] Formula build_operator(const syntax::Ast& ast);
  [[nodiscard]] Formula build_reset(const syntax::Ast& ast);
  [[nodiscard]] Interval interval(const syntax::Ast& ast);
  void collect_premises(const syntax::Ast& ast, bool is_invariant, std::vector<Formula>& found);

  Vocabulary& vocabulary_;
  Vocabulary::Binding deadlock_;
  std::optional<bool> timelock_is_keyword_;
  std::vector<std::string> clocks_;
  Events events_;
  std::vector<Watch> watches_;
  bool is_linear_ = false;
};

// The text on one line, without its comments.
[[nodiscard]] std::string one_line(const syntax::Slice& text);

} // namespace query
