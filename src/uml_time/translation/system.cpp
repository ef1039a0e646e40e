#include "uml_time/translation/system.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace uml_time::translation {
namespace {

using syntax::Ast;
using syntax::InputError;

constexpr std::int64_t default_capacity = 4;
constexpr std::int64_t max_capacity = 4096;

std::int64_t capacity_of(const Class& type, Scope& scope) {
  if (!type.queue_capacity) {
    return default_capacity;
  }
  const std::int64_t capacity = scope.constant_value(*type.queue_capacity);
  if (capacity < 1 || capacity > max_capacity) {
    throw InputError{type.queue_capacity->where, fmt::format("a queue holds 1 to {} events", max_capacity)};
  }
  return capacity;
}

} // namespace

const Route& Instance::route(const Ast& role) const {
  const auto found = role.kind == Ast::Kind::Name ? routes.find(role.text) : routes.end();
  if (found == routes.end()) {
    const std::string nearest = syntax::nearest_name_hint(role.spelling(), keys(routes));
    throw InputError{role.where, fmt::format("'{}' has no link named '{}'", name, role.spelling()),
                     nearest.empty() ? fmt::format("draw one, as in {} --> {}", name, role.spelling()) : nearest};
  }
  return found->second;
}

System::System(const Design& design, Builder& builder)
    : design_{design}, builder_{builder}, clock_flags_{builder}, globals_{global_names(design)} {
  Scope scope{builder, globals_};
  for (const ObjectId id : design.objects.ids()) {
    add_instance(id, scope);
  }
  for (const Link& link : design.links) {
    (*this)[link.source].routes[link.role.text] = {.target = link.target, .link = &link};
  }
  for (Instance& instance : instances_) {
    if (instance.chart != nullptr) {
      for_each_action(instance.chart->machine(), [&](const Action& action) { survey(instance, action); });
    }
  }
  for (Instance& instance : instances_) {
    declare_attributes(instance, scope);
    if (instance.chart != nullptr) {
      declare_machine(instance, scope);
    }
  }
  declare_callees();
  for (Instance& instance : instances_) {
    declare_scope(instance);
    declare_links(instance);
    std::vector<Expr> free{negation(instance.busy)};
    for (const Instance& other : instances_) {
      if (share_thread(instance, other) && !model::is_false(other.busy)) {
        free.push_back(any_of({negation(other.busy), lends(other, instance)}));
      }
    }
    instance.free = builder.shared_condition(instance.name + ".free", all_of(free));
  }
}

bool System::share_thread(const Instance& a, const Instance& b) {
  return a.id != b.id && a.object->thread && a.object->thread == b.object->thread;
}

void System::add_instance(ObjectId id, Scope& scope) {
  const Object& object = design_.objects[id];
  const Class& type = design_.classes[object.type];
  Instance& instance = instances_.emplace_back();
  instance.id = id;
  instance.name = object.name.text;
  instance.object = &object;
  instance.signals = &signals_.try_emplace(object.type, design_, type, scope).first->second;
  instance.priority = object.priority ? scope.constant_value(*object.priority) : 0;
  instance.routes["self"] = {.target = id};
  if (type.machine) {
    instance.chart = &charts_.try_emplace(object.type, *type.machine).first->second;
    if (model::is_false(progress_) && std::ranges::any_of(type.machine->vertices, &Vertex::progress)) {
      progress_ = builder_.flag("progress");
    }
  }
}

