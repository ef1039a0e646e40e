#include "evidence/run.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>

#include <fmt/core.h>

#include "evidence/time_unit.hpp"

namespace evidence {

using model::ClockId;
using model::VariableId;

namespace {

bool is_valid(const product::Pick& pick, const model::Network& network) {
  if (base::index(pick.process) >= network.processes.size() ||
      base::index(pick.edge) >= network.processes[pick.process].edges.size()) {
    return false;
  }
  return std::ranges::equal(pick.selects, network.processes[pick.process].edges[pick.edge].selects,
                            [&](std::int64_t value, VariableId slot) {
                              return value >= network.variables[slot].min && value <= network.variables[slot].max;
                            });
}

Choice choice_of(const product::Step& step, std::uint32_t index, Window times) {
  return {index,
          std::move(times),
          {step.target.begin(), step.target.end()},
          {step.firings.begin(), step.firings.end()},
          {step.notes.begin(), step.notes.end()}};
}

} // namespace

class Run::Reader final : public model::Machine {
public:
  explicit Reader(Run& run) : run_{run}, layout_{run.product_.layout()} {}

  [[nodiscard]] std::int64_t read(VariableId slot) const override {
    const bool stored = run_.product_.network().variables[slot].storage == model::Storage::State;
    return stored ? layout_.value(run_.state_, slot) : run_.scratch_[slot];
  }
  void write(VariableId slot, std::int64_t value) override { run_.scratch_[slot] = value; }
  [[nodiscard]] model::LocationId location(model::ProcessId process) const override {
    return layout_.location(run_.state_, process);
  }
  [[nodiscard]] model::FaultKind fault() const override { return layout_.fault(run_.state_); }
  void emit(model::NoteId /*note*/, std::span<const std::int64_t> /*arguments*/) override {}
  void assign_clock(ClockId /*target*/, ClockId /*source*/, std::int64_t /*amount*/,
                    const model::Node& /*assignment*/) override {
    throw std::logic_error{"a condition assigns a clock"};
  }
  [[nodiscard]] bool test_clocks(ClockId left, ClockId right, std::int64_t bound,
                                 const model::Node& test) const override {
    const auto order = run_.value(left) - run_.value(right) <=> Exact{bound} * test.scale;
    return test.op == model::Op::ClockLess ? std::is_lt(order) : std::is_lteq(order);
  }
  [[nodiscard]] bool stuck() const override { return run_.is_stuck(); }

private:
  Run& run_;
  const product::Layout& layout_;
};

Run::Run(const product::Product& product, std::size_t initial)
    : product_{product}, stepper_{product}, scratch_(product.network().variables.size()) {
  if (initial >= product.initial_states().size()) {
    throw NotARun{"the model has no such initial state"};
  }
  enter(product.initial_states()[initial]);
}

Run::Run(const product::Product& product, const Script& script) : Run{product, script.initial} {
  for (const Script::Cue& cue : script.cues) {
    wait_until(cue.time);
    if (cue.take) {
      take(*cue.take);
    }
  }
  wait_until(script.end);
}

Exact Run::value(ClockId clock) const {
  if (clock == model::zero_clock) {
    return 0;
  }
  return base::index(clock) < origins_.size() ? now_ - origins_[clock] : now_;
}

void Run::set(ClockId clock, const Exact& value) {
  origins_.resize(std::max(origins_.size(), base::index(clock) + 1));
  origins_[clock] = now_ - value;
}

std::int64_t Run::evaluate(const model::Expr& expr) {
  Reader reader{*this};
  return model::evaluate(product_.network(), expr, reader);
}

void Run::restrict(Window& times, std::span<const product::Constraint> constraints) const {
  const auto rate = [&](ClockId clock) {
    return clock == model::zero_clock || std::ranges::count(timing_.stopped, clock) > 0 ? 0 : 1;
  };
  for (const auto& [left, right, bound, strict] : constraints) {
    const Exact slack = Exact{bound} * product_.tick() - value(left) + value(right);
    if (rate(left) > rate(right)) {
      times.cut_above(now_ + slack, strict);
    } else if (rate(left) < rate(right)) {
      times.cut_below(now_ - slack, strict);
    } else if (strict ? slack <= 0 : slack < 0) {
      times.cut_above(now_, true);
    }
  }
}

bool Run::satisfies(std::span<const product::Constraint> constraints) const {
  Window times{.lower = now_, .upper = now_};
  restrict(times, constraints);
  return !times.is_empty();
}

Window Run::horizon() const {
  Window times{.lower = now_};
  if (timing_.urgent) {
    times.upper = now_;
  }
  restrict(times, timing_.invariant);
  return times;
}

std::vector<Choice> Run::choices() {
  std::vector<Choice> result;
  const Window limit = horizon();
  const std::span<const product::Step> steps = stepper_.steps(state_);
  for (std::uint32_t index = 0; index < steps.size(); ++index) {
    const product::Step& step = steps[index];
    product::Conjunction needed{step.guard.begin(), step.guard.end()};
    if (step.fault == nullptr &&
        !product::add_precondition(stepper_.timing(step.target).invariant, step.updates, needed)) {
      continue;
    }
    Window times = limit;
    restrict(times, needed);
    if (!times.is_empty()) {
      result.push_back(choice_of(step, index, std::move(times)));
    }
  }
  return result;
}

bool Run::is_stuck() {
  return fault_.empty() && choices().empty();
}

std::vector<Window> Run::times_when(const product::Predicate& predicate) {
  // Where it matters, the run is stuck once the last window of a step has closed.
  Window stuck = horizon();
  Window moving = stuck;
  if (!fault_.empty() || !model::contains(predicate.expr(), model::Op::Stuck)) {
    stuck.cut_above(now_, true);
  } else {
    for (const Choice& choice : choices()) {
      if (!choice.times.upper) {
        stuck.cut_above(now_, true);
      } else {
        stuck.cut_below(*choice.times.upper, !choice.times.upper_strict);
      }
    }
  }
  if (!stuck.is_empty()) {
    moving.cut_above(stuck.lower, !stuck.lower_strict);
  }
  std::vector<Window> result;
  for (const bool is_stuck : {false, true}) {
    const Window& part = is_stuck ? stuck : moving;
    if (part.is_empty()) {
      continue;
    }
    for (const product::Conjunction& condition : stepper_.valuations(predicate, state_, is_stuck)) {
      restrict(result.emplace_back(part), condition);
    }
  }
  std::erase_if(result, std::mem_fn(&Window::is_empty));
  return result;
}

void Run::refuse(const Exact& time, const Window& window) const {
  throw NotARun{fmt::format("the time {} is outside the window {}", time_text(product_.network(), time),
                            window_text(product_.network(), window))};
}

void Run::wait_until(const Exact& time) {
  if (time == now_) {
    return;
  }
  if (const Window limit = horizon(); !limit.contains(time)) {
    refuse(time, limit);
  }
  for (const ClockId clock : timing_.stopped) {
    set(clock, value(clock) - (time - now_));
  }
  now_ = time;
  check_invariants();
}

void Run::wait_until(const Numeral& time) {
  const std::optional<Exact> parsed = Exact::parse(time);
  if (!parsed) {
    throw NotARun{fmt::format("\"{}\" is not a time", time)};
  }
  wait_until(*parsed);
}

Choice Run::take(const product::Take& move) {
  const std::uint32_t step = move.step;
  if (!std::ranges::all_of(move.picks, [&](const product::Pick& pick) { return is_valid(pick, product_.network()); })) {
    throw NotARun{fmt::format("the model has no such edge or selected value at time {}", now_.to_string())};
  }
  const std::span<const product::Step> steps = stepper_.steps(state_, move.picks);
  if (step >= steps.size()) {
    throw NotARun{fmt::format("there is no step {} at time {}", step, now_.to_string())};
  }
  const product::Step& chosen = steps[step];
  Choice taken = choice_of(chosen, step, {.lower = now_, .upper = now_});
  if (!satisfies(chosen.guard)) {
    throw NotARun{fmt::format("the guard of a step is false at time {}", now_.to_string())};
  }
  if (chosen.fault != nullptr) {
    fault_ = chosen.fault->describe(product_.network());
  } else {
    check_guards(chosen.firings, move.picks);
  }

  std::vector<Exact> values;
  values.reserve(chosen.updates.size());
  for (const product::ClockUpdate& update : chosen.updates) {
    values.push_back(value(update.source) + Exact{update.offset} * product_.tick());
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] < 0) {
      throw NotARun{fmt::format("a clock becomes negative at time {}", now_.to_string())};
    }
    set(chosen.updates[i].clock, values[i]);
  }
  enter(chosen.target);
  return taken;
}

