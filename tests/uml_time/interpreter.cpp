#include "uml_time/interpreter.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace interpreter {
namespace {

using namespace uml_time;
using syntax::Ast;
using Path = std::vector<const Transition*>; // An arrow, and the junction branches that were picked for it.

constexpr int longest_time = 9; // No `at`, and no test of a clock, looks further.

struct Impossible {};

// Takes one way through every choice. Running it again and again with the next list of choices takes them all.
class Run {
public:
  Run(const Design& design, World start, std::vector<std::pair<int, int>>& choices)
      : world{std::move(start)}, design_{design}, choices_{choices} {}

  World world;

  MoveKind begin() {
    world.links.resize(design_.links.size());
    for (const Object& object : design_.objects) {
      Instance& instance = world.objects.emplace_back();
      for (const Attribute& attribute : design_.classes[object.type].attributes) {
        instance.values.push_back(attribute.initial ? value(*attribute.initial) : range(attribute.type).first);
      }
      for (const Slot& slot : object.slots) {
        instance.values[slot.attribute] = value(slot.value);
      }
    }
    for (self_ = 0; self_ < count(); ++self_) {
      if (type().machine) {
        push({.kind = Task::Kind::Enter, .region = machine().top.front()});
        work();
      }
    }
    return MoveKind::Happening;
  }

  MoveKind move() {
    const int links = static_cast<int>(world.links.size());
    const int mover = choose(1 + links + count());
    if (mover == 0) {
      return delay();
    }
    if (mover <= links) {
      return arrive(static_cast<std::size_t>(mover - 1));
    }
    self_ = mover - links - 1;
    require(type().machine.has_value());
    constexpr std::array ways{&Run::resume, &Run::end_activity, &Run::end_period, &Run::dispatch, &Run::take_input};
    return (this->*pick(ways))();
  }

private:
  int choose(int options) {
    require(options > 0);
    if (made_ == choices_.size()) {
      choices_.emplace_back(0, options);
    }
    return choices_[made_++].first;
  }

  template <class Items>
  Items::value_type pick(const Items& items) {
    return *std::next(items.begin(), choose(static_cast<int>(items.size())));
  }

  static void require(bool condition) {
    if (!condition) {
      throw Impossible{};
    }
  }

  int count() const { return static_cast<int>(design_.objects.size()); }
  Instance& instance(int object) { return world.objects[static_cast<std::size_t>(object)]; }
  Instance& me() { return instance(self_); }
  const Object& declared(int object) const { return design_.objects[static_cast<ObjectId>(object)]; }
  const Class& type() const { return design_.classes[declared(self_).type]; }
  const Machine& machine() const { return *type().machine; }
  const Vertex& vertex(VertexId id) const { return machine().vertices[id]; }
  std::optional<VertexId> owner(VertexId id) const { return machine().regions[vertex(id).region].owner; }

  template <class Work>
  auto as(int object, Work work) {
    const int before = std::exchange(self_, object);
    const auto result = work();
    self_ = before;
    return result;
  }

  // Data

  std::pair<int, int> range(const Type& of) {
    switch (of.kind) {
    case TypeKind::Integer:
      return {value(*of.lowest), value(*of.highest)};
    case TypeKind::Enumeration:
      return {0, static_cast<int>(design_.enumerations[of.enumeration].literals.size()) - 1};
    default:
      return {0, 1};
    }
  }

  int checked(int number, const Type& of) {
    if (number < range(of).first || number > range(of).second) {
      throw Fault::RangeError;
    }
    return number;
  }

  const Link* link(const Ast& role) const {
    const auto found = std::ranges::find_if(design_.links, [&](const Link& l) {
      return l.source == static_cast<ObjectId>(self_) && l.role.text == role.text;
    });
    return found == design_.links.end() ? nullptr : &*found;
  }

  int object_of(const Ast& role) const { return role.text == "self" ? self_ : static_cast<int>(link(role)->target); }

