// The system block: enumerations, classes, objects and links. They may come in any order, so the lines are first
// sorted by what they declare.
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "model/lowering.hpp"
#include "uml_time/editing.hpp"
#include "uml_time/plantuml/arrow.hpp"
#include "uml_time/plantuml/diagrams.hpp"

namespace uml_time::plantuml {
namespace {

using syntax::Cursor;
using syntax::InputError;
using syntax::Slice;

struct Declaration {
  std::string keyword;
  Slice title;
  Slice alias; // The title, if there is no other.
  std::vector<Slice> members;
  bool is_mutex = false;
};

Name name_of(const Slice& text, std::string_view what) {
  Cursor cursor{text, syntax::uml_dialect};
  Name name = parse_name(cursor, what);
  cursor.expect_end();
  return name;
}

// `name` or `name[count]`.
std::pair<Name, std::optional<syntax::Ast>> counted_name(const Slice& text, std::string_view what) {
  Cursor cursor{text, syntax::uml_dialect};
  std::pair<Name, std::optional<syntax::Ast>> result{parse_name(cursor, what), std::nullopt};
  if (cursor.accept("[")) {
    result.second = syntax::parse_expression(cursor);
    cursor.expect("]");
  }
  cursor.expect_end();
  return result;
}

template <class Item>
std::vector<std::string> names(const std::vector<Item>& items) {
  std::vector<std::string> result;
  result.reserve(items.size());
  for (const Item& item : items) {
    result.push_back(item.name.text);
  }
  return result;
}

InputError declared_twice(const Name& name, const syntax::Position& first) {
  return {name.where, fmt::format("'{}' is declared twice", name.text), "the first is at " + first.to_string()};
}

// Names that must differ.
class Namespace {
public:
  Name declare(const Name& name) {
    if (const auto [first, added] = places_.emplace(name.text, name.where); !added) {
      throw declared_twice(name, first->second);
    }
    return name;
  }

private:
  std::map<std::string, syntax::Position> places_;
};

class SystemReader {
public:
  SystemReader(const std::vector<std::string>& machines, Design& design) : machines_{machines}, design_{design} {}

  void run(const Block& block) {
    sort_lines(block.lines);
    for (const auto& [keyword, read] : {std::pair{"enum", &SystemReader::read_enumeration},
                                        {"class", &SystemReader::read_class},
                                        {"object", &SystemReader::read_object},
                                        {"thread", &SystemReader::read_thread}}) {
      for (const Declaration& declaration : declarations_) {
        if (declaration.keyword == keyword) {
          (this->*read)(declaration);
        }
      }
    }
    // They start after the declared objects.
    for (Object& pool : pools_) {
      object_names_.declare(pool.name);
      objects_[pool.name.text] = design_.objects.next_id();
      design_.objects.add(std::move(pool));
    }
    for (const Arrow& arrow : arrows_) {
      read_link(arrow);
    }
    if (design_.objects.empty()) {
      throw InputError{block.name.where, "the system has no object", "declare one: object \"name : Class\" as name"};
    }
  }

private:
  void sort_lines(const std::vector<Slice>& lines) {
    std::vector<std::pair<Slice, Slice>> loose_members;
    int groups = 0;
    for (auto line = lines.begin(); line != lines.end(); ++line) {
      Scanner scanner{*line};
      const Slice first = scan_name(scanner);
      if (std::optional<Arrow> arrow = parse_arrow(*line)) {
        arrows_.push_back(std::move(*arrow));
      } else if (first.length > 0 && scanner.accept(":")) {
        loose_members.emplace_back(first, scanner.rest());
      } else if (is_one_of(first.text(), {"enum", "class", "object"})) {
        if (read_head(first, scanner)) {
          const auto end = std::find_if(line, lines.end(), [](const Slice& l) { return l.text() == "}"; });
          if (end == lines.end()) {
            throw InputError{line->where, "this '{' is never closed"};
          }
          declarations_.back().members.assign(line + 1, end);
          line = end;
        }
      } else if (is_one_of(first.text(), {"package", "together", "frame", "node"}) && line->text().ends_with('{')) {
        ++groups;
      } else if (const std::size_t brace = line->text().find('{');
                 brace != std::string_view::npos && parse_arrow(line->sub(0, brace))) {
        throw InputError{line->sub(brace).where, "expected ':' before the properties of a link",
                         fmt::format("write {} : {}", line->sub(0, brace).trimmed().text(), line->sub(brace).text())};
      } else if (line->text() != "}" || groups-- == 0) {
        const std::string hint = misspelling_hint(first.text(), {"enum", "class", "object"});
        throw InputError{line->where, "this line of the system block is not understood",
                         hint.empty() ? "expected an enum, a class, an object or a link" : hint};
      }
    }
    for (const auto& [owner, member] : loose_members) {
      add_member(owner, member);
    }
  }