void System::survey(Instance& instance, const Action& action) {
  if (action.target) {
    const Ast& target = *action.target;
    const bool is_member = target.kind == Ast::Kind::Member;
    (is_member ? (*this)[instance.route(target.operands[0]).target] : instance).assigned.insert(target.text);
  }
  if (action.kind != ActionKind::Send && action.kind != ActionKind::Call) {
    return;
  }
  Instance& receiver = (*this)[instance.route(*action.receiver).target];
  if (receiver.chart == nullptr) {
    throw InputError{
        action.signal.where,
        fmt::format("'{}' has no state machine, so it cannot take '{}'", receiver.name, action.signal.text),
        fmt::format("draw one in a block @startuml {}", design_.classes[receiver.object->type].name.text)};
  }
  const SignalId signal = receiver.signals->receive(action, receiver.name);
  Route& route = instance.routes.at(action.receiver->text);
  route.signals.insert(signal);
  receiver.receives = true;
  if (action.kind == ActionKind::Send) {
    return;
  }
  if (route.has_latency() || route.is_lossy()) {
    throw InputError{action.where,
                     fmt::format("a call cannot go over the link '{}', which {}", route.link->role.text,
                                 route.has_latency() ? "has a latency" : "is lossy"),
                     "send a signal, and wait for another as the answer"};
  }
  instance.callees.insert(receiver.id);
  instance.takes_results = instance.takes_results || action.target.has_value();
  if (const IncomingCall call{instance.id, signal}; std::ranges::find(receiver.calls, call) == receiver.calls.end()) {
    receiver.calls.push_back(call);
  }
}

void System::declare_attributes(Instance& instance, Scope& scope) {
  const std::vector<Attribute>& attributes = design_.classes[instance.object->type].attributes;
  const std::vector<Slot>& slots = instance.object->slots;
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    const Attribute& attribute = attributes[i];
    const std::string name = instance.name + "." + attribute.name.text;
    const auto slot = std::ranges::find(slots, i, &Slot::attribute);
    const std::optional<Ast> initial = slot != slots.end() ? std::optional{slot->value} : attribute.initial;
    model::Term& meaning = (*instance.attributes)[attribute.name.text];
    if (attribute.type.kind == TypeKind::Clock) {
      if (initial && scope.constant_duration(*initial) != 0) {
        throw InputError{initial->where, "a clock starts at 0", "assign it in the initial transition"};
      }
      meaning = model::Term::of_clock(
          model::clock(builder_.network().clocks.add({.name = name, .where = attribute.name.where})));
      continue;
    }
    Values values = scope.values(design_, attribute.type, attribute.name);
    const auto [lowest, highest] = values.range;
    const std::int64_t value = initial ? scope.constant_value(*initial) : lowest;
    if (value < lowest || value > highest) {
      throw InputError{initial->where,
                       fmt::format("'{}' starts at {}, outside its range {}..{}", name, value, lowest, highest)};
    }
    if (!attribute.uncertain && !instance.assigned.contains(attribute.name.text)) {
      meaning = model::Term::of_value(constant(value));
      continue;
    }
    meaning = model::Term::of_variable(model::variable(builder_.network().variables.add(
        {.name = name,
         .min = lowest,
         .max = highest,
         .initial = value,
         .literals = std::move(values.literals),
         .where = attribute.name.where,
         .doubt = attribute.uncertain ? fmt::format("code that could not be read may change {}", name) : ""})));
  }
}

void System::declare_scope(Instance& instance) {
  auto names = std::make_shared<Dictionary>(Dictionary{.plain = *instance.attributes, .outer = globals_});
  for (const auto& [role, route] : instance.routes) {
    names->groups.emplace(role, (*this)[route.target].attributes);
  }
  instance.scope = std::make_unique<Scope>(builder_, std::move(names));
}

