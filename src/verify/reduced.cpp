#include "verify/reduced.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "reductions/dead_data.hpp"
#include "reductions/dead_slots.hpp"
#include "reductions/images.hpp"
#include "reductions/renamer.hpp"
#include "reductions/stubborn.hpp"
#include "reductions/walker.hpp"
#include "verify/reduced_slices.hpp"

namespace verify {
namespace {

using model::Expr;
using product::Path;
using reductions::Image;
using zones::Finding;
using Open = std::span<const std::size_t>;

// Attempts come as the search doubles, so each kind costs twice its share in all.
constexpr std::uint64_t zones_per_slice_zone = 64;
constexpr std::uint64_t zones_per_walked_step = 32;
constexpr std::uint64_t opening_slice_zones = 2'000;
constexpr std::uint64_t trial_zones = 300;
constexpr std::size_t max_replays = 8;

// Hands the attempts of a reduced search to those of the search that it stands in for.
class Relay : public zones::Shortcut {
public:
  Relay(zones::Shortcut& outer, Open goals) : outer_{outer}, goals_{goals} {}

  [[nodiscard]] std::uint64_t due() const override { return outer_.due(); }

  void attempt(Open open, const Settle& settle) override {
    std::vector<std::size_t> theirs;
    std::ranges::transform(open, std::back_inserter(theirs), [&](std::size_t goal) { return goals_[goal]; });
    outer_.attempt(theirs, [&](std::size_t goal, Finding finding) {
      settle(static_cast<std::size_t>(std::ranges::find(goals_, goal) - goals_.begin()), std::move(finding));
    });
  }

private:
  zones::Shortcut& outer_;
  Open goals_;
};

class Reductions : public zones::Shortcut {
public:
  Reductions(zones::Context& context, const zones::Reach& task, std::uint64_t patience)
      : context_{context}, network_{context.product.network()}, goals_{task.goals}, is_eager_{patience == 0},
        due_{patience} {
    // The analyses take time in proportion to the network.
    for (const model::Process& process : network_.processes) {
      due_ += is_eager_ ? 0 : 2 * process.edges.size();
    }
  }

  [[nodiscard]] std::uint64_t due() const override { return due_; }

  void attempt(Open goals, const Settle& tell) override {
    const std::uint64_t work = std::exchange(due_, 2 * due_ + 1);
    const bool is_first = !prover_;
    if (is_first) {
      prover_.emplace(context_);
    }
    std::vector<std::size_t> open{goals.begin(), goals.end()};
    const Settle settle = [&](std::size_t goal, Finding finding) {
      std::erase(open, goal);
      tell(goal, std::move(finding));
    };
    std::uint64_t allowance = is_first ? opening_slice_zones : work / zones_per_slice_zone;
    for (const std::size_t goal : goals) {
      if ((is_first || allowance > opening_slice_zones) && prover_->rules_out(goal, goals_[goal], allowance)) {
        context_.is_complete = true;
        settle(goal, {.method = "slicing"});
      }
    }
    if (open.empty()) {
      return;
    }
    if (!is_first) {
      walk(open, work / zones_per_walked_step, settle);
      return;
    }
    try {
      const std::vector<std::size_t> rest{open.begin(), open.end()}; // Settling a goal changes `open`.
      const std::optional<model::Network> tidied = reductions::clear_dead_slots(network_, goals_of(rest));
      if (!(tidied && search_representatives({*tidied, context_.product.tick()}, rest, settle)) &&
          !search_representatives(context_.product, rest, settle)) {
        search_fewer_steps(tidied, rest, settle);
      }
    } catch (const base::Unsupported&) { // NOLINT(bugprone-empty-catch): the plain search goes on.
    }
  }

private:
  // What a reduced search has found, as a run of the network; without a goal, its path into a fault.
  using Restore = std::function<std::optional<Path>(const Path&, std::optional<std::size_t> goal)>;