void Run::restart(ClockId formula_clock) {
  set(formula_clock, 0);
}

void Run::enter(product::State state) {
  state_.assign(state.begin(), state.end());
  timing_ = fault_.empty() ? stepper_.timing(state_) : product::Timing{.urgent = true};
  check_invariants();
}

// Later links of a chain read states that only the product sees; their guards are part of the step's.
void Run::check_guards(std::span<const product::Firing> firings, std::span<const product::Pick> picks) {
  const model::Network& network = product_.network();
  for (const product::Firing& firing : firings) {
    if (&firing != firings.data() && !firing.joins) {
      return;
    }
    const model::Edge& edge = network.processes[firing.process].edges[firing.edge];
    std::int64_t choice = firing.choice;
    for (std::size_t i = 0; i < edge.selects.size(); ++i) {
      const VariableId slot = edge.selects[i];
      if (!picks.empty()) {
        scratch_[slot] = picks[static_cast<std::size_t>(&firing - firings.data())].selects[i];
        continue;
      }
      const model::Variable& selected = network.variables[slot];
      scratch_[slot] = selected.min + choice % (selected.max - selected.min + 1);
      choice /= selected.max - selected.min + 1;
    }
    if (product_.layout().location(state_, firing.process) != edge.source || !holds(edge.guard)) {
      throw NotARun{fmt::format("an edge of {} is not enabled at time {}", network.processes[firing.process].name,
                                now_.to_string())};
    }
  }
}

void Run::check_invariants() {
  if (!fault_.empty() || product_.is_transient(state_)) {
    return;
  }
  const model::Network& network = product_.network();
  const auto require = [&](const model::Expr& invariant, const std::string& owner) {
    if (!holds(invariant)) {
      throw NotARun{fmt::format("an invariant of {} is false at time {}", owner, now_.to_string())};
    }
  };
  for (const model::ProcessId id : network.processes.ids()) {
    const model::Process& process = network.processes[id];
    require(process.locations[product_.layout().location(state_, id)].invariant, process.name);
  }
  for (const model::Expr& invariant : network.invariants) {
    require(invariant, "the system");
  }
}

} // namespace evidence