  std::pair<int*, const Type*> place(const Ast& ast) {
    const int object = ast.kind == Ast::Kind::Member ? object_of(ast.operands[0]) : self_;
    const std::vector<Attribute>& attributes = design_.classes[declared(object).type].attributes;
    for (std::size_t i = 0; i < attributes.size(); ++i) {
      if (attributes[i].name.text == ast.text) {
        return {&instance(object).values[i], &attributes[i].type};
      }
    }
    throw std::logic_error{"no attribute " + ast.text};
  }

  void assign(const Ast& target, int number) {
    const auto [slot, of] = place(target);
    *slot = checked(number, *of);
  }

  int named_value(const Ast& ast) {
    for (const Enumeration& enumeration : design_.enumerations) {
      if (const auto found = std::ranges::find(enumeration.literals, ast.text, &Name::text);
          found != enumeration.literals.end()) {
        return static_cast<int>(found - enumeration.literals.begin());
      }
    }
    return ast.kind == Ast::Kind::Name && me().parameters.contains(ast.text) ? me().parameters[ast.text]
                                                                             : *place(ast).first;
  }

  static int apply(const std::string& symbol, int a, int b) {
    if (symbol == "/" || symbol == "%") {
      return b == 0 ? throw Fault::RangeError : symbol == "/" ? a / b : a % b;
    }
    const bool holds = a < b   ? symbol[0] == '<' || symbol == "!="
                       : a > b ? symbol[0] == '>' || symbol == "!="
                               : symbol[1] == '=' && symbol != "!=";
    return symbol == "*" ? a * b : static_cast<int>(holds);
  }

  int value(const Ast& ast) {
    const auto is_true = [&](const Ast& operand) { return value(operand) != 0; };
    switch (ast.kind) {
    case Ast::Kind::Integer:
      return static_cast<int>(ast.number.numerator());
    case Ast::Kind::Not:
      return static_cast<int>(!is_true(ast.operands[0]));
    case Ast::Kind::Negate:
      return -value(ast.operands[0]);
    case Ast::Kind::Sum:
      return std::transform_reduce(ast.operands.begin(), ast.operands.end(), 0, std::plus{},
                                   [&](const Ast& a) { return value(a); });
    case Ast::Kind::Binary:
      return apply(ast.text, value(ast.operands[0]), value(ast.operands[1]));
    case Ast::Kind::And:
      return static_cast<int>(std::ranges::all_of(ast.operands, is_true));
    case Ast::Kind::Or:
      return static_cast<int>(std::ranges::any_of(ast.operands, is_true));
    case Ast::Kind::Conditional:
      return value(ast.operands[is_true(ast.operands[0]) ? 1 : 2]);
    default:
      return named_value(ast);
    }
  }

  bool reached_lower(int age, const Interval& time) { return age >= value(time.lower); }
  bool reached_upper(int age, const Interval& time) { return time.upper && age >= value(*time.upper); }
  void grow(int& age, const Interval& time) { age = std::min(age + 1, value(time.upper.value_or(time.lower))); }

  // Structure

  bool within(RegionId region, VertexId id) const {
    return vertex(id).region == region || (owner(id) && within(region, *owner(id)));
  }

  bool within(VertexId state, VertexId id) const {
    return owner(id) && (*owner(id) == state || within(state, *owner(id)));
  }

  bool is_active(VertexId id) {
    return me().active.contains(vertex(id).region) && me().active[vertex(id).region] == id;
  }

  Path arrows_from(VertexId id) const {
    Path found;
    for (const Transition& arrow : machine().transitions) {
      if (arrow.source == id) {
        found.push_back(&arrow);
      }
    }
    return found;
  }

  // The region in which an arrow leaves one vertex and enters another.
  RegionId scope(const Transition& arrow) const {
    if (vertex(arrow.source).kind == VertexKind::EntryPoint) {
      return region_towards(*vertex(arrow.source).border, arrow.target);
    }
    if (vertex(arrow.target).kind == VertexKind::ExitPoint) {
      return region_towards(*vertex(arrow.target).border, arrow.source);
    }
    if (arrow.kind == TransitionKind::Local) {
      return within(arrow.source, arrow.target) ? region_towards(arrow.source, arrow.target)
                                                : region_towards(arrow.target, arrow.source);
    }
    VertexId around = arrow.source;
    while (!within(vertex(around).region, arrow.target)) {
      around = *owner(around);
    }
    return vertex(around).region;
  }