  // Whether a body follows on the next lines.
  bool read_head(const Slice& keyword, Scanner& scanner) {
    Declaration& declaration = declarations_.emplace_back(Declaration{std::string{keyword.text()}, scan_name(scanner)});
    declaration.alias = scanner.accept_word("as") ? scan_name(scanner) : declaration.title;
    for (const Slice& stereotype : scan_decorations(scanner)) {
      if (is_one_of(stereotype.text(), {"preemptive", "mutex"})) {
        if (keyword.text() != "object") {
          throw InputError{stereotype.where, fmt::format("only an object can be <<{}>>", stereotype.text()),
                           fmt::format("write: object name <<{}>>", stereotype.text())};
        }
        declaration.is_mutex = stereotype.text() == "mutex";
        declaration.keyword = declaration.is_mutex ? "object" : "thread";
      } else if (const std::string hint = misspelling_hint(lower_case(stereotype.text()), {"preemptive", "mutex"});
                 !hint.empty() || is_one_of(lower_case(stereotype.text()), {"preemptive", "mutex"})) {
        design_.warnings.push_back({stereotype.where, "this stereotype has no effect", hint});
        misspelt_.try_emplace(std::string{declaration.title.text()}, stereotype.where,
                              fmt::format("unknown stereotype <<{}>>", stereotype.text()), hint);
      }
    }
    if (scanner.at("{") && scanner.rest().text().ends_with('}')) {
      declaration.members.push_back(scanner.rest().sub(1, scanner.rest().length - 2).trimmed());
      return false;
    }
    const bool opens = scanner.accept("{");
    if (!scanner.at_end()) {
      throw InputError{scanner.rest().where, "expected '{' or the end of the line",
                       keyword.text() == "object" ? "write: object \"name : Class\" as name" : ""};
    }
    return opens;
  }

  void add_member(const Slice& owner, const Slice& member) {
    std::vector<std::string> known;
    for (Declaration& declaration : declarations_) {
      if (declaration.alias.text() == owner.text()) {
        declaration.members.push_back(member);
        return;
      }
      known.emplace_back(declaration.alias.text());
    }
    throw model::unknown_name(owner.where, "class or object", owner.text(), known);
  }

  static bool is_separator(const Slice& member) {
    return is_one_of(member.text().substr(0, 2), {"", "--", "..", "==", "__"});
  }

  void read_enumeration(const Declaration& declaration) {
    Enumeration enumeration{types_.declare(name_of(declaration.alias, "the name of an enumeration"))};
    Namespace literals;
    for (const Slice& member : declaration.members) {
      for (Cursor cursor{member, syntax::uml_dialect}; !is_separator(member) && !cursor.at_end();) {
        enumeration.literals.push_back(literals.declare(parse_name(cursor, "the name of a literal")));
        cursor.accept(",");
        cursor.accept(";");
      }
    }
    if (enumeration.literals.empty()) {
      throw InputError{enumeration.name.where,
                       fmt::format("the enumeration '{}' has no literal", enumeration.name.text)};
    }
    design_.enumerations.add(std::move(enumeration));
  }

  void read_class(const Declaration& declaration) {
    Class type{types_.declare(name_of(declaration.alias, "the name of a class"))};
    Namespace members;
    for (const Slice& member : declaration.members) {
      if (is_separator(member)) {
        continue;
      }
      const bool has_visibility = std::string_view{"+-#~"}.find(member.text().front()) != std::string_view::npos;
      Cursor cursor{member.sub(has_visibility ? 1 : 0), syntax::uml_dialect};
      if (cursor.at("{") && cursor.peek(1).is("static")) {
        read_constant(cursor, type);
      } else if (cursor.accept("{")) {
        do {
          read_class_property(cursor, members, type);
        } while (cursor.accept(","));
        cursor.expect("}");
      } else if (cursor.peek(1).is("(")) {
        members.declare(type.signals.emplace_back(read_signal(cursor)).name);
      } else {
        members.declare(type.attributes.emplace_back(read_attribute(cursor)).name);
      }
      cursor.accept(";");
      cursor.expect_end();
    }
    classes_[type.name.text] = design_.classes.next_id();
    design_.classes.add(std::move(type));
  }

  void read_constant(Cursor& cursor, const Class& owner) {
    cursor.expect("{");
    cursor.expect("static");
    cursor.expect("}");
    Name name = constants_.declare(parse_name(cursor, "the name of a constant"));
    if (!cursor.accept("=")) {
      cursor.fail_expected("'=' and a value", "a constant has no type: write {static} N = 4");
    }
    design_.constants.push_back({std::move(name), owner.name.text, syntax::parse_expression(cursor)});
  }

