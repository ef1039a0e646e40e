#include "uml_time/xmi/values.hpp"

#include <utility>

#include <fmt/core.h>

#include "uml_time/freedom.hpp"
#include "uml_time/text.hpp"

namespace uml_time::xmi {
namespace {

using syntax::Ast;
using syntax::Slice;

constexpr int max_value_depth = 8; // Values may refer to each other in a circle.
constexpr std::int64_t max_array_values = 1024;

// Which of an element's bodies is marked as being in gnomon's language.
std::optional<std::size_t> own_body(const Element& element) {
  const std::vector<Element> languages = element.children("language");
  for (std::size_t i = 0; i < languages.size() && i < element.children("body").size(); ++i) {
    if (lower_case(languages[i].text().trimmed().text()) == "gnomon") {
      return i;
    }
  }
  return std::nullopt;
}

Slice body(const Element& element) {
  const std::optional<std::size_t> own = own_body(element);
  return own ? element.children("body")[*own].text().trimmed() : text_of(element, "body");
}

Slice or_name(const Slice& text, const Element& element) {
  return text.length > 0 ? text : text_of(element, "name");
}

Ast parse_condition(const Slice& text) {
  return syntax::parse_expression(text, syntax::uml_dialect);
}

Ast parse_value(const Slice& text) {
  syntax::Cursor cursor{text, syntax::uml_dialect};
  Ast value = parse_initial(cursor);
  cursor.expect_end();
  return value;
}

// Stands for an expression that could not be read; no name resolves it.
Ast unreadable(const Element& element) {
  return {.kind = Ast::Kind::String, .where = element.where()};
}

} // namespace

Slice Values::text(const Element& value, int depth) {
  if (!value || depth > max_value_depth) {
    return {};
  }
  for (const Slice& direct : {body(value), text_of(value, "value"), text_of(value, "symbol")}) {
    if (direct.length > 0) {
      return direct;
    }
  }
  const std::string_view type = type_of(value);
  if (is_one_of(type, {"LiteralInteger", "LiteralUnlimitedNatural", "LiteralReal", "LiteralBoolean"})) {
    return standing_at(value.where(), type == "LiteralBoolean" ? "false" : "0"); // XMI leaves defaults out.
  }
  if (const Element instance = store_.one(value, "instance")) {
    return standing_at(value.where(), identifier(name_of(instance)));
  }
  if (const Element least = store_.one(value, "min")) {
    return standing_at(value.where(), fmt::format("{}..{}", text(least, depth + 1).text(),
                                                  text(store_.one(value, "max"), depth + 1).text()));
  }
  for (const std::string_view property : {"specification", "expr", "expression", "script"}) {
    if (const Element inner = store_.one(value, property)) {
      return text(inner, depth + 1);
    }
  }
  return {};
}

void Values::assume(std::string text) {
  if (std::ranges::count(design_.assumptions, text) == 0) {
    design_.assumptions.push_back(std::move(text));
  }
}

bool Values::is_single(const Element& typed) {
  return is_one_of(text(store_.one(typed, "upperValue")).text(), {"", "1"});
}

std::optional<Ast> Values::length(const Element& property, std::int64_t most) {
  const Slice upper = text(store_.one(property, "upperValue"));
  if (is_single(property) || text(store_.one(property, "lowerValue")).text() != upper.text()) {
    return std::nullopt;
  }
  const std::optional<Ast> bound = attempt<Ast>(upper, parse_condition);
  if (!bound || bound->kind == Ast::Kind::Negate || !constants_.is_number(*bound)) { // -1 stands for *.
    return std::nullopt;
  }
  const std::optional<base::Rational> number = constants_.literal(*bound);
  return number && (*number < 1 || *number > most) ? std::nullopt : bound;
}

std::optional<Type> Values::type(const Element& typed) {
  if (is_single(typed)) {
    return element_type(typed);
  }
  std::optional<Ast> count = length(typed, max_array_values);
  std::optional<Type> array = count ? element_type(typed) : std::nullopt;
  if (!array || array->kind == TypeKind::Clock || array->length) {
    return std::nullopt;
  }
  array->length = std::move(count);
  return array;
}

std::optional<Type> Values::element_type(const Element& typed) {
  const Element type = store_.one(typed, "type");
  if (type_of(type) == "Enumeration" && type.child("ownedLiteral")) {
    if (!enumerations_.contains(type)) {
      Enumeration enumeration{{identifier(name_of(type)), type.where()}};
      for (const Element& literal : type.children("ownedLiteral")) {
        enumeration.literals.push_back({identifier(name_of(literal)), literal.where()});
      }
      enumerations_[type] = design_.enumerations.add(std::move(enumeration));
    }
    return Type{.kind = TypeKind::Enumeration, .enumeration = enumerations_[type]};
  }
  // A library's type is known by the end of its address, as in ...#Integer, or by its id, as in EAJava_int.
  const Element reference = typed.child("type");
  const std::string_view address = reference.attribute(reference.has_attribute("href") ? "href" : "xmi:idref");
  const std::string_view path = reference.child("xmi:Extension").child("referenceExtension").attribute("referentPath");
  const std::string_view library = path.empty() ? address : path;
  const std::string name =
      lower_case(type ? name_of(type) : std::string{library.substr(library.find_last_of("#_:/") + 1)});
  if (is_one_of(name, {"integer", "int", "eint", "long", "short"})) {
    return Type{.lowest = integer_literal(default_lowest, typed.where()),
                .highest = integer_literal(default_highest, typed.where())};
  }
  if (is_one_of(name, {"boolean", "bool", "eboolean", "clock"})) {
    return Type{.kind = name == "clock" ? TypeKind::Clock : TypeKind::Boolean};
  }
  if (!type || !(name.starts_with("int[") || name.starts_with("integer["))) {
    return std::nullopt;
  }
  syntax::Cursor cursor{text_of(type, "name"), syntax::uml_dialect};
  return parse_type(cursor, design_);
}

std::optional<Ast> Values::constant(const Element& value, const Type& type) {
  std::optional<Ast> ast = attempt<Ast>(text(value), type.length ? parse_value : parse_condition);
  if (!ast) {
    return std::nullopt;
  }
  const auto is_known = [&](const Ast& one) {
    return type.kind == TypeKind::Enumeration
               ? std::ranges::count(design_.enumerations[type.enumeration].literals, one.spelling(), &Name::text) > 0
               : constants_.is_number(one);
  };
  return (is_list(*ast) ? std::ranges::all_of(ast->operands, is_known) : is_known(*ast)) ? ast : std::nullopt;
}

Guard Values::guard(const Element& constraint) {
  const Element specification = store_.one(constraint, "specification");
  if (own_body(specification)) {
    return parse_guard(body(specification));
  }
  return loose_guard(or_name(or_name(text(constraint), specification), constraint));
}

Slice Values::code(const Element& behaviour) {
  const Element operation = behaviour.child("ownedOperation");
  const Slice found =
      or_name(operation ? or_name(text(operation.child("bodyCondition")), operation) : text(behaviour), behaviour);
  const bool is_drawn = behaviour.child("node") || behaviour.child("region") || behaviour.child("structuredNode");
  return found.length == 0 && is_drawn ? standing_at(behaviour.where(), "a nameless " + lower_case(type_of(behaviour)))
                                       : found;
}

Actions Values::actions(const Element& behaviour, Unread& unread) {
  if (own_body(behaviour)) {
    return parse_actions(body(behaviour));
  }
  Actions result;
  std::vector<Element> parts =
      type_of(behaviour) == "ActionSequence" ? store_.all(behaviour, "action") : std::vector{behaviour};
  for (const Element& part : parts) {
    const Actions more = loose_actions(code(part), unread);
    result.insert(result.end(), more.begin(), more.end());
  }
  return result;
}

Interval Values::activity(const Element& behaviour, Unread& unread) {
  const Slice text = code(behaviour);
  return loose_activity(text.length > 0 ? text : standing_at(behaviour.where(), "a nameless activity"), unread);
}

// Constants without a unit count milliseconds, as bare numbers do.
std::optional<Interval> Values::constant_time(const Slice& text) {
  std::optional<Interval> time = attempt<Interval>(text, parse_interval);
  const auto give_unit = [&](Ast& bound) {
    if (constants_.is_number(bound)) {
      assume("a time without a unit is in milliseconds");
      bound = parse_condition(standing_at(bound.where, fmt::format("({}) * 1ms", bound.spelling())));
    }
  };
  if (time) {
    give_unit(time->lower);
    if (time->upper) {
      give_unit(*time->upper);
    }
  }
  return time;
}

Trigger Values::time_trigger(const Element& event) {
  const Slice when = or_name(text(store_.one(event, "when")), event);
  if (Trigger spelt = loose_trigger(when); spelt.time && is_letter(when.text().front())) {
    return spelt;
  }
  // UML 1 and Enterprise Architect write no isRelative. Spring's models mark themselves by their languages.
  const bool relative = event.attribute("isRelative") == "true" || event.name().starts_with("UML:") ||
                        (store_.is_from_enterprise_architect() && !event.has_attribute("isRelative"));
  const bool periodic = !relative && (store_.uses_language("bean") || store_.uses_language("spel"));
  const std::string word = relative ? "after" : periodic ? "every" : "at";
  if (!relative) {
    assume(periodic ? "a time event that is not relative is periodic, as in Spring Statemachine"
                    : "a time event that is not relative occurs once, counted from the start");
  }
  std::optional<Interval> time = loose_duration(when, base::Rational{1, 1000});
  if (time && std::ranges::none_of(when.text(), is_letter)) {
    assume("a time without a unit is in milliseconds");
  }
  time = time ? time : constant_time(when);
  return {.kind = relative   ? TriggerKind::After
                  : periodic ? TriggerKind::Every
                             : TriggerKind::At,
          .name = {fmt::format("{}({})", word, time ? time->text : one_line(when.text())), event.where()},
          .time = time.value_or(Interval{unreadable(event)})};
}

void Values::declare(const Element& message, Trigger& trigger, Class& receiver) {
  Signal signal{trigger.name};
  for (const Element& child : message.children()) {
    if (is_one_of(child.name(), {"ownedAttribute", "ownedParameter"}) &&
        !is_one_of(child.attribute("direction"), {"return", "out"})) {
      const std::optional<Type> known = type(child);
      if (!known || known->kind == TypeKind::Clock || known->length) {
        return;
      }
      signal.parameters.push_back({{identifier(name_of(child)), child.where()}, *known});
    }
  }
  const auto same = [&](const Signal& other) { return other.name.text == signal.name.text; };
  if (!signal.parameters.empty() && std::ranges::none_of(receiver.signals, same)) {
    receiver.signals.push_back(signal);
  }
  if (const auto declared = std::ranges::find_if(receiver.signals, same); declared != receiver.signals.end()) {
    for (const Parameter& parameter : declared->parameters) {
      trigger.parameters.push_back(parameter.name);
    }
  }
}

std::optional<Trigger> Values::trigger(const Element& trigger, Class& receiver) {
  // In UML 1 a trigger is the event itself.
  const Element event = type_of(trigger).ends_with("Event") ? trigger : store_.one(trigger, "event");
  if (type_of(event) == "TimeEvent") {
    const bool has_time = text(store_.one(event, "when")).length > 0 || name_of(trigger).empty();
    return has_time ? time_trigger(event) : loose_trigger(text_of(trigger, "name"));
  }
  if (type_of(event) == "ChangeEvent") {
    const Slice condition = or_name(or_name(text(store_.one(event, "changeExpression")), event), trigger);
    return Trigger{.kind = TriggerKind::When,
                   .name = {fmt::format("when({})", one_line(condition.text())), trigger.where()},
                   .condition = attempt<Ast>(condition, parse_condition).value_or(unreadable(event))};
  }
  if (type_of(event) == "AnyReceiveEvent") {
    assume("a trigger for any message is an input of its own, and is not fired by other signals");
    return Trigger{.name = {"any message", trigger.where()}};
  }
  const Element signal = store_.one(event, "signal");
  const Element message = signal ? signal : store_.one(event, "operation");
  // Enterprise Architect's triggers share one signal, and differ by their own names.
  const Slice own_name = store_.is_from_enterprise_architect() ? text_of(trigger, "name") : Slice{};
  Slice name = or_name(or_name(or_name(or_name(own_name, message), event), trigger), store_.one(trigger, "port"));
  if (name.length == 0) {
    if (store_.is_from_enterprise_architect()) {
      return std::nullopt;
    }
    name = standing_at(trigger.where(),
                       fmt::format("the nameless event of line {}", (event ? event : trigger).where().line()));
  }
  Trigger result =
      message && own_name.length == 0 ? Trigger{.name = {one_line(name.text()), name.where}} : loose_trigger(name);
  if (result.kind == TriggerKind::Signal) {
    declare(message, result, receiver);
  }
  return result;
}

} // namespace uml_time::xmi
