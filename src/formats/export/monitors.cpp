// In the TChecker format only a location can bound time. So each clock with conditional bounds gets a monitor, a
// process that is in a location with those bounds exactly while one of them applies. Guards are read before updates,
// so the monitors cannot follow a step as part of it: it turns them off, and they look again just after it.
#include <algorithm>
#include <map>

#include "formats/export/tchecker_passes.hpp"
#include "model/ranges.hpp"

namespace formats::writing {
namespace {

using model::Edge;
using model::EventId;
using model::LocationId;
using model::LocationKind;
using model::Partner;
using model::ProcessId;
using model::Sync;

// An upper bound on a clock, under a condition.
struct Deadline {
  Expr condition;
  Expr test;
};

class Monitors {
public:
  explicit Monitors(Draft& draft) : draft_{draft} {}

  // Returns the part that a location can keep: data, and clock tests that hold whatever the data.
  Expr extract(const Expr& invariant, const Expr& where, bool is_local) {
    std::vector<Expr> kept;
    for (const Expr& part : model::parts(negations_inward(invariant), Op::And)) {
      if (!model::depends_on_clocks(part) || model::is_clock_test(part)) {
        (is_local ? kept : global_).push_back(part);
      } else {
        add(where, part);
      }
    }
    return model::all_of(kept);
  }

  // Every step passes through a committed location of a new process, and then all monitors look at the data.
  void install() {
    model::Network& network = draft_.network;
    const Expr urgent = model::any_of(std::exchange(network.urgencies, {}));
    const bool has_monitors = !deadlines_.empty() || !model::is_false(urgent);
    if (!has_monitors && model::is_true(model::all_of(global_))) {
      return;
    }
    const std::set<Port> ports = synchronised_ports(network);
    std::set<Port> lone;
    draft_.for_each_edge([&](ProcessId id, const Edge& edge) {
      if (!ports.contains({id, edge.event})) {
        lone.emplace(id, edge.event);
      }
    });
    const ProcessId id = draft_.add_process("timekeeper");
    model::Process& keeper = network.processes[id];
    const LocationId idle{};
    keeper.locations[idle].invariant = model::all_of(global_);
    if (!has_monitors) {
      return;
    }
    const LocationId hurry = keeper.locations.add(
        {.name = "hurry", .kind = LocationKind::Urgent, .invariant = keeper.locations[idle].invariant});
    const LocationId look = keeper.locations.add({.name = "look",
                                                  .kind = LocationKind::Committed,
                                                  .initial = std::exchange(keeper.locations[idle].initial, false),
                                                  .invariant = keeper.locations[idle].invariant});
    const EventId step = draft_.add_event("step");
    const EventId settle = draft_.add_event("settle");
    keeper.edges.insert(keeper.edges.end(), {{idle, look, step},
                                             {hurry, look, step},
                                             {look, hurry, settle, {}, urgent},
                                             {look, idle, settle, {}, model::negation(urgent)}});
    for (const auto& [process, event] : lone) {
      network.syncs.push_back({{{process, event}}});
    }
    for (Sync& sync : network.syncs) {
      if (std::ranges::all_of(sync.partners, &Partner::optional)) {
        draft_.refuse("conditions on time together with a synchronisation of optional partners only", sync.where);
      }
      sync.partners.push_back({id, step});
    }
    Sync settling{{{id, settle}}};
    for (const auto& [clock, deadlines] : deadlines_) {
      const ProcessId monitor = add_monitor(clock, deadlines, step, settle);
      settling.partners.push_back({monitor, settle});
      for (Sync& sync : network.syncs) {
        sync.partners.push_back({monitor, step, true});
      }
    }
    network.syncs.push_back(std::move(settling));
    draft_.settled = model::all_of({draft_.settled, model::negation(model::at(id, look))});
    draft_.has_dead_ends = draft_.has_dead_ends || !deadlines_.empty();
    draft_.starts_unsettled = true;
    draft_.remarks.emplace_back("After each step the process timekeeper passes through its location look, where it "
                                "decides how far time may pass.");
  }

private:
  void add(const Expr& condition, const Expr& invariant) {
    const std::vector<Expr>& operands = invariant->operands;
    if (!model::depends_on_clocks(invariant)) {
      global_.push_back(model::implies(condition, invariant));
    } else if (invariant->op == Op::And) {
      std::ranges::for_each(operands, [&](const Expr& part) { add(condition, part); });
    } else if (invariant->op == Op::If) {
      add(model::all_of({condition, operands[0]}), operands[1]);
      add(model::all_of({condition, model::negation(operands[0])}), operands[2]);
    } else if (invariant->op == Op::Or && std::ranges::count_if(operands, model::depends_on_clocks) == 1) {
      std::vector<Expr> excuses;
      std::ranges::remove_copy_if(operands, std::back_inserter(excuses), model::depends_on_clocks);
      add(model::all_of({condition, model::negation(model::any_of(excuses))}),
          *std::ranges::find_if(operands, model::depends_on_clocks));
    } else if (model::is_clock_test(invariant) && operands[1] == model::clock(model::zero_clock)) {
      for (std::uint32_t i = 0; i < operands[0]->extent; ++i) {
        const auto clock = base::advance(operands[0]->as<model::ClockId>(), i);
        const Expr is_meant = operands[0]->operands.empty() ? Expr{} : equals(operands[0]->operands[0], i);
        deadlines_[clock].push_back({model::all_of({condition, is_meant}), invariant});
      }
    } else {
      draft_.refuse("a conditional invariant that is no upper bound on a clock", invariant->where);
    }
  }

