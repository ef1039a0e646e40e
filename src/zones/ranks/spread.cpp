#include "zones/ranks/spread.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <new>
#include <utility>

#include "base/errors.hpp"
#include "zones/discrete_cycles.hpp"
#include "zones/ranks/share.hpp"

namespace zones {
namespace {

// With a request, the goals count only while it is pending, and bring no bounds of their own.
struct Job {
  base::Rational tick;
  std::size_t needed = 0; // 0 to search to the end.
  std::vector<model::Expr> goals;
  std::optional<Request> request;

  [[nodiscard]] std::string to_message() const {
    std::string message;
    put(message, tick);
    put(message, needed);
    put(message, goals.size());
    std::ranges::for_each(goals, [&](const model::Expr& goal) { put_expr(message, goal); });
    if (request) {
      put(message, *request->horizon);
      put_expr(message, request->answer);
      if (request->trigger) {
        put_expr(message, *request->trigger);
      }
    }
    return message;
  }

  static Job from(Reader message) {
    Job job{message.get<base::Rational>(), message.get<std::size_t>()};
    job.goals.resize(message.get<std::size_t>());
    std::ranges::generate(job.goals, [&] { return message.get_expr(); });
    if (!message.rest().empty()) {
      job.request.emplace().horizon = message.get<product::Ticks>();
      job.request->answer = message.get_expr();
      job.request->trigger = message.rest().empty() ? std::nullopt : std::optional{message.get_expr()};
    }
    return job;
  }
};

using HashedArc = std::array<std::uint64_t, 2>;

// What the ranks found together.
struct Harvest {
  std::vector<std::optional<product::Path>> paths; // For each goal, and last into a fault.
  std::vector<char> doubts;                        // For each goal: it rests on stuck valuations, or faults.
  std::vector<HashedArc> arcs;                     // Between pending states; on rank 0 only.
  bool is_complete = false;
  struct Tally {
    Counts counts;
    std::uint64_t states = 0; // Of the product, neither faulted nor transient.
    bool triggered = false;
  } tally;
};

class Harvester : public Visitor {
public:
  Harvester(base::Cluster& cluster, const Job& job, Abstraction& abstraction, base::Budget& budget)
      : cluster_{cluster}, job_{job}, system_{abstraction.system}, tester_{abstraction},
        share_{cluster, abstraction, {.paths = !job.goals.empty(), .report_steps = job.request.has_value()}, budget},
        seen_{system_.product().layout().words()}, told_(job.goals.size() + 1),
        harvest_{std::vector<std::optional<product::Path>>(told_.size()), std::vector<char>(job.goals.size())} {
    for (const model::Expr& goal : job.goals) {
      goals_.emplace_back(system_.product(), goal);
    }
  }

  Harvest run() {
    harvest_.is_complete = share_.run(*this, [&](std::size_t rank, Reader news) { return hear(rank, news); });
    gather();
    return std::move(harvest_);
  }

  bool expand(const Expansion& expansion) override {
    const product::State state = system_.state_of(expansion.key);
    if (system_.product().layout().fault(state) != model::FaultKind::None) {
      tell(goals_.size(), {expansion.zones.front()});
    } else if (expansion.is_first && !system_.product().is_transient(state)) {
      harvest_.tally.states +=
          job_.goals.empty() && (state.size() == expansion.key.size() || seen_.insert(state).second) ? 1 : 0;
    }
    if (job_.request && !system_.is_pending(expansion.key)) {
      harvest_.tally.triggered = harvest_.tally.triggered || system_.is_trigger(state);
      return true;
    }
    harvest_.tally.triggered = true;
    tester_.begin(expansion);
    for (std::size_t goal = 0; goal < goals_.size(); ++goal) {
      if (!told_[goal] && goals_[goal].predicate().may_hold(state)) {
        test(goal);
      }
    }
    return true;
  }

