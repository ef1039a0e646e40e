#include "reductions/walker.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/errors.hpp"

namespace reductions {
namespace {

constexpr std::size_t max_refusals = 8;
constexpr std::size_t shortest_run = 32;
constexpr int max_doublings = 9;

} // namespace

Walker::Walker(const product::Product& product, std::vector<model::Expr> goals)
    : product_{product}, goals_{std::move(goals)}, refusals_(goals_.size()), runner_{product, goals_} {
  distances_.reserve(goals_.size());
  for (const model::Expr& goal : goals_) {
    distances_.emplace_back(product, model::push_negations(goal));
  }
}

void Walker::walk(std::vector<std::size_t> open, std::uint64_t steps, base::Budget& budget, const Offer& offer) {
  std::erase_if(open, [&](std::size_t goal) { return refusals_[goal] >= max_refusals; });
  try {
    for (std::uint64_t done = 0; done < steps && !open.empty() && !has_given_up_; ++done) {
      if (strides_.size() >= style_.length || !advance()) {
        restart(open);
      }
      budget.poll(1 + std::ssize(runner_.steps()) / 4);
      std::erase_if(open, [&](std::size_t goal) {
        return runner_.meet(goal) && (report(goal, budget, offer) || ++refusals_[goal] >= max_refusals);
      });
    }
  } catch (const TooManySteps&) {
    has_given_up_ = true;
  } catch (const model::Fault&) {
    has_given_up_ = true; // A goal faults, which the search reports.
  } catch (const base::Unsupported&) {
    has_given_up_ = true;
  }
}

// Each length gets about the same share of the steps.
void Walker::restart(std::span<const std::size_t> open) {
  const auto pick = [&](const auto& items) { return items[random_() % items.size()]; };
  constexpr std::array<std::uint64_t, 5> chances{0, 0, 50, 90, 100};
  const std::size_t doublings = std::min(std::countr_zero(++runs_), max_doublings);
  style_ = {.length = (shortest_run + 2 * product_.network().processes.size()) << doublings,
            .goal = pick(open),
            .greed = pick(chances),
            .haste = pick(chances),
            .early = pick(std::span{chances}.subspan(1)),
            .late = pick(std::span{chances}.subspan(1))};
  initial_ = random_() % product_.initial_states().size();
  strides_.clear();
  runner_.start(initial_);
}

double Walker::delay_in(const Window& window) {
  constexpr std::uint64_t grades = 16;
  if (percent(style_.early)) {
    return window.from;
  }
  // With no upper bound, waits of every order of magnitude.
  const double width =
      std::isinf(window.until) ? std::ldexp(1, static_cast<int>(random_() % grades)) : window.until - window.from;
  return window.from +
         (percent(style_.late) ? width : std::floor(width * static_cast<double>(random_() % grades)) / grades);
}

bool Walker::advance() {
  const std::span<const product::Step> steps = runner_.steps();
  const bool is_greedy = percent(style_.greed);
  const bool is_hasty = percent(style_.haste);
  choices_.clear();
  for (std::uint32_t i = 0; i < steps.size(); ++i) {
    if (const Window window = runner_.rough_window(steps[i]); !window.is_empty()) {
      choices_.push_back({is_greedy ? distances_[style_.goal](runner_.stepper(), steps[i].target) : 0,
                          is_hasty ? window.from : 0, random_(), i});
    }
  }
  while (!choices_.empty()) {
    const auto best = std::ranges::min_element(choices_);
    if (const Window window = runner_.exact_window(steps[best->step]); !window.is_empty()) {
      runner_.take(steps[best->step], delay_in(window));
      strides_.push_back({best->step, runner_.now()});
      return true;
    }
    choices_.erase(best);
  }
  return false;
}

bool Walker::report(std::size_t goal, base::Budget& budget, const Offer& offer) {
  const std::optional<product::Path> path = shorten(product_, goals_[goal], initial_, strides_, budget);
  return path && offer(goal, *path);
}

} // namespace reductions
