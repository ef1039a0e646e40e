#include "uml_time/freedom.hpp"

#include <functional>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "uml_time/editing.hpp"
#include "uml_time/text.hpp"

namespace uml_time {
namespace {

using syntax::Ast;
using Names = std::set<std::string, std::less<>>;
using Parameters = std::vector<Name>;

template <class Item>
Item* named(std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find_if(items, [&](const Item& item) { return item.name.text == name; });
  return found == items.end() ? nullptr : &*found;
}

void for_each_body(Machine& machine, const std::function<void(Actions&, const Parameters&)>& visit) {
  for (Vertex& vertex : machine.vertices) {
    visit(vertex.entry, {});
    visit(vertex.exit, {});
  }
  for (Transition& transition : machine.transitions) {
    visit(transition.effect, transition.triggers.empty() ? Parameters{} : transition.triggers.front().parameters);
  }
}

// Prose can mean anything, and a call without a receiver may be one of the object's own operations.
bool may_change_anything(std::string_view code) {
  for (const std::string_view word : words(code)) {
    const auto start = static_cast<std::size_t>(word.data() - code.data());
    const std::string_view before = code.substr(0, start);
    const std::string_view after = code.substr(start + word.size());
    const bool has_receiver = before.ends_with('.') || before.ends_with("->") || before.ends_with("::");
    const bool own = !has_receiver || before.ends_with("this->") || before.ends_with("this.");
    if (own && (after.starts_with('(') || after.starts_with(" (")) &&
        !is_one_of(word, {"if", "while", "for", "switch", "return", "printf", "print", "puts"})) {
      return true;
    }
  }
  return code.find_first_of(";=(") == std::string_view::npos;
}

class Freedom {
public:
  Freedom(Design& design, base::IdVector<ClassId, Unread> unread) : design_{design}, unread_{std::move(unread)} {
    for (const Enumeration& enumeration : design.enumerations) {
      for (const Name& literal : enumeration.literals) {
        globals_.insert(literal.text);
      }
    }
    for (const Constant& constant : design.constants) {
      globals_.insert({constant.name.text, constant.owner + "." + constant.name.text});
    }
    std::map<ClassId, std::size_t> objects;
    for (const Object& object : design.objects) {
      ++objects[object.type];
      roles_[{object.type, "self"}] = object.type;
      if (object.count) {
        indexed_.insert(object.type);
      }
    }
    std::map<std::pair<ClassId, std::string>, std::size_t> holders;
    for (const Link& link : design.links) {
      const std::pair role{design.objects[link.source].type, link.role.text};
      if (design.objects[link.target].count) {
        array_roles_.insert(role);
      }
      if (++holders[role] == objects[role.first]) {
        roles_[role] = design.objects[link.target].type;
      }
    }
    for (const ClassId id : design.classes.ids()) {
      if (design.classes[id].machine) {
        active_.push_back(id);
        collect_mentioned(id);
      }
    }
  }

  void run() {
    // An action that is removed may turn a signal into an input, whose parameters other actions then lack.
    for (bool changed = true; changed;) {
      changed = drop_unbounded_input_parameters();
      for (const ClassId id : active_) {
        for_each_body(machine(id), [&](Actions& actions, const Parameters& parameters) {
          changed = remove_unknown(actions, {id, parameters}) || changed;
        });
      }
    }
    for (const ClassId id : active_) {
      free_conditions(id);
      mark_uncertain(id);
    }
    for (bool changed = true; changed;) {
      changed = false;
      for (const ClassId id : active_) {
        for_each_body(machine(id), [&](Actions& actions, const Parameters&) {
          changed = spread_uncertainty(actions, id) || changed;
        });
      }
    }
  }

private:
  struct Scope {
    ClassId owner;
    const Parameters& parameters;
  };

  Machine& machine(ClassId id) { return *design_.classes[id].machine; }

  void collect_mentioned(ClassId id) {
    for (const Transition& transition : machine(id).transitions) {
      for (const Trigger& trigger : transition.triggers) {
        mentioned_[id].insert(trigger.name.text);
      }
    }
    for (const Vertex& vertex : machine(id).vertices) {
      for (const auto* signals : {&vertex.deferred, &vertex.ignored}) {
        for (const Name& signal : *signals) {
          mentioned_[id].insert(signal.text);
        }
      }
    }
  }