  void read_class_property(Cursor& cursor, Namespace& members, Class& type) {
    const Name property = parse_property(cursor, {"queue", "full", "max"});
    members.declare({"{" + property.text + "}", property.where});
    cursor.expect("=");
    if (property.text == "queue") {
      type.queue_capacity = syntax::parse_expression(cursor);
    } else if (property.text == "max") {
      pools_.push_back({.name = type.name,
                        .type = design_.classes.next_id(),
                        .count = syntax::parse_expression(cursor),
                        .kind = ObjectKind::Pool});
    } else if (cursor.accept("overwrite")) {
      type.when_full = WhenFull::Overwrite;
    } else if (cursor.accept("drop")) {
      type.when_full = WhenFull::Drop;
    } else {
      cursor.fail_expected("'overwrite' or 'drop'");
    }
  }

  Type read_type(Cursor& cursor) const {
    Type type = parse_type(cursor, design_);
    if (type.kind != TypeKind::Reference) {
      return type;
    }
    std::vector<std::string> known = machines_;
    for (const Declaration& declaration : declarations_) {
      if (is_one_of(declaration.keyword, {"class", "enum"})) {
        known.emplace_back(declaration.alias.text());
      }
    }
    if (std::ranges::count(known, type.referent.text) == 0) {
      known.insert(known.end(), {"int", "bool", "clock", "uint8", "uint16", "uint32", "int8", "int16", "int32"});
      throw model::unknown_name(type.referent.where, "type", type.referent.text, known);
    }
    return type;
  }

  Parameter read_typed_name(Cursor& cursor) const {
    Name name = parse_name(cursor, "a name");
    if (!cursor.accept(":")) {
      cursor.fail_expected("':' and a type", "write, for example, count : int[0..3]");
    }
    return {std::move(name), read_type(cursor)};
  }

  Attribute read_attribute(Cursor& cursor) const {
    auto [name, type] = read_typed_name(cursor);
    return {std::move(name), std::move(type), cursor.accept("=") ? std::optional{parse_initial(cursor)} : std::nullopt};
  }

  Signal read_signal(Cursor& cursor) const {
    Signal signal{parse_name(cursor, "the name of a signal")};
    Namespace parameters;
    cursor.expect("(");
    while (!cursor.accept(")")) {
      if (!signal.parameters.empty()) {
        cursor.expect(",");
      }
      const Parameter& parameter = signal.parameters.emplace_back(read_typed_name(cursor));
      parameters.declare(parameter.name);
      if (parameter.type.kind == TypeKind::Clock || parameter.type.length) {
        throw InputError{parameter.name.where, "a parameter cannot be a clock or an array"};
      }
    }
    // A result has the range of the variable that receives it.
    if (cursor.accept(":") && !cursor.accept("void")) {
      (void)read_type(cursor);
    }
    if (cursor.accept("{")) {
      (void)parse_property(cursor, {"gap"});
      cursor.expect("=");
      signal.gap = syntax::parse_expression(cursor);
      cursor.expect("}");
    }
    return signal;
  }

  ClassId class_named(const Name& name) {
    if (!classes_.contains(name.text)) {
      if (std::ranges::count(machines_, name.text) == 0) {
        if (const auto found = misspelt_.find(name.text); found != misspelt_.end()) {
          throw InputError{found->second};
        }
        std::vector<std::string> known = names(design_.classes);
        known.insert(known.end(), machines_.begin(), machines_.end());
        throw model::unknown_name(name.where, "class", name.text, known);
      }
      classes_[name.text] = design_.classes.add({name});
    }
    return classes_[name.text];
  }

  void read_object(const Declaration& declaration) {
    const std::size_t colon = declaration.title.text().find(':');
    const Slice own = declaration.title.sub(0, colon).trimmed();
    const bool typed = colon != std::string_view::npos;
    const bool is_named = (typed || declaration.is_mutex) && own.length > 0;
    auto [own_name, count] = counted_name(is_named ? own : declaration.alias, "the name of an object");
    Object object{.name = object_names_.declare(own_name), .count = std::move(count)};
    if (declaration.is_mutex) {
      refuse_members(declaration, "a mutex");
      object.kind = ObjectKind::Mutex;
      object.type = design_.classes.add({{"<<mutex>>", own_name.where}});
    } else {
      object.type = class_named(name_of(declaration.title.sub(typed ? colon + 1 : 0), "the name of a class"));
    }
    const std::vector<std::string> attributes = names(design_.classes[object.type].attributes);
    Namespace slots;
    for (const Slice& member : declaration.members) {
      if (!is_separator(member)) {
        Cursor cursor{member, syntax::uml_dialect};
        const Name name = slots.declare(parse_name(cursor, "the name of an attribute"));
        cursor.expect("=");
        read_slot(cursor, name, attributes, object);
        cursor.expect_end();
      }
    }
    if (object.priority && !object.thread) {
      design_.warnings.push_back(
          {object.priority->where, "a priority has no effect without a thread", "add thread = NAME"});
    }
    objects_[object.name.text] = design_.objects.next_id();
    objects_[std::string{declaration.alias.text()}] = design_.objects.next_id();
    design_.objects.add(std::move(object));
  }

