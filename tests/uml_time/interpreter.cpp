#include "uml_time/interpreter.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <ranges>
#include <utility>

namespace interpreter {
namespace {

using namespace uml_time;
using syntax::Ast;
using Path = std::vector<const Transition*>; // An arrow, and the junction branches that were picked for it.

constexpr int longest_time = 9; // No `at`, and no test of a clock, looks further.

constexpr int first_reference = 1000; // No other value is as large.
constexpr int gone = first_reference - 1;

struct Impossible {};

// Takes one way through every choice. Running it again and again with the next list of choices takes them all.
class Run {
public:
  Run(const Design& design, World start, std::vector<std::pair<int, int>>& choices)
      : world{std::move(start)}, design_{design}, choices_{choices} {}

  World world;

  MoveKind begin() {
    for (const ObjectId id : design_.objects.ids()) {
      const Object& object = design_.objects[id];
      for (int index = 0; index < (object.count ? value(*object.count) : 1); ++index) {
        world.objects.push_back({.declared = id, .index = index, .exists = object.kind != ObjectKind::Pool});
      }
    }
    for (self_ = 0; self_ < count(); ++self_) {
      me().values = initial_values(self_);
    }
    for (self_ = 0; self_ < count(); ++self_) {
      if (type().machine && declared(self_).kind != ObjectKind::Pool) {
        take_initial_transition();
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
      return arrive(std::next(world.links.begin(), mover - 1)->first);
    }
    self_ = mover - links - 1;
    require(type().machine.has_value());
    constexpr std::array ways{&Run::resume,   &Run::end_activity, &Run::end_period,
                              &Run::dispatch, &Run::take_input,   &Run::start_afresh};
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

  int count() const { return static_cast<int>(world.objects.size()); }
  Instance& instance(int object) { return world.objects[static_cast<std::size_t>(object)]; }
  Instance& me() { return instance(self_); }
  const Object& declared(int object) const {
    return design_.objects[world.objects[static_cast<std::size_t>(object)].declared];
  }
  const Class& type() const { return design_.classes[declared(self_).type]; }
  const Machine& machine() const { return *type().machine; }
  const Vertex& vertex(VertexId id) const { return machine().vertices[id]; }
  std::optional<VertexId> owner(VertexId id) const { return machine().regions[vertex(id).region].owner; }

  template <class Work>
  auto as(int object, Work work) {
    const int before = std::exchange(self_, object);
    auto result = work();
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
    const auto [lowest, highest] = range(of);
    while (of.wraps && (number < lowest || number > highest)) {
      number += (number < lowest ? 1 : -1) * (highest - lowest + 1);
    }
    if (of.kind != TypeKind::Reference && (number < lowest || number > highest)) {
      throw Fault::RangeError;
    }
    return number;
  }

  std::vector<std::vector<int>> initial_values(int object) {
    return as(object, [&] {
      std::vector<std::vector<int>> values;
      for (const Attribute& attribute : type().attributes) {
        const auto slot = std::ranges::find(declared(object).slots, values.size(), &Slot::attribute);
        const std::optional<Ast> given = slot != declared(object).slots.end() ? slot->value : attribute.initial;
        std::vector<int>& elements = values.emplace_back();
        while (std::ssize(elements) < (attribute.type.length ? value(*attribute.type.length) : 1)) {
          elements.push_back(!given ? (attribute.type.wraps ? 0 : range(attribute.type).first)
                                    : value(is_list(*given) ? given->operands[elements.size()] : *given));
        }
      }
      return values;
    });
  }

  static const Ast& array_in(const Ast& ast) { return ast.kind == Ast::Kind::Index ? ast.operands[0] : ast; }

  // The items that `ast` picks: all, unless it has an index other than *.
  template <class Item>
  std::vector<Item> picked(const Ast& ast, std::vector<Item> items) {
    if (ast.kind != Ast::Kind::Index || ast.operands[1].kind == Ast::Kind::Star) {
      return items;
    }
    const int index = value(ast.operands[1]);
    return index < 0 || index >= std::ssize(items) ? throw Fault::RangeError
                                                   : std::vector{items[static_cast<std::size_t>(index)]};
  }

  const Link* link(const Ast& role) const {
    const auto found = std::ranges::find_if(design_.links, [&](const Link& l) {
      return &design_.objects[l.source] == &declared(self_) && l.role.text == array_in(role).text;
    });
    return found == design_.links.end() ? nullptr : &*found;
  }

  template <class Test>
  std::vector<int> objects_that(Test test) {
    std::vector<int> found;
    for (int object = 0; object < count(); ++object) {
      if (test(object)) {
        found.push_back(object);
      }
    }
    return found;
  }

  std::vector<int> role_players(const Ast& who) {
    const Link* over = link(who);
    const std::string& name = array_in(who).text;
    return objects_that([&](int object) {
      return over != nullptr  ? instance(object).declared == over->target
             : name == "self" ? object == self_
                              : declared(object).kind == ObjectKind::Mutex && declared(object).name.text == name;
    });
  }

  // None for a reference to an object that is gone.
  std::vector<int> objects_of(const Ast& who) {
    if (const std::vector<int> players = role_players(who); !players.empty()) {
      return picked(who, players);
    }
    const int reference = value(who);
    return reference == 0      ? throw Fault::RangeError
           : reference == gone ? std::vector<int>{}
                               : std::vector{reference - first_reference};
  }

  std::vector<std::pair<int*, const Type*>> places(const Ast& ast) {
    const Ast& name = array_in(ast);
    std::vector<std::pair<int*, const Type*>> found;
    for (const int object : name.kind == Ast::Kind::Member ? objects_of(name.operands[0]) : std::vector{self_}) {
      const std::vector<Attribute>& attributes = design_.classes[declared(object).type].attributes;
      std::size_t i = 0;
      while (attributes.at(i).name.text != name.text) {
        ++i;
      }
      std::vector<int*> elements;
      for (int& element : instance(object).values[i]) {
        elements.push_back(&element);
      }
      for (int* element : picked(ast, elements)) {
        found.emplace_back(element, &attributes[i].type);
      }
    }
    return found.empty() ? throw Fault::RangeError : found;
  }

  void assign(const Ast& target, int number) {
    for (const auto& [slot, of] : places(target)) {
      *slot = checked(number, *of);
    }
  }

  int quantified(const Ast& ast) {
    int sum = 0;
    const int first = value(ast.operands[0].operands[0]);
    const int last = value(ast.operands[0].operands[1]);
    for (int i = first; i <= last; ++i) {
      me().parameters[ast.text] = i;
      sum += value(ast.operands[1]) != 0 ? 1 : 0;
    }
    me().parameters.erase(ast.text);
    return static_cast<int>(ast.kind == Ast::Kind::Forall ? sum == last - first + 1 : sum > 0);
  }

  int named_value(const Ast& ast) {
    for (const Constant& constant : design_.constants) {
      if (constant.name.text == ast.text) {
        return value(constant.value);
      }
    }
    if (ast.text == "index" || ast.text == "null" || ast.text == "self") {
      return ast.text == "index" ? me().index : ast.text == "null" ? 0 : first_reference + self_;
    }
    for (const Enumeration& enumeration : design_.enumerations) {
      if (const auto found = std::ranges::find(enumeration.literals, ast.text, &Name::text);
          found != enumeration.literals.end()) {
        return static_cast<int>(found - enumeration.literals.begin());
      }
    }
    return ast.kind == Ast::Kind::Name && me().parameters.contains(ast.text) ? me().parameters[ast.text]
                                                                             : *places(ast).front().first;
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
    case Ast::Kind::Forall:
    case Ast::Kind::Exists:
      return quantified(ast);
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
    for (const Action& action : actions | std::views::reverse) {
      push({.action = &action});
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
    if (declared(self_).kind == ObjectKind::Pool && is_final(machine().top.front())) {
      destroy();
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
    case ActionKind::Assert:
      return value(*action.value) != 0 ? void() : throw Fault::RangeError;
    case ActionKind::New:
      return create(action);
    default:
      for (const int receiver : objects_of(*action.receiver)) {
        if (action.kind == ActionKind::Restart) {
          restart(receiver);
        } else if (declared(receiver).kind == ObjectKind::Mutex) {
          use_mutex(action, receiver);
        } else {
          send(action, receiver);
        }
      }
    }
  }

  // Lives

  void take_initial_transition() {
    me().starting = false;
    push({.kind = Task::Kind::Enter, .region = machine().top.front()});
    work();
  }

  MoveKind start_afresh() {
    require(can_start() && has_turn());
    take_initial_transition();
    return MoveKind::Happening;
  }

  bool can_start() { return me().starting && has_thread(); }

  void release(int caller) {
    if (caller >= 0) {
      instance(caller).callee = -1;
    }
  }

  // Leaves nothing of what the object did, held or waited for.
  void wipe(int object) {
    const Instance old = instance(object);
    release(old.caller);
    for (const Message& message : old.queue) {
      release(message.caller);
    }
    instance(object) = {.declared = old.declared,
                        .index = old.index,
                        .values = initial_values(object),
                        .gaps = old.gaps,
                        .instants_past = old.instants_past};
    for (int other = 0; other < count(); ++other) {
      Instance& callee = instance(other);
      if (declared(other).kind == ObjectKind::Mutex) {
        std::erase_if(callee.queue, [&](const Message& waiter) { return waiter.caller == object; });
        if (callee.caller == object) {
          hand_over(other);
        }
      }
      callee.caller = callee.caller == object ? -1 : callee.caller;
      for (Message& message : callee.queue) {
        message.caller = message.caller == object ? -1 : message.caller;
      }
    }
  }

  void restart(int object) {
    wipe(object);
    instance(object).starting = true;
  }

  void create(const Action& action) {
    const std::vector<int> room = objects_that(
        [&](int object) { return declared(object).name.text == action.signal.text && !instance(object).exists; });
    if (room.empty()) {
      throw Fault::Overflow;
    }
    restart(room.front());
    for (std::size_t i = 0; i < action.arguments.size(); ++i) {
      instance(room.front()).values[i] = {
          checked(value(action.arguments[i]), design_.classes[declared(room.front()).type].attributes[i].type)};
    }
    assign(*action.target, first_reference + room.front());
  }

  void destroy() {
    wipe(self_);
    me().exists = false;
    const int reference = first_reference + self_;
    const auto forget = [&](std::vector<Message>& messages) {
      for (Message& message : messages) {
        std::ranges::replace(message.arguments, reference, gone);
      }
    };
    for (Instance& holder : world.objects) {
      std::ranges::replace(holder.values | std::views::join, reference, gone);
      std::ranges::replace(holder.parameters | std::views::values, reference, gone);
      forget(holder.queue);
    }
    std::ranges::for_each(world.links | std::views::values, forget);
  }

  // Mutexes and priorities

  void use_mutex(const Action& action, int mutex) {
    push({.kind = Task::Kind::Await, .action = &action});
    if (action.signal.text == "unlock") {
      return instance(mutex).caller == self_ ? hand_over(mutex) : throw Fault::RangeError;
    }
    me().callee = mutex;
    instance(mutex).queue.push_back({.caller = self_});
    if (instance(mutex).caller < 0) {
      hand_over(mutex);
    }
  }

  void hand_over(int mutex) {
    std::vector<Message>& line = instance(mutex).queue;
    const auto next =
        std::ranges::max_element(line, {}, [&](const Message& waiter) { return priority(waiter.caller); });
    instance(mutex).caller = next == line.end() ? -1 : next->caller;
    if (next != line.end()) {
      release(next->caller);
      line.erase(next);
    }
  }

  int priority(int object, int depth = 0) {
    int result = declared(object).priority ? as(object, [&] { return value(*declared(object).priority); }) : 0;
    for (int mutex = 0; mutex < count() && depth < count(); ++mutex) {
      if (declared(mutex).kind == ObjectKind::Mutex && instance(mutex).caller == object) {
        for (const Message& waiter : instance(mutex).queue) {
          result = std::max(result, priority(waiter.caller, depth + 1));
        }
      }
    }
    return result;
  }

  bool is_preemptive() const {
    return declared(self_).thread && design_.threads[*declared(self_).thread].is_preemptive;
  }

  // The object whose `takes` runs on this pre-emptive thread, or -1.
  int running() {
    const std::vector<int> working = objects_that([&](int object) {
      const std::vector<Task>& agenda = instance(object).agenda;
      return declared(object).thread == declared(self_).thread && !agenda.empty() &&
             agenda.back().kind == Task::Kind::Busy;
    });
    return working.empty() ? -1 : std::ranges::max(working, {}, [&](int object) { return priority(object); });
  }

  bool is_preempted() { return is_preemptive() && running() != self_; }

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

  void send(const Action& action, int receiver) {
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
    const Wire wire{over, self_, receiver};
    if (over != nullptr && over->lossy && choose(2) == 0) {
      return require(!over->most_losses || ++world.losses[wire] <= value(*over->most_losses));
    }
    world.losses.erase(wire);
    if (over == nullptr || !over->latency) {
      return enqueue(receiver, message);
    }
    std::vector<Message>& flight = world.links[wire];
    flight.push_back(message);
    if (std::ssize(flight) > capacity(receiver)) {
      throw Fault::Overflow;
    }
  }

  void enqueue(int receiver, const Message& message) {
    if (!instance(receiver).exists || as(receiver, [&] { return is_final(machine().top.front()); })) {
      return release(message.caller);
    }
    std::vector<Message>& queue = instance(receiver).queue;
    queue.push_back(message);
    if (std::ranges::count(queue, false, &Message::input) > capacity(receiver)) {
      const WhenFull policy = design_.classes[declared(receiver).type].when_full;
      if (policy == WhenFull::Fault) {
        throw Fault::Overflow;
      }
      const auto lost = policy == WhenFull::Drop ? queue.end() - 1 : std::ranges::find(queue, false, &Message::input);
      release(lost->caller);
      queue.erase(lost);
    }
  }

  MoveKind arrive(Wire wire) {
    std::vector<Message>& flight = world.links[wire];
    require(reached_lower(flight.front().age, *std::get<0>(wire)->latency));
    Message message = flight.front();
    message.age = 0;
    flight.erase(flight.begin());
    if (flight.empty()) {
      world.links.erase(wire);
    }
    enqueue(std::get<2>(wire), message);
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
      for (const Transition* arrow : chosen | std::views::reverse) {
        push({.kind = Task::Kind::Follow, .arrow = arrow});
      }
      const std::set<VertexId> left = may_leave(*chosen[0]);
      std::erase_if(paths, [&](const Path& other) {
        return other[0]->source == chosen[0]->source ||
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

  bool is_free() { return type().machine && me().agenda.empty() && me().exists && !me().starting && has_thread(); }

  bool has_thread() {
    if (is_preemptive()) {
      return running() < 0 || priority(running()) < priority(self_);
    }
    for (int other = 0; other < count(); ++other) {
      int borrower = other;
      for (int hops = 0; hops < count() && borrower >= 0 && borrower != self_; ++hops) {
        borrower = instance(borrower).callee;
      }
      if (shares_thread(other) && !instance(other).agenda.empty() && borrower != self_) {
        return false;
      }
    }
    return true;
  }

  bool has_event() { return !me().completions.empty() || next_message() != me().queue.end() || !true_whens().empty(); }

  bool must_step() {
    if (can_start() || (is_preemptive() && !me().agenda.empty() && me().agenda.back().kind == Task::Kind::Await &&
                        me().callee < 0 && has_thread())) {
      return true;
    }
    return is_free() && (has_event() || std::ranges::any_of(me().timers, [&](const auto& entry) {
                           const Trigger& trigger = *entry.first.second;
                           const Timer& timer = entry.second;
                           return timer.occurred || (trigger.kind != TriggerKind::At && !timer.spent &&
                                                     reached_upper(timer.age, *trigger.time));
                         }));
  }

  bool may_step() { return is_free() && has_turn(); }

  bool has_turn() {
    if (const int other = is_preemptive() ? running() : -1;
        other >= 0 && as(other, [&] { return reached_upper(me().busy_for, *me().agenda.back().action->range); })) {
      return false;
    }
    for (int other = 0; other < count(); ++other) {
      if (shares_thread(other) && priority(other) > priority(self_) && as(other, [&] { return must_step(); })) {
        return false;
      }
    }
    return true;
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
      const Message message = std::move(*next);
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

  bool is_sent(const Actions& actions, const std::string& signal, ClassId receiver) {
    // What is sent through a reference has a name that only its class knows.
    const auto fits = [&](const std::vector<int>& players) {
      return players.empty() || declared(players[0]).type == receiver;
    };
    return std::ranges::any_of(actions, [&](const Action& action) {
      return (action.signal.text == signal && fits(role_players(*action.receiver))) ||
             is_sent(action.then, signal, receiver) || is_sent(action.otherwise, signal, receiver);
    });
  }

  bool sends(const std::string& signal, ClassId receiver) {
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
      require(
          !as(object, [&] { return sends(message.signal, receiver) || (is_free() && has_event()) || can_start(); }));
    }
    require(!me().gaps.contains(message.signal));
    for (const Signal& known : type().signals) {
      if (known.name.text == message.signal && known.gap) {
        me().gaps[message.signal] = value(*known.gap);
      }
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
    require(task.kind == Task::Kind::Busy ? reached_lower(me().busy_for, *task.action->range) && !is_preempted()
                                          : me().callee < 0 && (!is_preemptive() || (has_thread() && has_turn())));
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
    require(instants_due().empty());
    me().instants_past.clear();
    std::erase_if(me().gaps, [](auto& gap) { return gap.second == 1; });
    for (auto& [signal, left] : me().gaps) {
      --left;
    }
    if (!me().agenda.empty() && !is_preempted()) {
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
        me().values[i] = {std::min(me().values[i][0] + 1, longest_time)};
      }
    }
    return std::ranges::any_of(machine().transitions, [&](const Transition& arrow) {
      return std::ranges::any_of(arrow.triggers, [&](const Trigger& t) {
        return t.kind == TriggerKind::At && value(t.time->lower) >= world.now;
      });
    });
  }

  MoveKind delay() {
    for (self_ = 0; self_ < count(); ++self_) {
      require(!must_step());
    }
    bool counts = false;
    for (self_ = 0; self_ < count(); ++self_) {
      counts = (type().machine && age_object()) || counts;
    }
    for (auto& [wire, flight] : world.links) {
      for (Message& message : flight) {
        require(!reached_upper(message.age, *std::get<0>(wire)->latency));
        grow(message.age, *std::get<0>(wire)->latency);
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