  void take(const Expansion& from, std::size_t step, StateId /*target*/, NodeId /*node*/) override {
    if (system_.is_pending(from.key) && system_.is_pending(from.steps[step].target)) {
      harvest_.arcs.push_back({product::hash_key(from.key), product::hash_key(from.steps[step].target)});
    }
  }

private:
  void test(std::size_t goal) {
    bool is_doubtful = true;
    try {
      const std::vector<Meeting>& meetings = tester_.meetings(goals_[goal]);
      is_doubtful = tester_.met_stuck_valuations() || std::ranges::any_of(meetings, &Meeting::from_federation);
      if (!meetings.empty() && !meetings.front().from_federation) {
        tell(goal, meetings.front());
      }
    } catch (const model::Fault&) {
      is_doubtful = true;
    }
    if (is_doubtful) {
      harvest_.doubts[goal] = 1;
    }
  }

  void tell(std::size_t goal, const Meeting& meeting) {
    if (!told_[goal]) {
      told_[goal] = true;
      put(share_.tell(), goal);
      put(share_.tell(), meeting.zone.node);
      put_list(share_.tell(), meeting.piece);
    }
  }

  bool hear(std::size_t rank, Reader news) {
    while (!news.rest().empty()) {
      const auto goal = news.get<std::size_t>();
      const auto node = news.get<NodeId>();
      const auto piece = news.get_list<product::Constraint>();
      told_[goal] = true;
      if (harvest_.paths[goal]) {
        continue;
      }
      harvest_.paths[goal] = job_.goals.empty() ? product::Path{} : share_.path(rank, node);
      if (goal < goals_.size()) {
        end_at(*harvest_.paths[goal], piece, job_.goals[goal]);
      }
    }
    const auto needed = std::span{harvest_.paths}.first(job_.needed);
    return needed.empty() || !std::ranges::all_of(needed, &std::optional<product::Path>::has_value);
  }

  void gather() {
    harvest_.tally.counts = share_.search().counts();
    std::vector<std::string> messages(cluster_.size());
    put(messages[0], std::exchange(harvest_.tally, {}));
    put_list(messages[0], harvest_.doubts);
    put_list(messages[0], std::exchange(harvest_.arcs, {}));
    for (const std::string& message : cluster_.exchange(messages)) {
      if (Reader reader{message}; !message.empty()) {
        const auto tally = reader.get<Harvest::Tally>();
        harvest_.tally = {harvest_.tally.counts + tally.counts, harvest_.tally.states + tally.states,
                          harvest_.tally.triggered || tally.triggered};
        std::ranges::transform(harvest_.doubts, reader.get_list<char>(), harvest_.doubts.begin(),
                               [](char a, char b) { return std::max(a, b); });
        std::ranges::copy(reader.get_list<HashedArc>(), std::back_inserter(harvest_.arcs));
      }
    }
  }