  bool is_array_role(const Ast& ast, ClassId owner) const {
    return ast.kind == Ast::Kind::Name && array_roles_.contains({owner, ast.text});
  }

  std::optional<ClassId> role(const Ast& ast, ClassId owner) const {
    if (ast.kind == Ast::Kind::Index && is_array_role(ast.operands.front(), owner)) {
      return role(ast.operands.front(), owner);
    }
    const auto found = ast.kind == Ast::Kind::Name ? roles_.find({owner, ast.text}) : roles_.end();
    return found == roles_.end() ? std::nullopt : std::optional{found->second};
  }

  // Of an element, its array.
  Attribute* attribute(const Ast& place, ClassId owner) {
    const Ast& ast = place.kind == Ast::Kind::Index ? place.operands.front() : place;
    const std::optional<ClassId> holder = ast.kind == Ast::Kind::Name     ? owner
                                          : ast.kind == Ast::Kind::Member ? role(ast.operands.front(), owner)
                                                                          : std::nullopt;
    return holder ? named(design_.classes[*holder].attributes, ast.text) : nullptr;
  }

  bool known_indices(const Ast& ast, const Scope& scope) {
    if (ast.kind == Ast::Kind::Index && ast.operands[1].kind != Ast::Kind::Star && !known(ast.operands[1], scope)) {
      return false;
    }
    return ast.operands.empty() || known_indices(ast.operands.front(), scope);
  }

  // An attribute that holds one value, or an element of one that holds several.
  bool known_place(const Ast& ast, const Scope& scope) {
    const Attribute* found = attribute(ast, scope.owner);
    return found != nullptr && found->type.length.has_value() == (ast.kind == Ast::Kind::Index) &&
           known_indices(ast, scope);
  }

  bool known_quantifier(const Ast& ast, const Scope& scope) {
    const Ast& domain = ast.operands[0];
    const Attribute* array = domain.kind == Ast::Kind::Index ? nullptr : attribute(domain, scope.owner);
    Parameters bound = scope.parameters;
    bound.push_back({ast.text, ast.where});
    return (is_array_role(domain, scope.owner) ||
            (array != nullptr && array->type.length && known_indices(domain, scope))) &&
           known(ast.operands[1], {scope.owner, bound});
  }

  bool known(const Ast& ast, const Scope& scope) {
    using enum Ast::Kind;
    switch (ast.kind) {
    case Name:
      return known_place(ast, scope) || globals_.contains(ast.text) ||
             (ast.text == "index" && indexed_.contains(scope.owner)) ||
             std::ranges::count(scope.parameters, ast.text, &uml_time::Name::text) > 0;
    case Member:
      return known_place(ast, scope) || globals_.contains(ast.spelling());
    case Index:
      return known_place(ast, scope);
    case Forall:
    case Exists:
      return known_quantifier(ast, scope);
    case Integer:
    case Decimal:
    case Duration:
    case Not:
    case Negate:
    case Complement:
    case Sum:
    case Binary:
    case And:
    case Or:
    case Imply:
    case Conditional:
      return std::ranges::all_of(ast.operands, [&](const Ast& operand) { return known(operand, scope); });
    default:
      return false;
    }
  }

  bool known(const std::optional<Ast>& ast, const Scope& scope) { return !ast || known(*ast, scope); }

  bool known(const std::optional<Interval>& range, const Scope& scope) {
    return !range || (known(range->lower, scope) && known(range->upper, scope));
  }

  bool known(const Action& action, const Scope& scope) {
    if (action.kind == ActionKind::New) {
      return false;
    }
    if (action.receiver) {
      const std::optional<ClassId> receiver = role(*action.receiver, scope.owner);
      if (!receiver || !known_indices(*action.receiver, scope) || !mentioned_[*receiver].contains(action.signal.text)) {
        return false;
      }
      const Signal* signal = named(design_.classes[*receiver].signals, action.signal.text);
      if (action.arguments.size() != (signal != nullptr ? signal->parameters.size() : 0)) {
        return false;
      }
    }
    return (!action.target || known_place(*action.target, scope)) && known(action.value, scope) &&
           known(action.range, scope) &&
           std::ranges::all_of(action.arguments, [&](const Ast& argument) { return known(argument, scope); });
  }