  RegionId region_towards(VertexId state, VertexId inner) const {
    return *std::ranges::find_if(vertex(state).regions, [&](RegionId region) { return within(region, inner); });
  }

  std::set<VertexId> may_leave(const Transition& arrow) {
    if (arrow.kind == TransitionKind::Internal) {
      return {arrow.source};
    }
    std::set<VertexId> left;
    for (const auto& [region, state] : me().active) {
      if (within(scope(arrow), state)) {
        left.insert(state);
      }
    }
    if (vertex(arrow.target).kind != VertexKind::State) {
      for (const Transition* next : arrows_from(arrow.target)) {
        left.merge(may_leave(*next));
      }
    }
    return left;
  }

  bool is_complete(VertexId state) {
    return me().settled.contains(state) &&
           std::ranges::all_of(vertex(state).regions, [&](RegionId region) { return is_final(region); });
  }

  bool is_final(RegionId region) {
    return me().active.contains(region) && vertex(me().active[region]).kind == VertexKind::Final;
  }

  void note_completion(VertexId state) {
    if (is_complete(state) &&
        std::ranges::any_of(arrows_from(state), [](const Transition* t) { return t->triggers.empty(); })) {
      me().completions.insert(state);
    }
  }

  // Steps

  void push(const Task& task) { me().agenda.push_back(task); }

  void push(const Actions& actions) {
    for (auto action = actions.rbegin(); action != actions.rend(); ++action) {
      push({.action = &*action});
    }
  }

  void push_in_any_order(std::vector<Task> tasks) {
    while (!tasks.empty()) {
      const auto chosen = tasks.begin() + choose(static_cast<int>(tasks.size()));
      push(*chosen);
      tasks.erase(chosen);
    }
  }

  void work() {
    while (!me().agenda.empty()) {
      const Task task = me().agenda.back();
      if (task.kind == Task::Kind::Busy || task.kind == Task::Kind::Await) {
        return;
      }
      me().agenda.pop_back();
      perform(task);
    }
    me().parameters.clear();
    if (me().caller >= 0) {
      instance(std::exchange(me().caller, -1)).callee = -1;
    }
  }

  void perform(const Task& task) {
    if (task.kind == Task::Kind::Act) {
      act(*task.action);
    } else if (task.kind == Task::Kind::Follow) {
      follow(*task.arrow);
    } else if (task.kind == Task::Kind::Leave) {
      leave(task.region);
    } else if (task.kind == Task::Kind::Deactivate) {
      deactivate(task.vertex);
    } else if (task.kind == Task::Kind::Enter) {
      enter(task.region, task.arrow);
    } else if (task.kind == Task::Kind::Recall) {
      recall(task.region, nullptr, true);
    } else if (vertex(task.vertex).activity) {
      me().activities[task.vertex] = 0;
    } else {
      me().settled.insert(task.vertex);
      note_completion(task.vertex);
    }
  }

  void follow(const Transition& arrow) {
    const bool moves = arrow.kind != TransitionKind::Internal;
    if (moves) {
      push({.kind = Task::Kind::Enter, .arrow = &arrow, .region = scope(arrow)});
    }
    push(arrow.effect);
    if (moves) {
      push({.kind = Task::Kind::Leave, .region = scope(arrow)});
    }
  }

  void leave(RegionId region) {
    if (!me().active.contains(region)) {
      return;
    }
    const VertexId state = me().active[region];
    push({.kind = Task::Kind::Deactivate, .vertex = state});
    push(vertex(state).exit);
    std::vector<Task> inner;
    for (const RegionId part : vertex(state).regions) {
      inner.push_back({.kind = Task::Kind::Leave, .region = part});
    }
    push_in_any_order(inner);
  }

