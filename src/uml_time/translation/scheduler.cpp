#include "uml_time/translation/scheduler.hpp"

#include <algorithm>

namespace uml_time::translation {
namespace {

using model::if_then_else;

// A bound that grows cannot get this far in a search that ends.
constexpr std::int64_t longest_work = std::int64_t{1} << 46;

// Among equals the one that was declared first runs. They meet only at the start, or by inheritance.
Expr comes_before(const Instance& a, const Instance& b) {
  return a.id < b.id ? negation(less(a.rank, b.rank)) : less(b.rank, a.rank);
}

// With the arguments of signals standing for any value.
Span span_of(const Instance& instance, const Interval& interval) {
  std::deque<Scope::Binding> bindings;
  for (const auto& [name, referents] : instance.parameters) {
    bindings.emplace_back(*instance.scope, name,
                          model::Term{.value = instance.arguments.front(), .shape = *referents.rbegin()});
  }
  return instance.scope->span(interval);
}

bool is_fixed(const Span& span) {
  return model::is_constant(span.lower) && span.upper == span.lower;
}

// A rough share of the processor that an object asks for. It only picks between two sound encodings.
class Load {
public:
  explicit Load(System& system) : system_{system} {}

  double of(const Instance& task) {
    double load = 0;
    for (const Transition& transition : task.chart->machine().transitions) {
      const bool enters = transition.kind != TransitionKind::Internal;
      const double time =
          time_of(task, transition.effect) + (enters ? time_of(task, (*task.chart)[transition.target].entry) : 0);
      load += time > 0 ? time * rate(task, transition, true) : 0;
    }
    return load;
  }

private:
  static double least(const Instance& instance, const Interval& interval) {
    const Span span = span_of(instance, interval);
    const base::Rational time = span.scale * (model::is_constant(span.lower) ? span.lower->value : 0);
    return static_cast<double>(time.numerator()) / static_cast<double>(time.denominator());
  }

  static double time_of(const Instance& instance, const Actions& actions) {
    double time = 0;
    for_each_action(actions, [&](const Action& action) {
      time += action.kind == ActionKind::Takes ? least(instance, *action.range) : 0;
    });
    return time;
  }

  double rate(const Instance& instance, const Transition& transition, bool follows_signals) {
    constexpr double shortest = 1e-12;
    double sum = 0;
    for (const Trigger& trigger : transition.triggers) {
      if (trigger.kind == TriggerKind::Every) {
        sum += 1 / std::max(shortest, least(instance, *trigger.time));
      } else if (trigger.kind == TriggerKind::Signal) {
        const KnownSignal& signal = (*instance.signals)[instance.signals->id(trigger.name.text)];
        if (signal.is_input()) {
          sum += 1 / std::max(shortest, signal.gap != nullptr ? least(instance, {*signal.gap}) : 0);
        } else if (follows_signals) {
          sum += rate_of_sending(instance, signal.name);
        }
      }
    }
    return sum;
  }

  double rate_of_sending(const Instance& receiver, const std::string& signal) {
    double sum = 0;
    for (const Instance& sender : system_.instances()) {
      if (sender.chart == nullptr) {
        continue;
      }
      for (const Transition& transition : sender.chart->machine().transitions) {
        for_each_action(transition.effect, [&](const Action& action) {
          if (action.receiver && action.signal.text == signal &&
              std::ranges::count(system_.candidates(sender, *action.receiver), receiver.id) > 0) {
            sum += rate(sender, transition, false);
          }
        });
      }
    }
    return sum;
  }