  base::Cluster& cluster_;
  const Job& job_;
  System& system_;
  GoalTester tester_;
  Share share_;
  std::vector<Goal> goals_;
  product::StateTable seen_;
  std::vector<bool> told_;
  Harvest harvest_;
};

Harvest run(base::Cluster& cluster, const product::Product& product, const Job& job, base::Budget& budget) {
  Harvest harvest;
  try {
    with_abstraction(product, {job.request ? std::vector<model::Expr>{} : job.goals, job.request},
                     [&](Abstraction& abstraction) { harvest = Harvester{cluster, job, abstraction, budget}.run(); });
  } catch (const std::bad_alloc&) {
    // Between exchanges, so the other ranks do not know. Only a lost rank stops them safely.
    std::terminate();
  }
  return harvest;
}

Harvest lead(base::Cluster& cluster, const product::Product& product, Job job, base::Budget& budget) {
  job.tick = product.tick();
  std::ignore = cluster.tell_all(job.to_message());
  return run(cluster, product, job, budget);
}

void learn(Context& context, const Harvest& harvest) {
  context.counts = context.counts + harvest.tally.counts;
  context.is_complete |= harvest.is_complete;
  context.fault = context.fault ? context.fault : harvest.paths.back();
}

// States with one hash count as one, which can only add cycles.
bool may_have_cycle(const std::vector<HashedArc>& hashed) {
  product::StateTable numbers{1};
  const auto number = [&](const product::Word& hash) {
    return static_cast<std::uint32_t>(numbers.insert({&hash, 1}).first);
  };
  std::deque<Arc> arcs;
  for (const auto& [from, to] : hashed) {
    arcs.emplace_back(number(from), number(to));
  }
  return std::ranges::count(reaching_cycles(numbers.size(), arcs), true) > 0;
}

} // namespace

void serve(base::Cluster& cluster, const model::Network& network, const base::Limits& limits) {
  for (std::string order; !(order = cluster.tell_all("")[0]).empty();) {
    const Job job = Job::from(Reader{order});
    base::Budget budget{{.bytes = limits.bytes}}; // Rank 0 keeps the time.
    try {
      std::ignore = run(cluster, product::Product{network, job.tick}, job, budget);
    } catch (const std::bad_alloc&) {
      std::terminate(); // As in run().
    } catch (const std::exception&) {
      continue; // Rank 0 has met the same failure, and reports it.
    }
  }
}

void dismiss(base::Cluster& cluster) {
  std::ignore = cluster.tell_all("");
}

void reach(base::Cluster& cluster, Context& context, const Reach& task) {
  if (task.initial || context.product.network().has_stopwatches()) {
    reach(context, task);
    return;
  }
  Job job{.needed = task.needed};
  std::ranges::transform(task.goals, std::back_inserter(job.goals), model::push_negations);
  Harvest harvest = lead(cluster, context.product, job, context.budget);
  learn(context, harvest);
  std::vector<std::size_t> left;
  Reach rest{.on_finding = [&](std::size_t i, Finding finding) { task.on_finding(left[i], std::move(finding)); }};
  for (std::size_t goal = 0; goal < task.goals.size(); ++goal) {
    if (harvest.paths[goal]) {
      task.on_finding(goal, {Finding::Kind::Reached, std::move(harvest.paths[goal])});
    } else if (harvest.is_complete && harvest.doubts[goal] == 0) {
      task.on_finding(goal, {Finding::Kind::Unreachable});
    } else if (goal < task.needed) {
      left.push_back(goal);
      rest.goals.push_back(task.goals[goal]);
    }
  }
  rest.needed = left.size();
  if (rest.needed > 0) {
    reach(context, rest);
  }
}

Census take_census(base::Cluster& cluster, const product::Product& product, base::Budget& budget) {
  const Harvest harvest = lead(cluster, product, {}, budget);
  return {harvest.tally.states, harvest.tally.counts.stored, harvest.tally.counts.visited,
          harvest.paths.back().has_value()};
}

std::optional<RequestOutcome> follow_requests(base::Cluster& cluster, Context& context, const Following& task) {
  const model::Network& network = context.product.network();
  if (!task.request.horizon || task.is_proof_only() || network.has_stopwatches()) {
    return std::nullopt;
  }
  const model::Expr late =
      model::compare_clock(task.late_at_horizon ? model::Op::GreaterEqual : model::Op::Greater, observer_clock(network),
                           context.product.tick() * *task.request.horizon);
  Harvest harvest = lead(cluster, context.product,
                         {.needed = 1, .goals = {late, model::stuck()}, .request = task.request}, context.budget);
  learn(context, harvest);
  if (harvest.paths[0]) {
    return RequestOutcome{RequestOutcome::Kind::Late, std::move(harvest.paths[0]), true};
  }
  if (harvest.doubts[0] != 0 || harvest.doubts[1] != 0 || may_have_cycle(harvest.arcs)) {
    return std::nullopt;
  }
  return RequestOutcome{.triggered = harvest.tally.triggered};
}

} // namespace zones