  static void refuse_members(const Declaration& declaration, std::string_view what) {
    if (const auto member = std::ranges::find_if_not(declaration.members, is_separator);
        member != declaration.members.end()) {
      throw InputError{member->where, fmt::format("{} has no attributes", what)};
    }
  }

  void read_thread(const Declaration& declaration) {
    refuse_members(declaration, "a thread");
    const Name name = object_names_.declare(name_of(declaration.alias, "the name of a thread"));
    const std::vector<std::string> used = names(design_.threads);
    if (std::ranges::count(used, name.text) == 0) {
      throw InputError{name.where, fmt::format("no object runs on the thread '{}'", name.text),
                       used.empty() ? fmt::format("give its objects thread = {}", name.text)
                                    : syntax::nearest_name_hint(name.text, used)};
    }
    design_.threads[thread_named(design_, name)].is_preemptive = true;
  }

  void read_slot(Cursor& cursor, const Name& name, std::vector<std::string> attributes, Object& object) {
    if (const auto found = std::ranges::find(attributes, name.text); found != attributes.end()) {
      object.slots.push_back({static_cast<std::size_t>(found - attributes.begin()), parse_initial(cursor)});
    } else if (name.text == "priority") {
      object.priority = syntax::parse_expression(cursor);
    } else if (name.text == "thread") {
      object.thread = thread_named(design_, parse_name(cursor, "the name of a thread"));
    } else {
      attributes.insert(attributes.end(), {"thread", "priority"});
      throw model::unknown_name(name.where, "attribute", name.text, attributes);
    }
  }

  ObjectId object_named(const Slice& name) const {
    const auto found = objects_.find(name.text());
    if (found == objects_.end()) {
      throw model::unknown_name(name.where, "object", name.text(), names(design_.objects));
    }
    return found->second;
  }

  void read_link(const Arrow& arrow) {
    if (arrow.hidden) {
      return;
    }
    if (arrow.inherits) {
      throw InputError{arrow.source.where, "inheritance is not supported", "declare the attributes in each class"};
    }
    const auto is_type = [&](const Slice& end) {
      return !objects_.contains(end.text()) &&
             (classes_.contains(end.text()) || std::ranges::count(names(design_.enumerations), end.text()) > 0);
    };
    if (is_type(arrow.source) || is_type(arrow.target)) {
      design_.warnings.push_back({arrow.source.where, "an arrow at a class has no effect", "links join objects"});
      return;
    }
    Link link{object_named(arrow.source), object_named(arrow.target)};
    Cursor cursor{arrow.label, syntax::uml_dialect};
    const std::optional<Name> role =
        cursor.at_end() || cursor.at("{") ? std::nullopt : std::optional{parse_name(cursor, "the name of a role")};
    if (cursor.at("{")) {
      parse_link_properties(cursor, link);
    }
    cursor.expect_end();
    for (int direction = arrow.heads == 1 ? 1 : 2; direction > 0; --direction) {
      link.role =
          roles_[link.source].declare(role.value_or(Name{design_.objects[link.target].name.text, arrow.target.where}));
      design_.links.push_back(link);
      std::swap(link.source, link.target);
    }
  }

  const std::vector<std::string>& machines_;
  Design& design_;
  std::vector<Declaration> declarations_;
  std::vector<Arrow> arrows_;
  std::vector<Object> pools_;
  Namespace types_;
  Namespace constants_;
  Namespace object_names_;
  std::map<ObjectId, Namespace> roles_;
  std::map<std::string, ClassId, std::less<>> classes_;
  std::map<std::string, InputError> misspelt_; // By title: why it is no thread or mutex, should it be no class either.
  std::map<std::string, ObjectId, std::less<>> objects_; // By name and by alias.
};

} // namespace

void read_system(const Block& block, const std::vector<std::string>& machines, Design& design) {
  SystemReader{machines, design}.run(block);
}

} // namespace uml_time::plantuml