  bool remove_unknown(Actions& actions, const Scope& scope) {
    bool changed = 0 < std::erase_if(actions, [&](const Action& action) {
                     if (known(action, scope)) {
                       return false;
                     }
                     std::string text;
                     for_each_action(Actions{action},
                                     [&](const Action& part) { text += (text.empty() ? "" : " ") + part.text + ";"; });
                     unread_[scope.owner].code.push_back(text);
                     return true;
                   });
    for (Action& action : actions) {
      changed = remove_unknown(action.then, scope) || changed;
      changed = remove_unknown(action.otherwise, scope) || changed;
    }
    return changed;
  }

  // An input arrives with any arguments, and those of an integer without a range are too many to try.
  bool drop_unbounded_input_parameters() {
    std::map<ClassId, Names> sent;
    for (const ClassId id : active_) {
      for_each_body(machine(id), [&](const Actions& actions, const Parameters&) {
        for_each_action(actions, [&](const Action& action) {
          if (const auto receiver = action.receiver ? role(*action.receiver, id) : std::nullopt) {
            sent[*receiver].insert(action.signal.text);
          }
        });
      });
    }
    const auto unbounded = [](const Parameter& p) {
      return p.type.highest && p.type.highest->number == default_highest;
    };
    bool changed = false;
    for (const ClassId id : active_) {
      std::vector<Signal>& signals = design_.classes[id].signals;
      changed = 0 < std::erase_if(signals,
                                  [&](const Signal& signal) {
                                    return !sent[id].contains(signal.name.text) &&
                                           std::ranges::any_of(signal.parameters, unbounded);
                                  }) ||
                changed;
      for (Transition& transition : machine(id).transitions) {
        for (Trigger& trigger : transition.triggers) {
          if (named(signals, trigger.name.text) == nullptr) {
            trigger.parameters.clear();
          }
        }
      }
    }
    return changed;
  }

  void free_conditions(ClassId id) {
    std::vector<std::string> guards;
    std::vector<std::string> events;
    std::vector<std::string> invariants;
    const Scope plain{id, no_parameters_};
    for (Transition& transition : machine(id).transitions) {
      for (Trigger& trigger : transition.triggers) {
        if (!known(trigger.time, plain) || !known(trigger.condition, plain)) {
          events.push_back(trigger.name.text);
          trigger = {.name = trigger.name};
        }
      }
      Guard& guard = transition.guard;
      if (!known(guard.condition,
                 {id, transition.triggers.empty() ? no_parameters_ : transition.triggers[0].parameters})) {
        guard.kind = GuardKind::Free;
        guard.condition.reset();
      }
      const bool from_state = machine(id).vertices[transition.source].kind == VertexKind::State;
      if (design_.sketch && from_state && transition.triggers.empty() &&
          (guard.kind == GuardKind::Free || guard.kind == GuardKind::Else)) {
        transition.triggers.push_back({.name = {"[" + guard.text + "]", guard.where}});
        guard = {};
      } else if (guard.kind == GuardKind::Free) {
        guards.push_back(guard.text);
      }
    }
    for (Vertex& vertex : machine(id).vertices) {
      if (!known(vertex.activity, plain)) {
        unread_[id].activities.push_back("takes(" + vertex.activity->text + ")");
        vertex.activity = any_time(vertex.where);
      }
      if (!known(vertex.invariant, plain)) {
        invariants.push_back(one_line(vertex.invariant->spelling()));
        vertex.invariant.reset();
      }
    }
    list(id, "guards that may be true or false at each reading", guards);
    list(id, "conditions that may occur at any time, or never", events);
    list(id, "choices where some guard is taken to hold", complete_choices(machine(id)));
    list(id, "actions that do nothing", unread_[id].code);
    list(id, "activities that take any time", unread_[id].activities);
    list(id, "invariants that are not checked", invariants);
    list(id, "descriptions that have no effect", unread_[id].descriptions);
  }