  void deactivate(VertexId state) {
    me().active.erase(vertex(state).region);
    me().settled.erase(state);
    me().completions.erase(state);
    me().activities.erase(state);
    std::erase_if(me().timers, [&](const auto& timer) { return timer.first.first == state; });
  }

  // Time triggers with the same source, kind and bounds are one event, which the first of them stands for.
  const Trigger* event_of(VertexId state, const Trigger& trigger) {
    const auto bounds = [&](const Trigger& t) {
      return std::tuple{t.kind, value(t.time->lower), t.time->upper ? value(*t.time->upper) : -1};
    };
    for (const Transition* arrow : arrows_from(state)) {
      for (const Trigger& other : arrow->triggers) {
        if (trigger.time && other.time && bounds(other) == bounds(trigger)) {
          return &other;
        }
      }
    }
    return nullptr;
  }

  void activate(VertexId state, const std::function<Task(RegionId)>& entry_of) {
    const RegionId region = vertex(state).region;
    me().active[region] = state;
    me().history[region] = state;
    if (vertex(state).kind == VertexKind::Final) {
      me().history.erase(region);
      if (owner(state)) {
        note_completion(*owner(state));
      }
      return;
    }
    for (const Transition* arrow : arrows_from(state)) {
      for (const Trigger& trigger : arrow->triggers) {
        if (trigger.time) {
          me().timers[{state, event_of(state, trigger)}] = {};
        }
      }
    }
    std::vector<Task> inner;
    std::ranges::transform(vertex(state).regions, std::back_inserter(inner), entry_of);
    push_in_any_order(inner);
    push({.kind = Task::Kind::Settle, .vertex = state});
    push(vertex(state).entry);
  }

  static Task by_default(RegionId region) { return {.kind = Task::Kind::Enter, .region = region}; }

  // Enters `region` on the way to the target of `arrow`, or by default if that lies elsewhere.
  void enter(RegionId region, const Transition* arrow) {
    if (arrow != nullptr && vertex(arrow->source).kind == VertexKind::Fork) {
      const Path branches = arrows_from(arrow->source);
      const auto branch =
          std::ranges::find_if(branches, [&](const Transition* t) { return within(region, t->target); });
      arrow = branch == branches.end() ? nullptr : *branch;
    }
    if (arrow != nullptr && vertex(arrow->target).kind == VertexKind::ExitPoint) {
      follow(*pick(open_branches(arrow->target)));
    } else if (arrow == nullptr || !within(region, arrow->target)) {
      follow(*arrows_from(*machine().regions[region].initial).front());
    } else if (vertex(arrow->target).region == region) {
      reach(arrow->target);
    } else {
      VertexId outer = arrow->target;
      while (vertex(outer).region != region) {
        outer = *owner(outer);
      }
      activate(outer, [&](RegionId inner) { return Task{.kind = Task::Kind::Enter, .arrow = arrow, .region = inner}; });
    }
  }

  void reach(VertexId id) {
    const Path onwards = arrows_from(id);
    switch (vertex(id).kind) {
    case VertexKind::State:
    case VertexKind::Final:
      return activate(id, by_default);
    case VertexKind::Junction: // Its branch is on the agenda already.
      return;
    case VertexKind::ShallowHistory:
    case VertexKind::DeepHistory:
      return recall(vertex(id).region, onwards.empty() ? nullptr : onwards.front(),
                    vertex(id).kind == VertexKind::DeepHistory);
    case VertexKind::EntryPoint:
      return activate(*vertex(id).border, [&](RegionId inner) {
        return within(inner, onwards.front()->target) ? Task{.kind = Task::Kind::Follow, .arrow = onwards.front()}
                                                      : by_default(inner);
      });
    case VertexKind::Choice:
      return open_branches(id).empty() ? throw Fault::RangeError : follow(*pick(open_branches(id)));
    default:
      return follow(*onwards.front());
    }
  }

