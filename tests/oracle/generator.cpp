#include "oracle/generator.hpp"

#include <array>
#include <map>

#include <fmt/core.h>

namespace oracle {
namespace {

using model::Expr;
using model::Op;
using query::Formula;
using Kind = Formula::Kind;

constexpr std::int64_t largest_constant = 3;
constexpr model::VariableId counter{0};
constexpr std::array comparisons{Op::Less, Op::LessEqual, Op::Equal, Op::GreaterEqual, Op::Greater};

std::string text_of(const Expr& expr) {
  static const std::map<Op, std::string> infix{
      {Op::Add, "+"},     {Op::Subtract, "-"},      {Op::Equal, "=="}, {Op::NotEqual, "!="},  {Op::Less, "<"},
      {Op::Greater, ">"}, {Op::GreaterEqual, ">="}, {Op::And, "&&"},   {Op::LessEqual, "<="}, {Op::Or, "||"},
      {Op::Assign, "="},  {Op::Sequence, ";"},      {Op::Modulo, "%"}};
  const auto part = [&](std::size_t i) { return text_of(expr->operands[i]); };
  switch (expr->op) {
  case Op::Constant:
    return std::to_string(expr->value);
  case Op::Variable:
    return "i";
  case Op::Clock:
    return expr->id == 0 ? "0" : fmt::format("x{}", expr->id);
  case Op::At:
    return fmt::format("P{}.l{}", expr->id, expr->value);
  case Op::Not:
    return "!" + part(0);
  case Op::Stuck:
    return "deadlock";
  case Op::Faulted:
    return "faulted";
  case Op::AssignClock:
    return fmt::format("{} = {} + {}", part(0), part(1), part(2));
  case Op::ClockLess:
  case Op::ClockLessEqual:
    return fmt::format("({} - {} {} {})", part(0), part(1), expr->op == Op::ClockLess ? "<" : "<=", part(2));
  default:
    std::string text;
    for (std::size_t i = 0; i < expr->operands.size(); ++i) {
      text += (i == 0 ? "" : fmt::format(" {} ", infix.contains(expr->op) ? infix.at(expr->op) : "?")) + part(i);
    }
    return fmt::format("({})", text);
  }
}

Formula with_text(Formula formula) {
  const auto part = [&](std::size_t i) { return with_text(formula.operands[i]).text; };
  const std::string bound = (formula.paths == query::Paths::All ? "{all paths}" : "") + describe(formula.interval);
  static const std::map<Kind, std::string> names{{Kind::EF, "EF"}, {Kind::AG, "AG"},  {Kind::AF, "AF"},
                                                 {Kind::EG, "EG"}, {Kind::EU, "E"},   {Kind::AU, "A"},
                                                 {Kind::Not, "!"}, {Kind::And, "&&"}, {Kind::Or, "||"}};
  switch (formula.kind) {
  case Kind::State:
    formula.text = text_of(formula.predicate);
    break;
  case Kind::Timelock:
    formula.text = "timelock";
    break;
  case Kind::Reset:
    formula.text = fmt::format("(reset x{} in {})", base::index(formula.clock), part(0));
    break;
  case Kind::EU:
  case Kind::AU:
    formula.text = fmt::format("{}({} U{} {})", names.at(formula.kind), part(0), bound, part(1));
    break;
  case Kind::And:
  case Kind::Or:
    formula.text = part(0);
    for (std::size_t i = 1; i < formula.operands.size(); ++i) {
      formula.text = fmt::format("({} {} {})", formula.text, names.at(formula.kind), part(i));
    }
    break;
  default:
    formula.text = fmt::format("({}{} {})", names.at(formula.kind), bound, part(0));
  }
  return formula;
}

} // namespace

Generator::Generator(std::uint64_t seed, Features allowed) : random_{seed} {
  const auto draw = [&](bool is_allowed, int chance) { return random_.percent(chance) && is_allowed; };
  features_ = {draw(allowed.diagonals, 40), draw(allowed.clock_values, 30), draw(allowed.clock_copies, 25),
               draw(allowed.urgency, 50),   draw(allowed.weak_syncs, 50),   draw(allowed.priorities, 20),
               draw(allowed.faults, 15),    draw(allowed.transient, 20)};
  network_.name = "random";
  network_.variables.push_back({.name = "i", .min = 0, .max = 2});
  for (int i = 1, count = random_.pick(std::array{1, 2, 2, 2, 3}); i <= count; ++i) {
    network_.clocks.push_back({.name = fmt::format("x{}", i)});
  }
  network_.events = {{"tau", "tau"}, {"a", "a"}, {"b", "b"}};
  for (int count = random_.pick(std::array{1, 2, 2, 3}); count > 0; --count) {
    add_process();
  }
  add_syncs();
  model::outline_processes(network_);
}

model::ClockId Generator::clock() {
  return static_cast<model::ClockId>(random_.between<std::size_t>(1, network_.clocks.size() - 1));
}

Expr Generator::data_test() {
  const Op comparison = random_.pick(comparisons);
  return model::binary(comparison, model::variable(counter), model::constant(random_.between(0, 2)));
}

Expr Generator::clock_test(model::ClockId tested) {
  const Op comparison = random_.pick(comparisons);
  const model::ClockId other = clock();
  if (features_.diagonals && other != tested && random_.percent(40)) {
    return model::compare_clocks(comparison, model::clock(tested), model::clock(other),
                                 model::constant(random_.between(-1, 2)));
  }
  if (random_.percent(8)) {
    return model::compare_clocks(comparison, model::clock(tested), model::clock(model::zero_clock),
                                 model::variable(counter));
  }
  return model::compare_clock(comparison, tested, random_.between<std::int64_t>(0, largest_constant));
}

Expr Generator::invariant() {
  const Op comparison = random_.percent(25) ? Op::Less : Op::LessEqual;
  const model::ClockId bounded = clock();
  return model::compare_clock(comparison, bounded, random_.between<std::int64_t>(1, largest_constant));
}

Expr Generator::update() {
  std::vector<Expr> statements;
  for (int count = random_.pick(std::array{0, 1, 1, 1, 2}); count > 0; --count) {
    const bool copies = features_.clock_copies && random_.percent(30);
    const bool adds = features_.clock_values && random_.percent(30) && !(copies && features_.diagonals);
    const Expr target = model::clock(clock());
    const Expr source = model::clock(copies ? clock() : model::zero_clock);
    statements.push_back(model::assign_clock(target, source, model::constant(adds ? random_.between(1, 2) : 0)));
  }
  if (random_.percent(30)) {
    const Expr next = model::binary(Op::Add, model::variable(counter), model::constant(1));
    const Expr wrapped = features_.faults ? next : model::binary(Op::Modulo, next, model::constant(3));
    statements.push_back(model::assign(model::variable(counter), random_.percent(70) ? wrapped : model::constant(0)));
  }
  return model::sequence(statements);
}

void Generator::add_process() {
  using model::LocationKind;
  model::Process process{.name = fmt::format("P{}", network_.processes.size())};
  process.priority = features_.priorities ? random_.between(0, 1) : 0;
  const auto size = random_.between<std::size_t>(2, 4);
  // At most one location is transient, and it has no loop, so that every step ends.
  const std::size_t transient = features_.transient && size > 2 ? random_.between<std::size_t>(0, size) : size;
  for (std::size_t i = 0; i < size; ++i) {
    model::Location location{.name = fmt::format("l{}", i), .initial = i == 0 || random_.percent(3)};
    if (i == transient) {
      location.kind = LocationKind::Transient;
    } else if (features_.urgency && random_.percent(15)) {
      location.kind = random_.percent(50) ? LocationKind::Urgent : LocationKind::Committed;
    } else if (random_.percent(55)) {
      location.invariant = invariant();
      if (i > 0 && random_.percent(15)) {
        location.invariant = model::all_of({location.invariant, clock_test(clock())});
      }
    }
    process.locations.push_back(std::move(location));
  }
  for (std::size_t i = 0, count = size + random_.between<std::size_t>(0, 3); i < count; ++i) {
    const std::size_t source = i < size ? i : random_.between<std::size_t>(0, size - 1);
    const bool goes_on = source == transient || (i < size && random_.percent(75));
    const std::size_t target = goes_on ? (source + 1) % size : random_.between<std::size_t>(0, size - 1);
    const auto event = static_cast<model::EventId>(source == transient ? 0 : random_.pick(std::array{0, 0, 0, 1, 2}));
    // Edges on b leave clocks untested, so that b may be urgent.
    std::vector<Expr> guard;
    for (int tests = base::index(event) == 2 ? 0 : random_.pick(std::array{0, 0, 1, 1, 1, 2}); tests > 0; --tests) {
      guard.push_back(clock_test(clock()));
    }
    if (random_.percent(20)) {
      guard.push_back(data_test());
    }
    process.edges.push_back(
        {.source = static_cast<model::LocationId>(source),
         .target = static_cast<model::LocationId>(target),
         .event = event,
         .guard = random_.percent(8) && !guard.empty() ? model::any_of(guard) : model::all_of(guard),
         .update = update()});
  }
  network_.processes.push_back(std::move(process));
}

void Generator::add_syncs() {
  for (const model::EventId event : {model::EventId{1}, model::EventId{2}}) {
    model::Sync sync{.urgent = features_.urgency && base::index(event) == 2 && random_.percent(40),
                     .priority = features_.priorities ? random_.between(0, 1) : 0};
    for (const model::ProcessId process : network_.processes.ids()) {
      if (random_.percent(75)) {
        sync.partners.push_back(
            {process, event, features_.weak_syncs && !sync.partners.empty() && random_.percent(60)});
      }
    }
    if (sync.partners.size() > 1) {
      network_.syncs.push_back(std::move(sync));
    }
  }
}

Formula Generator::atom(bool timed) {
  const int choice = random_.between(0, 99);
  if (timed && formula_clocks_ > 0 && choice < 50) {
    return query::state(
        clock_test(base::advance(network_.clocks.next_id(), random_.between<std::size_t>(0, formula_clocks_ - 1))));
  }
  if (timed && choice < 30) {
    return query::state(choice < 6 ? network_.deadlock : clock_test(clock()));
  }
  if (choice > 85) {
    return query::state(features_.faults && choice > 93 ? model::faulted(model::FaultKind::Range) : data_test());
  }
  const auto process = static_cast<model::ProcessId>(random_.between<std::size_t>(0, network_.processes.size() - 1));
  const auto location = random_.between<std::size_t>(0, network_.processes[process].locations.size() - 1);
  return query::state(model::at(process, static_cast<model::LocationId>(location)));
}

Formula Generator::combined(const std::function<Formula()>& make, int chance) {
  Formula result = make();
  if (random_.percent(chance)) {
    std::vector<Formula> operands{std::move(result), make()};
    result = random_.percent(50) ? query::all_of(std::move(operands)) : query::any_of(std::move(operands));
  }
  return with_text(random_.percent(30) ? query::negation(std::move(result)) : std::move(result));
}

Formula Generator::discrete_predicate() {
  return combined([&] { return atom(false); }, 30);
}

Formula Generator::predicate() {
  return combined([&] { return atom(true); }, 50);
}

query::Interval Generator::interval() {
  query::Interval result;
  const int shape = random_.between(0, 3);
  if (shape < 2) {
    result.lower = random_.between(0, 2);
    result.lower_strict = random_.percent(50);
  }
  if (shape > 0) {
    result.upper = result.lower + random_.between(0, 3);
    result.upper_strict = random_.percent(40);
  }
  return result;
}

Formula Generator::operand(int depth) {
  return combined(
      [&] {
        if (random_.percent(6)) {
          return Formula{.kind = Kind::Timelock};
        }
        return depth > 0 && random_.percent(50) ? formula(depth) : predicate();
      },
      25);
}

Formula Generator::formula(int depth) {
  if (formula_clocks_ < 2 && random_.percent(12)) {
    Formula result{.kind = Kind::Reset, .clock = base::advance(network_.clocks.next_id(), formula_clocks_++)};
    result.operands.push_back(formula(depth));
    --formula_clocks_;
    return with_text(std::move(result));
  }
  const Kind kind = random_.pick(std::array{Kind::EF, Kind::AG, Kind::AF, Kind::EG, Kind::EU, Kind::AU});
  std::vector<Formula> operands{operand(depth - 1)};
  if (kind == Kind::EU || kind == Kind::AU) {
    operands.push_back(operand(depth - 1));
  }
  const bool all_paths = (kind == Kind::AF || kind == Kind::EG || kind == Kind::AU) && random_.percent(25);
  return with_text(query::temporal(kind, std::move(operands), random_.percent(45) ? interval() : query::Interval{},
                                   all_paths ? query::Paths::All : query::Paths::Admitted));
}

std::string describe(const query::Interval& interval) {
  const std::string upper =
      interval.upper ? fmt::format(",{}{}", interval.upper_strict ? "<" : "<=", interval.upper->to_string()) : "";
  return interval.is_everything()
             ? ""
             : fmt::format("[{}{}{}]", interval.lower_strict ? ">" : ">=", interval.lower.to_string(), upper);
}

std::string describe(const model::Network& network) {
  constexpr std::array kinds{"", " urgent", " committed", " transient"};
  std::string text;
  for (const model::Process& process : network.processes) {
    text += fmt::format("{}, priority {}\n", process.name, process.priority);
    for (const model::Location& location : process.locations) {
      text += fmt::format("  {}{}{} while {}\n", location.name, location.initial ? " initial" : "",
                          kinds[base::index(location.kind)], text_of(location.invariant));
    }
    for (const model::Edge& edge : process.edges) {
      text += fmt::format("  l{} -> l{} on {} if {} do {}\n", base::index(edge.source), base::index(edge.target),
                          network.events[edge.event].name, text_of(edge.guard), text_of(edge.update));
    }
  }
  for (const model::Sync& sync : network.syncs) {
    text += fmt::format("sync{}, priority {}:", sync.urgent ? " urgent" : "", sync.priority);
    for (const model::Partner& partner : sync.partners) {
      text += fmt::format(" {}@{}{}", network.processes[partner.process].name, network.events[partner.event].name,
                          partner.optional ? "?" : "");
    }
    text += '\n';
  }
  return text;
}

} // namespace oracle