  // That all the free guards of a choice could be false is gnomon's ignorance, and no fault of the design.
  // Opening one of them adds no other behaviour, since it might have been true anyway.
  static std::vector<std::string> complete_choices(Machine& machine) {
    std::map<VertexId, std::vector<Guard*>> choices;
    for (Transition& transition : machine.transitions) {
      if (machine.vertices[transition.source].kind == VertexKind::Choice) {
        choices[transition.source].push_back(&transition.guard);
      }
    }
    std::vector<std::string> completed;
    for (const auto& [choice, guards] : choices) {
      const auto first = [&](GuardKind kind) { return std::ranges::find(guards, kind, &Guard::kind); };
      if (first(GuardKind::Free) != guards.end() && first(GuardKind::Else) == guards.end() &&
          first(GuardKind::None) == guards.end()) {
        (*first(GuardKind::Free))->kind = GuardKind::None;
        completed.push_back(machine.vertices[choice].name);
      }
    }
    return completed;
  }

  void list(ClassId id, std::string_view heading, const std::vector<std::string>& texts) {
    constexpr std::size_t longest = 60;
    std::string line;
    Names seen;
    for (const std::string& text : texts) {
      std::size_t length = std::min(text.size(), longest);
      while (length < text.size() && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80U) {
        ++length;
      }
      if (seen.insert(text).second) {
        line += fmt::format("{}'{}{}'", line.empty() ? "" : ", ", text.substr(0, length),
                            length < text.size() ? "..." : "");
      }
    }
    if (!line.empty()) {
      design_.assumptions.push_back(fmt::format("{}: {}: {}", design_.classes[id].name.text, heading, line));
    }
  }

  void mark_uncertain(ClassId id) {
    Names named_in_code;
    bool anything = false;
    for (const auto* texts : {&unread_[id].code, &unread_[id].activities}) {
      for (const std::string& code : *texts) {
        anything = anything || may_change_anything(code);
        for (const std::string_view word : words(code)) {
          named_in_code.emplace(word);
        }
      }
    }
    for (const auto& [role, holder] : roles_) {
      const bool own = role.second == "self";
      if (role.first == id && (own || named_in_code.contains(role.second))) {
        for (Attribute& attribute : design_.classes[holder].attributes) {
          attribute.uncertain = attribute.uncertain || (own && anything) || named_in_code.contains(attribute.name.text);
        }
      }
    }
  }

  bool reads_uncertain(const Ast& ast, ClassId owner) {
    const Attribute* read = attribute(ast, owner);
    return (read != nullptr && read->uncertain) ||
           std::ranges::any_of(ast.operands, [&](const Ast& operand) { return reads_uncertain(operand, owner); });
  }

  // What is computed from an uncertain attribute is uncertain, and not worth computing.
  bool spread_uncertainty(Actions& actions, ClassId owner) {
    bool changed = 0 < std::erase_if(actions, [&](const Action& action) {
                     if (action.kind != ActionKind::Assign) {
                       return false;
                     }
                     bool& uncertain = attribute(*action.target, owner)->uncertain;
                     uncertain = reads_uncertain(*action.target, owner) || reads_uncertain(*action.value, owner);
                     return uncertain;
                   });
    for (Action& action : actions) {
      changed = spread_uncertainty(action.then, owner) || changed;
      changed = spread_uncertainty(action.otherwise, owner) || changed;
    }
    return changed;
  }

  Design& design_;
  base::IdVector<ClassId, Unread> unread_;
  std::vector<ClassId> active_; // The classes that have a machine.
  Names globals_;               // Literals and constants.
  std::set<ClassId> indexed_;   // The classes of arrays of objects.
  std::set<std::pair<ClassId, std::string>> array_roles_;
  std::map<std::pair<ClassId, std::string>, ClassId> roles_; // Those that every object of the class has.
  std::map<ClassId, Names> mentioned_;
  const Parameters no_parameters_;
};

} // namespace

void leave_free(Design& design, base::IdVector<ClassId, Unread> unread) {
  unread.resize(design.classes.size());
  Freedom{design, std::move(unread)}.run();
}

} // namespace uml_time
