// The leaves of an XMI model: values, types, guards, behaviours and triggers.
#pragma once

#include "uml_time/prose.hpp"
#include "uml_time/xmi/constants.hpp"
#include "uml_time/xmi/store.hpp"

namespace uml_time::xmi {

class Values {
public:
  Values(Store& store, Design& design) : store_{store}, design_{design} { constants_.read(store, *this, design); }

  // A value specification or a constraint, as text. Empty if it has none.
  [[nodiscard]] syntax::Slice text(const Element& value, int depth = 0);

  [[nodiscard]] bool is_constant(const Element& property) const { return constants_.declared_by(property); }
  // Whether a property or a parameter holds at most one value.
  [[nodiscard]] bool is_single(const Element& typed);
  // Its multiplicity, if that is fixed and makes an array of up to `most` elements.
  [[nodiscard]] std::optional<syntax::Ast> length(const Element& property, std::int64_t most);

  // Of a property or a parameter. None for what gnomon has no type for, such as strings and open collections.
  [[nodiscard]] std::optional<Type> type(const Element& typed);
  // A value of that type that is known at the start, or none.
  [[nodiscard]] std::optional<syntax::Ast> constant(const Element& value, const Type& type);

  [[nodiscard]] Guard guard(const Element& constraint);
  [[nodiscard]] Actions actions(const Element& behaviour, Unread& unread);
  [[nodiscard]] Interval activity(const Element& behaviour, Unread& unread);

  // Declares its signal in `receiver`, if that has parameters. None for the blank trigger that some tools leave behind.
  [[nodiscard]] std::optional<Trigger> trigger(const Element& trigger, Class& receiver);

private:
  [[nodiscard]] std::optional<Type> element_type(const Element& typed);
  [[nodiscard]] std::optional<Interval> constant_time(const syntax::Slice& text);
  [[nodiscard]] syntax::Slice code(const Element& behaviour);
  [[nodiscard]] Trigger time_trigger(const Element& event);
  void declare(const Element& message, Trigger& trigger, Class& receiver);
  void assume(std::string text);

  Store& store_;
  Design& design_;
  ElementMap<EnumerationId> enumerations_;
  Constants constants_;
};

} // namespace uml_time::xmi
