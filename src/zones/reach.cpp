#include "zones/reach.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/override.hpp"

namespace zones {
namespace {

// Each costs a replay. The first few are tried, and after them ever fewer.
bool is_worth_confirming(std::uint64_t attempt) {
  return attempt <= 16 || (attempt & (attempt - 1)) == 0;
}

std::ptrdiff_t length(const product::Path& path) {
  return std::ranges::count_if(path.moves,
                               [](const product::Move& move) { return std::holds_alternative<product::Take>(move); });
}

struct Progress {
  std::atomic<bool> settled = false;
  std::atomic<bool> may_hide_deadlock = false;
  std::uint64_t attempts = 0; // Meetings that needed confirming.
};

class Reacher : public Visitor {
public:
  Reacher(Context& context, const Reach& task, Order order = Order::Adaptive)
      : context_{context}, task_{task}, order_{order},
        shortcut_{context.make_shortcut ? context.make_shortcut(context, task) : nullptr},
        approximate_{context.product.network().has_stopwatches()}, progress_(task.goals.size()) {}

  void run() {
    if (!pass(false)) {
      return;
    }
    for (const bool exact : {false, true}) {
      for (std::size_t goal = 0; goal < progress_.size(); ++goal) {
        if (!progress_[goal].settled && (exact ? goal < task_.needed : !progress_[goal].may_hide_deadlock)) {
          const bool unconfirmed = approximate_ && progress_[goal].attempts > 0;
          settle(goal, {unconfirmed ? Finding::Kind::Unconfirmed : Finding::Kind::Unreachable});
        }
      }
      if (!exact && (open_needed_ == 0 || !pass(true))) {
        return;
      }
    }
  }

  bool expand(const Expansion& expansion) override {
    context_.note_fault(*search_, expansion);
    GoalTester& tester = (*testers_)[expansion];
    tester.begin(expansion);
    // What reads no clock is the same for every zone of a state.
    const std::size_t count = expansion.is_first || approximate_ ? cases_.size() : timed_cases_;
    const product::Word* state = expansion.key.data();
    for (std::size_t i = 0; i < count; ++i) {
      if (filters_[i].match(state) && !progress_[cases_[i].goal].settled.load(std::memory_order_relaxed)) {
        test(cases_[i], tester, expansion);
      }
    }
    return open_needed_.load(std::memory_order_relaxed) > 0;
  }

private:
  // A goal that is a disjunction is tested part by part, since each part may have a quick filter of its own.
  struct Case {
    std::size_t goal = 0;
    Goal test;
  };

  bool pass(bool exact) {
    Observation observation{
        .exact_when_stuck = exact, .symmetry = context_.symmetry, .partial_order = context_.partial_order};
    exact_ = exact;
    open_needed_ = 0;
    cases_.clear();
    for (std::size_t goal = 0; goal < progress_.size(); ++goal) {
      if (progress_[goal].settled) {
        continue;
      }
      progress_[goal].attempts = 0;
      open_needed_ += goal < task_.needed ? 1 : 0;
      const model::Expr predicate = model::push_negations(task_.goals[goal]);
      const bool splits = model::is_inert(predicate) && !model::contains(predicate, model::Op::Faulted);
      for (const model::Expr& part : splits ? model::parts(predicate, model::Op::Or) : std::vector{predicate}) {
        cases_.push_back({goal, {context_.product, part}});
        observation.goals.push_back(part);
      }
    }
    order_cases();
    bool complete = false;
    with_abstraction(context_.product, observation, [&](Abstraction& abstraction) {
      Search search{abstraction,
                    {.initial = task_.initial, .order = order_, .paths = true, .parallel = order_ == Order::Adaptive},
                    context_.budget};
      PerWorker<GoalTester> testers{context_.budget};
      const base::Override running{context_.running, static_cast<const Search*>(&search)};
      search_ = &search;
      testers_ = &testers;
      complete = run_with_shortcuts(search);
      context_.counts = context_.counts + search.counts();
    });
    context_.is_complete |= complete && !task_.initial;
    return complete;
  }

  bool run_with_shortcuts(Search& search) {
    while (shortcut_ && shortcut_->due() < task_.max_zones) {
      const bool complete = search.run(*this, shortcut_->due());
      if (complete || open_needed_ == 0) {
        return complete;
      }
      std::vector<std::size_t> open(task_.needed);
      std::iota(open.begin(), open.end(), 0);
      std::erase_if(open, [&](std::size_t goal) { return progress_[goal].settled.load(); });
      shortcut_->attempt(open, [&](std::size_t goal, Finding finding) { settle(goal, std::move(finding)); });
      if (open_needed_ == 0) {
        return false;
      }
    }
    return search.run(*this, task_.max_zones);
  }

