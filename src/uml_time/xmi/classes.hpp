// Classes, with their attributes and machines. Each is read when an object first needs it.
#pragma once

#include "uml_time/xmi/values.hpp"

namespace uml_time::xmi {

class Classes {
public:
  Classes(Store& store, Design& design) : store_{store}, design_{design}, values_{store, design} {}

  // Its own and those that it inherits.
  [[nodiscard]] std::vector<Element> properties(const Element& classifier);
  // Its state machine; false if it has none.
  [[nodiscard]] Element behaviour(const Element& classifier);

  [[nodiscard]] Values& values() { return values_; }

  ClassId of(const Element& classifier);
  // For a machine that no object runs. It sees the attributes of the class that owns it.
  ClassId of_machine(const Element& machine, const std::string& name);

  // Gives the object's attribute of that property its value, or one for each element.
  void set_slot(Object& object, const Element& property, const std::vector<Element>& values);

  // Leaves free what the machines speak of and the model does not declare.
  void finish();

private:
  [[nodiscard]] std::vector<Element> lineage(const Element& classifier);
  ClassId add(const std::string& name, const Element& classifier, const Element& machine);
  void add_attribute(const Element& property, Class& type);

  Store& store_;
  Design& design_;
  Values values_;
  ElementMap<ClassId> ids_;
  base::IdVector<ClassId, Unread> unread_;
};

[[nodiscard]] bool is_class(const Element& element);

} // namespace uml_time::xmi
