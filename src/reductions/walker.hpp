// Seeded random runs in search of goals. Each run draws a style: how long it is, how it times its steps, and how much
// it favours the steps that come soonest or that lead toward a goal. They can only show that a goal is reached.
// Paper: Kiviriga, Larsen, Nyman, Randomized reachability analysis in Uppaal, FMICS 2021.
#pragma once

#include <random>

#include "base/budget.hpp"
#include "product/path.hpp"
#include "reductions/distance.hpp"
#include "reductions/runner.hpp"
#include "reductions/shortener.hpp"

namespace reductions {

class Walker {
public:
  // Is given a path that ends in the goal, and says whether it replays.
  using Offer = std::function<bool(std::size_t goal, product::Path)>;

  // The network must have no stopwatches.
  Walker(const product::Product& product, std::vector<model::Expr> goals);

  // Goes on for so many more steps. It looks for the goals `open` until an offer is accepted, or too many are not.
  void walk(std::vector<std::size_t> open, std::uint64_t steps, base::Budget& budget, const Offer& offer);

private:
  // The chances are in percent.
  struct Style {
    std::size_t length = 0;
    std::size_t goal = 0;
    std::uint64_t greed = 0; // Of a step that comes nearest to the goal.
    std::uint64_t haste = 0; // Of a step that comes soonest.
    std::uint64_t early = 0; // Of the shortest delay.
    std::uint64_t late = 0;  // Otherwise, of the longest.
  };
  struct Choice {
    std::size_t distance = 0;
    double wait = 0;
    std::uint64_t luck = 0;
    std::uint32_t step = 0;

    friend auto operator<=>(const Choice&, const Choice&) = default;
  };

  [[nodiscard]] bool percent(std::uint64_t chance) { return random_() % 100 < chance; }
  void restart(std::span<const std::size_t> open);
  [[nodiscard]] bool advance();
  [[nodiscard]] double delay_in(const Window& window);
  [[nodiscard]] bool report(std::size_t goal, base::Budget& budget, const Offer& offer);

  const product::Product& product_;
  std::vector<model::Expr> goals_;
  std::vector<Distance> distances_;
  std::vector<std::size_t> refusals_; // For each goal.
  Runner runner_;
  std::mt19937_64 random_;
  bool has_given_up_ = false;
  std::size_t runs_ = 0;
  Style style_;
  std::size_t initial_ = 0;
  std::vector<Stride> strides_;
  std::vector<Choice> choices_;
};

} // namespace reductions
