#include "evidence/simulator.hpp"

#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "base/errors.hpp"
#include "evidence/saved_trace.hpp"

namespace evidence {
namespace {

product::Ending ending_of(Run& run) {
  if (!run.is_stuck()) {
    return product::Ending::Finite;
  }
  if (run.holds(run.product().network().deadlock)) {
    return product::Ending::Deadlock;
  }
  return run.horizon().upper ? product::Ending::Timelock : product::Ending::EndlessDelay;
}

// Faults hide at the ends of a window, so those get half of the draws.
Exact random_time(const Window& window, const Run& run, std::mt19937_64& random) {
  constexpr std::int64_t parts = 4;
  constexpr std::int64_t idle_ticks = 8;
  const Exact tick = run.product().tick();
  const Exact span =
      window.upper ? *window.upper - window.lower : std::max(window.lower - run.now(), tick * idle_ticks);
  const auto draw = static_cast<std::int64_t>(random() % (2 * parts));
  const std::int64_t part = draw < parts ? draw : draw % 2 * (parts - 1);
  if (const Exact end = window.lower + span * (draw % 2); draw >= parts && window.contains(end)) {
    return end;
  }
  Window narrow = window;
  narrow.cut_below(window.lower + span * part / parts, false);
  narrow.cut_above(window.lower + span * (part + 1) / parts, false);
  return roundest(narrow, run.now(), tick);
}

} // namespace

Simulator::Simulator(const model::Network& network, const Script& script)
    : product_{network, product::common_tick(network), plain_and_told} {
  start(script);
  // A start that leaves no choice is not worth asking about.
  if (const std::vector<Choice> first = run().choices(); product_.is_transient(run().state()) && first.size() == 1) {
    recorder_->take({first.front().step});
  }
}

void Simulator::start(const Script& script) {
  recorder_ = std::make_unique<Recorder>(product_, script.initial);
  for (const Script::Cue& cue : script.cues) {
    run().wait_until(cue.time);
    if (cue.take) {
      recorder_->take(*cue.take);
    }
  }
  run().wait_until(script.end);
}

std::vector<Offer> Simulator::offers() {
  std::vector<Offer> offers;
  for (Choice& choice : run().choices()) {
    std::string text = describe(events_of(product_.network(), choice.notes));
    // Steps that differ only in their data are told apart by what they change.
    for (const Change& change : recorder_->changes_to(choice.target)) {
      text += fmt::format(", {} = {}", change.name, change.value);
    }
    if (product_.layout().fault(choice.target) != model::FaultKind::None) {
      text += ", and faults";
    }
    offers.push_back({choice.step, std::move(choice.times), std::move(text)});
  }
  return offers;
}

Trace Simulator::trace() {
  return recorder_->trace(ending_of(run()));
}

void Simulator::take(const Offer& offer, const std::optional<Exact>& time) {
  if (time && !offer.times.contains(*time)) {
    run().refuse(*time, offer.times);
  }
  wait_until(time ? *time : roundest(offer.times, run().now(), product_.tick()));
  recorder_->take({offer.step});
}

void Simulator::wait_until(const Exact& time) {
  const Exact before = run().now();
  run().wait_until(time);
  history_.emplace_back(recorder_->script().cues.size(), before);
}

bool Simulator::undo() {
  if (history_.empty()) {
    return false;
  }
  Script script = recorder_->script();
  script.cues.resize(history_.back().first);
  script.end = history_.back().second.to_string();
  history_.pop_back();
  start(script);
  return true;
}

Trace random_run(const model::Network& network, std::uint64_t seed, std::uint64_t steps, base::Budget& budget) {
  const product::Product product{network, product::common_tick(network), plain_and_told};
  std::mt19937_64 random{seed};
  Recorder recorder{product, random() % std::max<std::size_t>(product.initial_states().size(), 1)};
  Run& run = recorder.run();
  while (recorder.moments().size() <= steps) {
    budget.poll(100);
    const std::vector<Choice> choices = run.choices();
    if (choices.empty()) {
      break;
    }
    const Choice& choice = choices[random() % choices.size()];
    run.wait_until(random_time(choice.times, run, random));
    recorder.take({choice.step});
  }
  return recorder.trace(ending_of(run));
}

} // namespace evidence