  [[nodiscard]] std::vector<Expr> goals_of(Open open) const {
    std::vector<Expr> result;
    std::ranges::transform(open, std::back_inserter(result),
                           [&](std::size_t goal) { return reductions::unfolded(network_, goals_[goal]); });
    return result;
  }

  void walk(const std::vector<std::size_t>& open, std::uint64_t steps, const Settle& settle) {
    if (!walker_) {
      walker_.emplace(context_.product, goals_);
    }
    walker_->walk(open, steps, context_.budget, [&](std::size_t goal, Path path) {
      const bool replays = context_.confirm(path);
      if (replays) {
        // The batch learns from such a goal that the model can fault.
        if (goals_[goal] == model::negation(model::faulted(model::FaultKind::None))) {
          context_.fault = path;
        }
        settle(goal, {.kind = Finding::Kind::Reached, .path = std::move(path), .method = "random runs"});
      }
      return replays;
    });
  }

  // Runs to its end. A goal that it meets stays open unless that can be restored.
  void search(zones::Context side, std::vector<Expr> goals, Open open, const char* method, const Restore& restore,
              const Settle& settle) {
    // A run that fails to replay here may stand for another one that would, so no meeting may be passed over.
    side.confirm = [](const Path&) { return true; };
    side.make_shortcut = [&](zones::Context&, const zones::Reach&) { return std::make_unique<Relay>(*this, open); };
    side.counts = context_.counts;
    // Putting steps off keeps some fault, unless it is ignored, but not every kind of fault.
    std::optional<bool> verdict_on_faults;
    const auto shows_all_faults = [&] {
      if (!verdict_on_faults) {
        verdict_on_faults =
            side.partial_order == nullptr || !(side.fault || side.partial_order->may_have_ignored_faults());
      }
      return *verdict_on_faults;
    };
    const auto on_finding = [&](std::size_t goal, Finding finding) {
      if (finding.method.empty()) {
        finding.method = method;
        finding.path = finding.kind == Finding::Kind::Reached ? restore(*finding.path, goal) : std::nullopt;
        if (finding.kind == Finding::Kind::Unreachable ? !shows_all_faults() : !finding.path) {
          return;
        }
      }
      context_.counts = side.counts_so_far();
      settle(open[goal], std::move(finding));
    };
    zones::reach(side, {.goals = std::move(goals), .needed = open.size(), .on_finding = on_finding});
    context_.counts = side.counts;
    context_.is_complete |= side.is_complete && !side.fault && shows_all_faults();
    if (side.fault && !context_.fault) {
      Path path = *side.fault;
      zones::end_at(path, {}, model::negation(model::faulted(model::FaultKind::None)));
      context_.fault = restore(path, std::nullopt);
      if (context_.fault) {
        context_.fault->moves.resize(side.fault->moves.size());
      }
    }
  }

  // Stubborn sets make each zone several times dearer, so a short search must show that they leave much out.
  bool repays_stubborn_sets(const product::Product& product, const std::vector<Expr>& goals) {
    reductions::PartialOrder order{product, goals};
    zones::Context trial{.product = product, .budget = context_.budget, .partial_order = &order};
    zones::reach(trial, {.goals = {model::constant(0)},
                         .needed = 1,
                         .on_finding = [](std::size_t, const Finding&) {},
                         .max_zones = trial_zones});
    return order.steps_put_off() > (is_eager_ ? 0 : trial.counts.visited);
  }

  void search_fewer_steps(const std::optional<model::Network>& tidied, Open open, const Settle& settle) {
    const std::vector<Expr> goals = goals_of(open);
    std::optional<model::Network> cleared = reductions::clear_dead_data(tidied ? *tidied : network_, goals);
    if (!cleared) {
      cleared = tidied;
    }
    const model::Network& network = cleared ? *cleared : network_;
    const Restore restore = [&](const Path& path, std::optional<std::size_t>) {
      return context_.confirm(path) ? std::optional{path} : std::nullopt;
    };
    if (reductions::Dependence::is_known(network, goals)) {
      const product::Product product{network, context_.product.tick(), {.tell = true}};
      if (repays_stubborn_sets(product, goals)) {
        reductions::PartialOrder order{product, goals};
        search({.product = product, .budget = context_.budget, .partial_order = &order}, goals, open,
               cleared ? "dead data and partial order" : "partial order", restore, settle);
        return;
      }
    }
    if (cleared) {
      const product::Product product{network, context_.product.tick()};
      search({product, context_.budget}, goals, open, "dead data", restore, settle);
    }
  }