  void recall(RegionId region, const Transition* otherwise, bool deep) {
    if (me().history.contains(region)) {
      activate(me().history[region], [&](RegionId inner) {
        return deep ? Task{.kind = Task::Kind::Recall, .region = inner} : by_default(inner);
      });
    } else if (otherwise != nullptr) {
      follow(*otherwise);
    } else {
      enter(region, nullptr);
    }
  }

  bool holds(const Guard& guard) { return !guard.condition || value(*guard.condition) != 0; }

  Path open_branches(VertexId id) {
    Path open;
    Path otherwise;
    for (const Transition* arrow : arrows_from(id)) {
      if (holds(arrow->guard)) {
        (arrow->guard.kind == GuardKind::Else ? otherwise : open).push_back(arrow);
      }
    }
    return open.empty() ? otherwise : open;
  }

  void act(const Action& action) {
    switch (action.kind) {
    case ActionKind::Assign:
      return assign(*action.target, value(*action.value));
    case ActionKind::Any:
      return assign(*action.target,
                    value(action.range->lower) + choose(value(*action.range->upper) - value(action.range->lower) + 1));
    case ActionKind::If:
      return push(value(*action.value) != 0 ? action.then : action.otherwise);
    case ActionKind::Takes:
      return push({.kind = Task::Kind::Busy, .action = &action});
    case ActionKind::Return:
      if (const int result = value(*action.value); me().caller >= 0) {
        instance(me().caller).result = {result};
      }
      return;
    default:
      return send(action);
    }
  }

  // Messages

  std::vector<Parameter> parameters_of(int object, const std::string& signal) const {
    for (const Signal& known : design_.classes[declared(object).type].signals) {
      if (known.name.text == signal) {
        return known.parameters;
      }
    }
    return {};
  }

  int capacity(int object) {
    const std::optional<Ast>& stated = design_.classes[declared(object).type].queue_capacity;
    return stated ? value(*stated) : 4;
  }

  void send(const Action& action) {
    const int receiver = object_of(*action.receiver);
    Message message{action.signal.text};
    for (const Parameter& parameter : parameters_of(receiver, message.signal)) {
      message.arguments.push_back(checked(value(action.arguments[message.arguments.size()]), parameter.type));
    }
    if (action.kind == ActionKind::Call) {
      message.caller = self_;
      me().callee = receiver;
      push({.kind = Task::Kind::Await, .action = &action});
    }
    const Link* over = link(*action.receiver);
    if (over != nullptr && over->lossy && choose(2) == 0) {
      return;
    }
    if (over == nullptr || !over->latency) {
      return enqueue(receiver, message);
    }
    std::vector<Message>& flight = world.links[static_cast<std::size_t>(over - design_.links.data())];
    flight.push_back(message);
    if (std::ssize(flight) > capacity(receiver)) {
      throw Fault::Overflow;
    }
  }

  void enqueue(int receiver, const Message& message) {
    if (as(receiver, [&] { return is_final(machine().top.front()); })) {
      if (message.caller >= 0) {
        instance(message.caller).callee = -1;
      }
      return;
    }
    instance(receiver).queue.push_back(message);
    if (std::ranges::count(instance(receiver).queue, false, &Message::input) > capacity(receiver)) {
      throw Fault::Overflow;
    }
  }

  MoveKind arrive(std::size_t index) {
    std::vector<Message>& flight = world.links[index];
    require(!flight.empty() && reached_lower(flight.front().age, *design_.links[index].latency));
    Message message = flight.front();
    message.age = 0;
    flight.erase(flight.begin());
    enqueue(static_cast<int>(design_.links[index].target), message);
    return MoveKind::Happening;
  }

  // Events

  std::vector<Path> enabled(const std::function<bool(const Transition&)>& is_triggered) {
    std::vector<Path> paths;
    for (const Transition& arrow : machine().transitions) {
      if (!is_active(arrow.source) || !is_triggered(arrow) || !holds(arrow.guard)) {
        continue;
      }
      const auto lets_join = [&](const Transition& t) { return t.target != arrow.target || is_complete(t.source); };
      if (vertex(arrow.target).kind == VertexKind::Junction) {
        for (const Transition* branch : open_branches(arrow.target)) {
          paths.push_back({&arrow, branch});
        }
      } else if (vertex(arrow.target).kind != VertexKind::Join ||
                 std::ranges::all_of(machine().transitions, lets_join)) {
        paths.push_back({&arrow});
      }
    }
    return paths;
  }