  System& system_;
};

struct Job {
  Instance* instance = nullptr;
  std::vector<Span> spans;
};

// Those that have a `takes`, by falling priority.
std::vector<Job> tasks_of(System& system, ThreadId thread) {
  std::vector<Job> tasks;
  for (Instance& instance : system.instances()) {
    if (instance.object->thread != thread || instance.chart == nullptr) {
      continue;
    }
    Job task{&instance};
    for_each_action(instance.chart->machine(), [&](const Action& action) {
      if (action.kind == ActionKind::Takes) {
        task.spans.push_back(span_of(instance, *action.range));
      }
    });
    if (!task.spans.empty()) {
      tasks.push_back(std::move(task));
    }
  }
  std::ranges::stable_sort(tasks, std::greater{}, [](const Job& task) { return task.instance->priority; });
  return tasks;
}

// The last task pre-empts none, so it may do as it likes. If it can starve, its bounds would grow for ever.
bool needs_stopwatches(System& system, const std::vector<Job>& tasks) {
  constexpr double full = 1 - 1e-9;
  double load = 0;
  for (const Job& task : tasks) {
    if (!model::is_constant(task.instance->rank)) {
      return true;
    }
    if (&task != &tasks.back()) {
      if (task.instance->is_restarted || !std::ranges::all_of(task.spans, is_fixed)) {
        return true;
      }
      load += Load{system}.of(*task.instance);
    }
  }
  return load >= full;
}

void declare_thread(System& system, ThreadId thread) {
  Builder& builder = system.builder();
  const std::vector<Job> tasks = tasks_of(system, thread);
  const bool is_stopwatch = needs_stopwatches(system, tasks);
  base::Rational scale = 0;
  for (const Job& task : tasks) {
    for (const Span& span : task.spans) {
      scale = gcd(scale, span.scale);
    }
  }
  for (const auto& [instance, spans] : tasks) {
    const std::string& name = instance->name;
    Work& work = instance->work.emplace(Work{.scale = scale, .is_stopwatch = is_stopwatch});
    work.phase = builder.variable(name + ".work", 0, Work::Unbounded);
    work.most = builder.variable(name + ".work_most", 0, longest_work);
    work.least =
        std::ranges::all_of(spans, is_fixed) ? work.most : builder.variable(name + ".work_least", 0, longest_work);
    work.clock =
        builder.clock(name + ".work_time", negation(equals(work.phase, Work::None)), instance->object->name.where);
    builder.network().invariants.push_back(
        model::implies(equals(work.phase, Work::Bounded), Span{work.least, work.most, scale}.invariant(work.clock)));
  }
  for (Instance& instance : system.instances()) {
    if (instance.object->thread != thread) {
      continue;
    }
    std::vector<Expr> beats;
    std::vector<Expr> precedes;
    for (const Job& task : tasks) {
      if (const Instance& other = *task.instance; other.id != instance.id) {
        const Expr is_idle = equals(other.work->phase, Work::None);
        beats.push_back(any_of({is_idle, less(other.rank, instance.rank)}));
        precedes.push_back(any_of({is_idle, comes_before(instance, other)}));
      }
    }
    instance.has_thread = all_of(beats);
    if (instance.work) {
      instance.work->is_ahead = builder.shared_condition(instance.name + ".is_ahead", all_of(precedes));
      builder.network().clocks[instance.work->clock].running = is_stopwatch ? instance.work->is_ahead : constant(1);
    }
  }
}

Expr postpone(const Work& work, const Expr& time) {
  const auto later = [&](const Expr& bound) { return model::assign(bound, model::binary(Op::Add, bound, time)); };
  return sequence({later(work.most), work.least == work.most ? skip() : later(work.least)});
}

} // namespace

void declare_preemption(System& system) {
  for (const ThreadId thread : system.design().threads.ids()) {
    if (system.design().threads[thread].is_preemptive) {
      declare_thread(system, thread);
    }
  }
}

Expr may_preempt(System& system, const Instance& self) {
  std::vector<Expr> each;
  for (const Instance& other : system.instances()) {
    if (System::share_thread(self, other) && other.work && !model::is_false(less(other.rank, self.rank))) {
      const Work& work = *other.work;
      each.push_back(any_of({negation(all_of({equals(work.phase, Work::Bounded), work.is_ahead})),
                             negation(Span{work.least, work.most, work.scale}.has_run_out(work.clock))}));
    }
  }
  return all_of(each);
}

Expr begin_work(System& system, const Instance& self, const Span& span, const syntax::Position& where) {
  const Work& work = *self.work;
  const base::Rational factor = span.scale / work.scale;
  if (!factor.is_integer()) {
    throw syntax::InputError{where, "a name in this time is both a parameter and something else", "rename one"};
  }
  const auto scaled = [&](const Expr& bound) {
    return model::binary(Op::Multiply, bound, constant(factor.numerator()));
  };
  std::vector<Expr> steps{set(work.phase, span.upper ? Work::Bounded : Work::Unbounded), model::reset_clock(work.clock),
                          model::assign(work.most, scaled(span.upper.value_or(span.lower)), where)};
  if (work.least != work.most) {
    steps.push_back(model::assign(work.least, scaled(span.lower), where));
  }
  Expr wait = constant(0);
  for (const Instance& other : system.instances()) {
    if (work.is_stopwatch || !System::share_thread(self, other) || !other.work) {
      continue;
    }
    if (model::is_true(comes_before(self, other))) {
      steps.push_back(if_then_else(other.work->phase, postpone(*other.work, scaled(span.lower))));
    } else {
      // Only at the start can one that comes first be at work. Its bound covers all that come before it.
      wait = model::binary(Op::Max, wait, other.work->most);
    }
  }
  steps.push_back(model::is_false(wait) ? skip() : postpone(work, wait));
  return system.builder().shared_statement(self.name + ".begin_work", sequence(steps));
}

// A pre-empted clock that runs on never meets its bound. But an abstract zone may have it there, and a valuation with
// no step would cost the search a check for timelocks; so the `takes` may end there too.
Expr may_end_work(const Work& work, const Span& span) {
  const Span bounds{work.least, work.most, work.scale};
  if (work.is_stopwatch || !span.upper || !model::is_true(less(constant(0), *span.upper))) {
    return all_of({work.is_ahead, bounds.has_begun(work.clock)});
  }
  return is_fixed(span) ? bounds.has_run_out(work.clock)
                        : if_then_else(work.is_ahead, bounds.has_begun(work.clock), bounds.has_run_out(work.clock));
}

Expr end_work(const Work& work) {
  return sequence({set(work.phase, Work::None), set(work.least, 0), set(work.most, 0)});
}

} // namespace uml_time::translation
