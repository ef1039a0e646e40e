#include "lts/simulation.hpp"

#include <ranges>

namespace lts {
namespace {

class Game {
public:
  explicit Game(const Graph& graph) : graph_{graph} {}

  std::optional<Formula> play(State leader, State follower, base::Budget& budget) {
    number(leader, follower);
    for (std::size_t next = 0; next < pairs_.size() && !pairs_[0].loss; ++next) {
      budget.poll();
      expand(next);
    }
    return pairs_[0].loss ? std::optional{explain()} : std::nullopt;
  }

private:
  struct Pair {
    State leader;
    State follower;
    std::optional<Arc> loss;          // The leader's step that has no answer.
    std::vector<std::size_t> answers; // The challenges to which this pair is an answer.
  };

  struct Challenge {
    std::size_t pair;
    Arc step;
    std::size_t answers_left;
  };

  std::size_t number(State leader, State follower) {
    const auto [entry, is_new] = numbers_.try_emplace(std::uint64_t{leader} << 32U | follower, pairs_.size());
    if (is_new) {
      pairs_.push_back({leader, follower});
    }
    return entry->second;
  }

  void expand(std::size_t pair) {
    const State leader = pairs_[pair].leader;
    const State follower = pairs_[pair].follower;
    for (const Arc step : graph_.arcs(leader)) {
      if (graph_.arcs(follower, step.label).empty()) {
        return lose(pair, step);
      }
    }
    for (const Arc step : graph_.arcs(leader)) {
      const auto answers = graph_.arcs(follower, step.label);
      if (std::ranges::binary_search(answers, step)) {
        continue; // A state simulates itself.
      }
      Challenge challenge{pair, step, 0};
      for (const Arc answer : answers) {
        if (const std::size_t next = number(step.target, answer.target); !pairs_[next].loss) {
          pairs_[next].answers.push_back(challenges_.size());
          ++challenge.answers_left;
        }
      }
      challenges_.push_back(challenge);
      if (challenge.answers_left == 0) {
        return lose(pair, step);
      }
    }
  }

  void lose(std::size_t pair, Arc step) {
    pairs_[pair].loss = step;
    losses_.push_back(pair);
    for (std::size_t next = losses_.size() - 1; next < losses_.size(); ++next) {
      for (const std::size_t index : pairs_[losses_[next]].answers) {
        Challenge& challenge = challenges_[index];
        if (--challenge.answers_left == 0 && !pairs_[challenge.pair].loss) {
          pairs_[challenge.pair].loss = challenge.step;
          losses_.push_back(challenge.pair);
        }
      }
    }
  }

  // The pairs whose loss made this one lose. They were lost before it.
  std::vector<std::size_t> causes(std::size_t pair) {
    const Arc step = *pairs_[pair].loss;
    std::vector<std::size_t> result;
    for (const Arc answer : graph_.arcs(pairs_[pair].follower, step.label)) {
      result.push_back(number(step.target, answer.target));
    }
    return result;
  }

  Formula explain() {
    std::vector<bool> needed(pairs_.size());
    needed[0] = true;
    for (const std::size_t pair : std::views::reverse(losses_)) {
      if (needed[pair]) {
        std::ranges::for_each(causes(pair), [&](std::size_t cause) { needed[cause] = true; });
      }
    }
    Formula formula;
    std::vector<Formula::Id> ids(pairs_.size());
    for (const std::size_t pair : losses_) {
      if (needed[pair]) {
        std::vector<Formula::Id> operands;
        std::ranges::for_each(causes(pair), [&](std::size_t cause) { operands.push_back(ids[cause]); });
        ids[pair] = formula.add({Formula::Kind::Step, pairs_[pair].loss->label, {formula.all_of(std::move(operands))}});
      }
    }
    formula.root = ids[0];
    return formula;
  }

  const Graph& graph_;
  std::vector<Pair> pairs_;
  std::unordered_map<std::uint64_t, std::size_t> numbers_;
  std::vector<Challenge> challenges_;
  std::vector<std::size_t> losses_; // In order.
};

} // namespace

std::optional<Formula> refute_simulation(const Graph& graph, State leader, State follower, base::Budget& budget) {
  return Game{graph}.play(leader, follower, budget);
}

} // namespace lts
