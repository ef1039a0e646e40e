// The leaves of an XMI model: values, types, guards, behaviours and triggers.
#pragma once

#include "uml_time/prose.hpp"
#include "uml_time/xmi/store.hpp"

namespace uml_time::xmi {

class Values {
public:
  Values(Store& store, Design& design) : store_{store}, design_{design} {}

  // A value specification or a constraint, as text. Empty if it has none.
  [[nodiscard]] syntax::Slice text(const Element& value, int depth = 0);

  // Of a property or a parameter. None for what gnomon has no type for, such as strings and collections.
  [[nodiscard]] std::optional<Type> type(const Element& typed);
  // A literal of that type, or none.
  [[nodiscard]] std::optional<syntax::Ast> constant(const Element& value, const Type& type);

  [[nodiscard]] Guard guard(const Element& constraint);
  [[nodiscard]] Actions actions(const Element& behaviour, Unread& unread);
  [[nodiscard]] Interval activity(const Element& behaviour, Unread& unread);

  // Declares its signal in `receiver`, if that has parameters. None for the blank trigger that some tools leave behind.
  [[nodiscard]] std::optional<Trigger> trigger(const Element& trigger, Class& receiver);

private:
  [[nodiscard]] syntax::Slice code(const Element& behaviour);
  [[nodiscard]] Trigger time_trigger(const Element& event);
  void declare(const Element& message, Trigger& trigger, Class& receiver);
  void assume(std::string text);

  Store& store_;
  Design& design_;
  ElementMap<EnumerationId> enumerations_;
};

} // namespace uml_time::xmi