  std::vector<VertexId> deferring(const Message& message) {
    std::vector<VertexId> states;
    for (const auto& [region, state] : me().active) {
      if (std::ranges::count(vertex(state).deferred, message.signal, &Name::text) > 0) {
        states.push_back(state);
      }
    }
    return states;
  }

  void bind(const Message& message) {
    const std::vector<Parameter> parameters = parameters_of(self_, message.signal);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      me().parameters[parameters[i].name.text] = message.arguments[i];
    }
  }

  // Only while the object is free.
  std::vector<Path> enabled_by(const Message& message) {
    const std::vector<VertexId> hiding = deferring(message);
    bind(message);
    std::vector<Path> paths = enabled([&](const Transition& arrow) {
      return std::ranges::any_of(arrow.triggers, [&](const Trigger& t) { return t.name.text == message.signal; }) &&
             std::ranges::none_of(hiding, [&](VertexId state) { return within(arrow.source, state); });
    });
    me().parameters.clear();
    return paths;
  }

  bool is_deferred(const Message& message) { return !deferring(message).empty() && enabled_by(message).empty(); }

  std::vector<Message>::iterator next_message() {
    return std::ranges::find_if(me().queue, [&](const Message& message) { return !is_deferred(message); });
  }

  std::vector<Path> true_whens() {
    return enabled([&](const Transition& arrow) {
      return std::ranges::any_of(arrow.triggers,
                                 [&](const Trigger& t) { return t.condition && value(*t.condition) != 0; });
    });
  }

  void fire(std::vector<Path> paths) {
    const std::vector<Path> all = paths;
    std::erase_if(paths, [&](const Path& outer) {
      return std::ranges::any_of(all, [&](const Path& inner) { return within(outer[0]->source, inner[0]->source); });
    });
    while (!paths.empty()) {
      const Path chosen = pick(paths);
      for (auto arrow = chosen.rbegin(); arrow != chosen.rend(); ++arrow) {
        push({.kind = Task::Kind::Follow, .arrow = *arrow});
      }
      const std::set<VertexId> left = may_leave(*chosen[0]);
      std::erase_if(paths, [&](const Path& other) {
        return other[0] == chosen[0] ||
               std::ranges::any_of(may_leave(*other[0]), [&](VertexId v) { return left.contains(v); });
      });
    }
    work();
  }

  void receive(const Message& message) {
    const std::vector<Path> paths = enabled_by(message);
    bind(message);
    me().caller = message.caller;
    fire(paths);
  }

  bool shares_thread(int other) const {
    return other != self_ && declared(self_).thread && declared(other).thread == declared(self_).thread;
  }

  bool is_free() {
    for (int other = 0; other < count(); ++other) {
      int borrower = other;
      for (int hops = 0; hops < count() && borrower >= 0 && borrower != self_; ++hops) {
        borrower = instance(borrower).callee;
      }
      if (shares_thread(other) && !instance(other).agenda.empty() && borrower != self_) {
        return false;
      }
    }
    return type().machine && me().agenda.empty();
  }

  bool has_event() { return !me().completions.empty() || next_message() != me().queue.end() || !true_whens().empty(); }

  bool must_step() {
    return is_free() && (has_event() || std::ranges::any_of(me().timers, [&](const auto& entry) {
                           const Trigger& trigger = *entry.first.second;
                           const Timer& timer = entry.second;
                           return timer.occurred || (trigger.kind != TriggerKind::At && !timer.spent &&
                                                     reached_upper(timer.age, *trigger.time));
                         }));
  }

  bool may_step() {
    const auto priority = [&](int object) { return declared(object).priority ? value(*declared(object).priority) : 0; };
    for (int other = 0; other < count(); ++other) {
      if (shares_thread(other) && priority(other) > priority(self_) && as(other, [&] { return must_step(); })) {
        return false;
      }
    }
    return is_free();
  }