void System::declare_machine(Instance& instance, Scope& scope) {
  const std::string& name = instance.name;
  const Signals& signals = *instance.signals;
  instance.configuration.emplace(builder_, *instance.chart, name);
  if (instance.chart->can_suspend()) {
    instance.busy = builder_.flag(name + ".is_busy");
  }
  instance.may_be_kept = std::ranges::any_of(instances_, [&](const Instance& other) {
    return share_thread(instance, other) && other.chart != nullptr && other.chart->can_suspend();
  });
  for (const SignalId signal : signals.all().ids()) {
    if (signals[signal].is_input() &&
        (signals[signal].is_deferred || instance.may_be_kept || instance.chart->can_suspend())) {
      instance.waiting_inputs[signal] = builder_.flag(fmt::format("{}.input{}_waits", name, base::index(signal)));
    }
  }
  instance.capacity = capacity_of(design_.classes[instance.object->type], scope);
  const std::int64_t calls = std::ssize(instance.calls);
  const std::int64_t slots = (instance.receives ? instance.capacity : 0) + std::ssize(instance.waiting_inputs);
  if (slots > 0) {
    instance.queue = Fifo{builder_, {name + ".queue", static_cast<std::uint32_t>(slots), calls}, signals};
  }
  for (const model::Domain range : signals.argument_ranges()) {
    instance.arguments.push_back(
        builder_.variable(fmt::format("{}.argument{}", name, instance.arguments.size()), range.lower, range.upper));
  }
  if (calls > 0) {
    instance.call = builder_.variable(name + ".serving", 0, calls);
  }
  if (instance.takes_results) {
    instance.result = builder_.open_variable(name + ".call_result");
    instance.has_result = builder_.flag(name + ".has_call_result");
  }
}

void System::declare_links(Instance& instance) {
  for (auto& [role, route] : instance.routes) {
    if (!route.has_latency()) {
      continue;
    }
    const Interval& latency = *route.link->latency;
    route.latency = instance.scope->span(latency);
    if (!model::is_constant(route.latency.lower) || !model::is_constant(route.latency.upper.value_or(Expr{}))) {
      throw InputError{latency.lower.where, "a latency must be constant"};
    }
    if (!route.signals.empty()) {
      const Instance& target = (*this)[route.target];
      route.in_flight = Fifo{builder_,
                             {.name = fmt::format("{}.{}_link", instance.name, role),
                              .slots = static_cast<std::uint32_t>(target.capacity),
                              .is_timed = route.latency.needs_clock()},
                             *target.signals};
    }
  }
}

// They form an array, along which `lends` follows a chain of calls. A chain longer than that is a cycle.
void System::declare_callees() {
  if (std::ranges::all_of(instances_, [](const Instance& instance) { return instance.callees.empty(); })) {
    return;
  }
  for (Instance& instance : instances_) {
    const Expr callee =
        builder_.variable(instance.name + ".waits_for", 0, instance.callees.empty() ? 0 : released_code());
    instance.callee = instance.callees.empty() ? constant(0) : callee;
    first_callee_ = first_callee_.value_or(callee->as<model::VariableId>());
  }
}

// Whether `holder` waits for a call to `borrower`, or to an object that does so in turn.
Expr System::lends(const Instance& holder, const Instance& borrower) {
  const std::int64_t wanted = callee_code(borrower.id);
  if (borrower.calls.empty()) {
    return constant(0);
  }
  if (std::ranges::all_of(holder.callees, [&](ObjectId callee) { return (*this)[callee].callees.empty(); })) {
    return equals(holder.callee, wanted);
  }
  if (!lends_) {
    const std::int64_t count = std::ssize(instances_);
    const Expr link = builder_.scratch("link", {0, released_code()});
    const Expr goal = builder_.scratch("goal", {0, count});
    const Expr rounds = builder_.scratch("rounds", {0, count});
    const Expr is_goal = model::binary(Op::Equal, link, goal);
    const Expr next = model::variable(*first_callee_, static_cast<std::uint32_t>(count), plus(link, -1));
    const Expr goes_on = all_of({negation(is_goal), link, less(link, constant(released_code())), rounds});
    const Expr walk =
        model::while_loop(goes_on, sequence({model::assign(link, next), model::assign(rounds, plus(rounds, -1))}));
    lends_ =
        builder_.function("lends", {link, goal}, sequence({set(rounds, count), walk, model::return_value(is_goal)}));
  }
  return model::call(*lends_, {holder.callee, constant(wanted)});
}

model::ClockId System::time_since_start(const Expr& needed) {
  if (!time_since_start_) {
    time_since_start_ = builder_.clock("time_since_start", constant(0), {});
  }
  Expr& active = builder_.network().clocks[*time_since_start_].active;
  active = any_of({active, needed});
  return *time_since_start_;
}

} // namespace uml_time::translation