  // A bound whose condition is false becomes one that the others imply.
  ProcessId add_monitor(model::ClockId clock, const std::vector<Deadline>& deadlines, EventId step, EventId settle) {
    base::Rational most;
    for (const Deadline& deadline : deadlines) {
      most = std::max(most, deadline.test->scale * ranges_.of(deadline.test->operands[2]).max);
    }
    std::vector<Expr> conditions;
    std::vector<Expr> bounds;
    for (const auto& [condition, test] : deadlines) {
      const base::Rational steps = most / test->scale;
      const Expr bound = model::if_then_else(deadlines.size() == 1 ? Expr{} : condition, test->operands[2],
                                             model::constant(steps.numerator() / steps.denominator() + 1));
      conditions.push_back(condition);
      bounds.push_back(model::compare_clocks(test->op == Op::ClockLess ? Op::Less : Op::LessEqual, model::clock(clock),
                                             model::clock(model::zero_clock), bound, test->scale));
    }
    const ProcessId id = draft_.add_process(draft_.network.clocks[clock].name + "_deadline");
    model::Process& monitor = draft_.network.processes[id];
    const LocationId on = monitor.locations.add({.name = "set", .invariant = model::all_of(bounds)});
    const Expr applies = model::any_of(conditions);
    const LocationId off{};
    monitor.edges.assign(
        {{on, off, step}, {off, on, settle, {}, applies}, {off, off, settle, {}, model::negation(applies)}});
    return id;
  }

  Draft& draft_;
  model::Ranges ranges_{draft_.network};
  std::vector<Expr> global_;
  std::map<model::ClockId, std::vector<Deadline>> deadlines_;
};

} // namespace

void remove_conditions_on_time(Draft& draft) {
  Monitors monitors{draft};
  for (const ProcessId id : draft.network.processes.ids()) {
    auto& locations = draft.network.processes[id].locations;
    for (const LocationId at : locations.ids()) {
      locations[at].invariant = monitors.extract(locations[at].invariant, model::at(id, at), true);
    }
  }
  for (const Expr& invariant : std::exchange(draft.network.invariants, {})) {
    monitors.extract(invariant, {}, false);
  }
  monitors.install();
}

} // namespace formats::writing