  void order_cases() {
    const auto is_timed = [](const Case& item) { return model::depends_on_clocks(item.test.predicate().expr()); };
    timed_cases_ = cases_.size() - std::ranges::stable_partition(cases_, is_timed).size();
    filters_.clear();
    for (const Case& item : cases_) {
      filters_.push_back(item.test.predicate().filter());
    }
  }

  void test(const Case& item, GoalTester& tester, const Expansion& expansion) {
    Progress& progress = progress_[item.goal];
    try {
      for (const Meeting& meeting : tester.meetings(item.test)) {
        const auto lock = search_->lock();
        if (!progress.settled) {
          consider(item.goal, meeting);
        }
      }
    } catch (const model::Fault& fault) {
      const auto lock = search_->lock();
      if (!progress.settled) {
        settle(item.goal, {Finding::Kind::Faulted, search_->path(expansion.zones.front().node),
                           fault.describe(context_.product.network())});
      }
    }
    if (tester.met_stuck_valuations()) {
      progress.may_hide_deadlock = true;
    }
  }

  void consider(std::size_t goal, const Meeting& meeting) {
    const bool certain = !approximate_ && !meeting.from_federation;
    if (certain && goal >= task_.needed) {
      settle(goal, {Finding::Kind::Reached});
      return;
    }
    const bool may_skip = approximate_ || (meeting.is_stuck && !exact_);
    if (may_skip && !is_worth_confirming(++progress_[goal].attempts)) {
      return;
    }
    product::Path path = search_->path(meeting.zone.node);
    end_at(path, meeting.piece, task_.goals[goal]);
    if (certain || context_.confirm(path)) {
      settle(goal, {Finding::Kind::Reached, goal < task_.needed ? shortened(goal, std::move(path)) : std::move(path)});
    }
  }

  // A search that left breadth-first order may have come a long way round. All the attempts to do better cost at
  // most as much as the search itself, and a little.
  product::Path shortened(std::size_t goal, product::Path path) {
    constexpr std::uint64_t free_zones = 50'000;
    const std::uint64_t allowance = free_zones + search_->counts().visited / 2;
    if (!task_.shortens || search_->is_breadth_first() || spent_shortening_ >= allowance) {
      return path;
    }
    Context side{context_.product, context_.budget, context_.confirm};
    side.symmetry = context_.symmetry;
    const Reach task{{task_.goals[goal]},
                     1,
                     task_.initial,
                     [&](std::size_t, Finding finding) {
                       if (finding.kind == Finding::Kind::Reached && length(*finding.path) < length(path)) {
                         path = std::move(*finding.path);
                       }
                     },
                     allowance - spent_shortening_};
    Reacher{side, task, Order::BreadthFirst}.run();
    spent_shortening_ += side.counts.visited;
    return path;
  }

  void settle(std::size_t goal, Finding finding) {
    progress_[goal].settled = true;
    open_needed_ -= goal < task_.needed ? 1 : 0;
    task_.on_finding(goal, std::move(finding));
  }

  Context& context_;
  const Reach& task_;
  Order order_;
  std::unique_ptr<Shortcut> shortcut_;
  bool approximate_;
  bool exact_ = false;
  std::vector<Progress> progress_;
  std::atomic<std::size_t> open_needed_ = 0;
  std::vector<Case> cases_; // Those that read clocks come first.
  std::size_t timed_cases_ = 0;
  std::vector<product::Bits> filters_;
  std::uint64_t spent_shortening_ = 0;
  Search* search_ = nullptr;
  PerWorker<GoalTester>* testers_ = nullptr;
};

} // namespace

void Context::note_fault(const Search& search, const Expansion& expansion) {
  if (product.layout().fault(expansion.key) != model::FaultKind::None) {
    const auto lock = search.lock();
    if (!fault) {
      fault = search.path(expansion.zones.front().node);
    }
  }
}

Counts Context::counts_so_far() const {
  return running == nullptr ? counts : counts + running->counts();
}

void reach(Context& context, const Reach& task) {
  Reacher{context, task}.run();
}

} // namespace zones