  MoveKind dispatch() {
    require(may_step());
    if (!me().completions.empty()) {
      const VertexId state = pick(me().completions);
      me().completions.erase(state);
      fire(enabled([&](const Transition& arrow) { return arrow.source == state && arrow.triggers.empty(); }));
    } else if (const int kind = choose(3); kind == 0) {
      const auto next = next_message();
      require(next != me().queue.end());
      const Message message = *next;
      const bool is_void = message.input && enabled_by(message).empty();
      me().queue.erase(next);
      receive(message);
      return is_void ? MoveKind::Silent : MoveKind::Happening;
    } else if (kind == 1) {
      fire({pick(true_whens())});
    } else {
      dispatch_timer();
    }
    return MoveKind::Happening;
  }

  void dispatch_timer() {
    const auto key = pick(me().timers).first;
    Timer& timer = me().timers[key];
    if (key.second->kind == TriggerKind::After) {
      require(!timer.spent && reached_lower(timer.age, *key.second->time));
      timer = {.spent = true};
    } else {
      require(std::exchange(timer.occurred, false));
    }
    fire(enabled([&](const Transition& arrow) {
      return arrow.source == key.first && std::ranges::any_of(arrow.triggers, [&](const Trigger& t) {
               return event_of(key.first, t) == key.second;
             });
    }));
  }

  bool is_sent(const Actions& actions, const std::string& signal, ClassId receiver) const {
    return std::ranges::any_of(actions, [&](const Action& action) {
      return (action.signal.text == signal && declared(object_of(*action.receiver)).type == receiver) ||
             is_sent(action.then, signal, receiver) || is_sent(action.otherwise, signal, receiver);
    });
  }

  bool sends(const std::string& signal, ClassId receiver) const {
    return type().machine &&
           (std::ranges::any_of(machine().transitions,
                                [&](const Transition& t) { return is_sent(t.effect, signal, receiver); }) ||
            std::ranges::any_of(machine().vertices, [&](const Vertex& v) {
              return is_sent(v.entry, signal, receiver) || is_sent(v.exit, signal, receiver);
            }));
  }

  MoveKind take_input() {
    std::set<std::string> signals;
    for (const Transition& arrow : machine().transitions) {
      for (const Trigger& trigger : arrow.triggers) {
        if (trigger.kind == TriggerKind::Signal) {
          signals.insert(trigger.name.text);
        }
      }
    }
    Message message{.signal = pick(signals), .input = true};
    const ClassId receiver = declared(self_).type;
    for (int object = 0; object < count(); ++object) {
      require(!as(object, [&] { return sends(message.signal, receiver) || (is_free() && has_event()); }));
    }
    for (const Parameter& parameter : parameters_of(self_, message.signal)) {
      const auto [lowest, highest] = range(parameter.type);
      message.arguments.push_back(lowest + choose(highest - lowest + 1));
    }
    if (may_step() && !is_deferred(message)) {
      require(!enabled_by(message).empty());
      receive(message);
      return MoveKind::Happening;
    }
    require(std::ranges::count(me().queue, message.signal, &Message::signal) == 0);
    enqueue(self_, message);
    return MoveKind::Silent;
  }

  // Time

  MoveKind resume() {
    require(!me().agenda.empty());
    const Task task = me().agenda.back();
    require(task.kind == Task::Kind::Busy ? reached_lower(me().busy_for, *task.action->range) : me().callee < 0);
    me().agenda.pop_back();
    me().busy_for = 0;
    if (const std::vector<int> result = std::exchange(me().result, {}); task.action->target && !result.empty()) {
      assign(*task.action->target, result.front());
    }
    work();
    return MoveKind::Happening;
  }

  MoveKind end_activity() {
    const auto [state, age] = pick(me().activities);
    require(reached_lower(age, *vertex(state).activity));
    me().activities.erase(state);
    me().settled.insert(state);
    note_completion(state);
    return MoveKind::Silent;
  }