  bool search_representatives(const product::Product& product, Open open, const Settle& settle) {
    const model::Network& network = product.network();
    const std::vector<Expr> goals = goals_of(open);
    std::optional<reductions::Symmetry> symmetry = reductions::find_symmetry(network);
    // A goal whose images cannot be listed narrows the symmetry to what leaves it alone.
    std::vector<Expr> kept;
    std::vector<std::vector<Image>> images;
    while (symmetry && images.size() < goals.size()) {
      const Expr& goal = goals[images.size()];
      if (std::ranges::count(kept, goal) > 0) {
        images.push_back({{goal, symmetry->identity()}});
      } else if (auto listed = reductions::images_of(network, *symmetry, goal)) {
        images.push_back(std::move(*listed));
      } else {
        kept.push_back(goal);
        symmetry = reductions::find_symmetry(network, kept);
        images.clear();
      }
    }
    if (!symmetry) {
      return false;
    }
    std::vector<Expr> unions;
    for (const std::vector<Image>& list : images) {
      std::vector<Expr> parts;
      std::ranges::transform(list, std::back_inserter(parts), &Image::goal);
      unions.push_back(model::any_of(parts));
    }
    reductions::Renamer renamer{product, *symmetry};
    const Restore restore = [&](Path path, std::optional<std::size_t> goal) {
      if (goal) {
        std::get<product::Mark>(path.moves.back()).claim = goals[*goal];
      }
      return in_real_names(product, path, goal ? images[*goal] : std::span<const Image>{}, renamer);
    };
    search({.product = product, .budget = context_.budget, .symmetry = &*symmetry}, std::move(unions), open, "symmetry",
           restore, settle);
    return true;
  }

  // The run that the path stands for, or else one that is renamed so that an image which it meets becomes the goal.
  std::optional<Path> in_real_names(const product::Product& product, const Path& path, std::span<const Image> images,
                                    reductions::Renamer& renamer) const {
    std::vector<std::optional<reductions::Renaming>> endings{std::nullopt};
    const std::vector<product::Word> end = renamer.end_of(path);
    product::Stepper stepper{product};
    for (const Image& image : images) {
      const product::Predicate predicate{product, image.goal};
      try {
        if (endings.size() < max_replays &&
            !(stepper.valuations(predicate, end).empty() && stepper.valuations(predicate, end, true).empty())) {
          reductions::Renaming& inverse = *endings.emplace_back(image.renaming);
          for (std::uint32_t block = 0; block < inverse.size(); ++block) {
            inverse[image.renaming[block]] = block;
          }
        }
      } catch (const model::Fault&) {
        return std::nullopt;
      }
    }
    for (const std::optional<reductions::Renaming>& ending : endings) {
      if (std::optional<Path> lifted = renamer.lift(path, ending); lifted && context_.confirm(*lifted)) {
        return lifted;
      }
    }
    return std::nullopt;
  }

  zones::Context& context_;
  const model::Network& network_;
  const std::vector<Expr>& goals_;
  bool is_eager_;
  std::uint64_t due_;
  std::optional<SliceProver> prover_;
  std::optional<reductions::Walker> walker_;
};

} // namespace

std::unique_ptr<zones::Shortcut> make_shortcut(zones::Context& context, const zones::Reach& task,
                                               std::uint64_t patience) {
  if (task.initial || context.product.network().has_stopwatches()) {
    return nullptr;
  }
  return std::make_unique<Reductions>(context, task, patience);
}

} // namespace verify