  // The instants of `at` that have not yet occurred now, with their sources.
  std::vector<std::pair<VertexId, const Trigger*>> instants_due() {
    std::vector<std::pair<VertexId, const Trigger*>> due;
    for (const Transition& arrow : machine().transitions) {
      for (const Trigger& trigger : arrow.triggers) {
        if (trigger.kind == TriggerKind::At && value(trigger.time->lower) == world.now &&
            event_of(arrow.source, trigger) == &trigger && !me().instants_past.contains(&trigger)) {
          due.emplace_back(arrow.source, &trigger);
        }
      }
    }
    return due;
  }

  MoveKind end_period() {
    if (choose(2) == 0) {
      const auto key = pick(instants_due());
      me().instants_past.insert(key.second);
      if (me().timers.contains(key)) {
        me().timers[key].occurred = true;
      }
    } else {
      const auto [key, timer] = pick(me().timers);
      require(key.second->kind == TriggerKind::Every && reached_lower(timer.age, *key.second->time));
      me().timers[key] = {.occurred = true};
    }
    return MoveKind::Silent;
  }

  // Returns whether an `at` is still to come.
  bool age_object() {
    require(!must_step() && instants_due().empty());
    me().instants_past.clear();
    if (!me().agenda.empty()) {
      const Task& task = me().agenda.back();
      require(task.kind == Task::Kind::Busy ? !reached_upper(me().busy_for, *task.action->range) : me().callee >= 0);
      if (task.kind == Task::Kind::Busy) {
        grow(me().busy_for, *task.action->range);
      }
    }
    for (auto& [state, age] : me().activities) {
      require(!reached_upper(age, *vertex(state).activity));
      grow(age, *vertex(state).activity);
    }
    for (auto& [key, timer] : me().timers) {
      require(key.second->kind != TriggerKind::Every || !reached_upper(timer.age, *key.second->time));
      if (!timer.spent && key.second->kind != TriggerKind::At) {
        grow(timer.age, *key.second->time);
      }
    }
    for (std::size_t i = 0; i < type().attributes.size(); ++i) {
      if (type().attributes[i].type.kind == TypeKind::Clock) {
        me().values[i] = std::min(me().values[i] + 1, longest_time);
      }
    }
    return std::ranges::any_of(machine().transitions, [&](const Transition& arrow) {
      return std::ranges::any_of(arrow.triggers, [&](const Trigger& t) {
        return t.kind == TriggerKind::At && value(t.time->lower) >= world.now;
      });
    });
  }

  MoveKind delay() {
    bool counts = false;
    for (self_ = 0; self_ < count(); ++self_) {
      counts = (type().machine && age_object()) || counts;
    }
    for (std::size_t i = 0; i < world.links.size(); ++i) {
      for (Message& message : world.links[i]) {
        require(!reached_upper(message.age, *design_.links[i].latency));
        grow(message.age, *design_.links[i].latency);
      }
    }
    world.now += counts ? 1 : 0;
    return MoveKind::Delay;
  }

  const Design& design_;
  std::vector<std::pair<int, int>>& choices_; // What was chosen, out of how many.
  std::size_t made_ = 0;
  int self_ = 0;
};

Moves every_way(const Design& design, const World& world, MoveKind (Run::*step)()) {
  Moves result;
  std::vector<std::pair<int, int>> choices;
  do {
    try {
      Run run{design, world, choices};
      const MoveKind kind = (run.*step)();
      result.targets.emplace_back(kind, std::move(run.world));
    } catch (const Fault& fault) {
      result.faults.insert(fault);
    } catch (const Impossible&) { // NOLINT(bugprone-empty-catch): this way is closed.
    }
    while (!choices.empty() && ++choices.back().first == choices.back().second) {
      choices.pop_back();
    }
  } while (!choices.empty());
  return result;
}

} // namespace

Moves start(const Design& design) {
  return every_way(design, {}, &Run::begin);
}

Moves moves(const Design& design, const World& world) {
  return every_way(design, world, &Run::move);
}

} // namespace interpreter
