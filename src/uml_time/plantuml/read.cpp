// Puts the blocks of a PlantUML file together.
#include "uml_time/read.hpp"

#include <map>
#include <utility>

#include <fmt/core.h>

#include "model/lowering.hpp"
#include "uml_time/editing.hpp"
#include "uml_time/freedom.hpp"
#include "uml_time/plantuml/arrow.hpp"
#include "uml_time/plantuml/diagrams.hpp"
#include "uml_time/shape.hpp"

namespace uml_time {
namespace {

using plantuml::Block;
using syntax::InputError;

// The line that shows a block to be a diagram of another kind, if there is one.
const syntax::Slice* foreign_line(const Block& block) {
  const auto found = std::ranges::find_if(block.lines, [](const syntax::Slice& line) {
    Scanner scanner{line};
    return is_one_of(plantuml::scan_name(scanner).text(),
                     {"participant", "actor", "activate", "autonumber", "class", "object", "interface", "enum",
                      "component", "usecase", "package", "start"}) &&
           !scanner.at(":") && !plantuml::parse_arrow(line);
  });
  return found == block.lines.end() ? nullptr : &*found;
}

Machine finished_machine(const Block& block, Design& design, Unread& unread) {
  Machine machine = plantuml::read_machine(block, design, unread);
  design.drawings.push_back({machine.name, count_states(machine)});
  make_well_formed(machine, design.sketch ? Rigour::Lenient : Rigour::Strict, design.warnings);
  return machine;
}

void read_sketch(std::vector<Block> blocks, const ReadOptions& options, Design& design) {
  const syntax::Position start = blocks.front().name.where;
  std::erase_if(blocks, [&](const Block& block) {
    const syntax::Slice* line = foreign_line(block);
    if (line != nullptr) {
      design.warnings.push_back({line->where, "this block is not a state diagram",
                                 "only a block called system is read as classes and objects: @startuml system"});
    }
    return line != nullptr;
  });
  if (blocks.empty()) {
    const syntax::Diagnostic& why = design.warnings.back();
    throw InputError{why.where, why.message, why.hint};
  }
  base::IdVector<ClassId, Unread> unread;
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (Block& block : blocks) {
    block.name.text = fresh_name(block.name.text.empty() ? "sm" : block.name.text, taken);
    names.push_back(block.name.text);
    if (options.machine.empty() || identifier(options.machine) == block.name.text) {
      Class type{.name = block.name, .machine = finished_machine(block, design, unread.emplace_back())};
      design.objects.add({block.name, design.classes.add(std::move(type))});
    }
  }
  if (design.objects.empty()) {
    throw model::unknown_name(start, "state machine", options.machine, names);
  }
  leave_free(design, std::move(unread));
}

// `role = new Class` needs no declaration of the role.
void declare_new_roles(Class& type) {
  for_each_action(*type.machine, [&](const Action& action) {
    const auto is_target = [&](const Attribute& attribute) { return attribute.name.text == action.target->text; };
    if (action.kind == ActionKind::New && action.target->kind == syntax::Ast::Kind::Name &&
        std::ranges::none_of(type.attributes, is_target)) {
      type.attributes.push_back(
          {{action.target->text, action.where}, {.kind = TypeKind::Reference, .referent = action.signal}});
    }
  });
}

void read_design(const std::vector<Block>& blocks, const ReadOptions& options, Design& design) {
  Block system;
  std::map<std::string, const Block*> machines;
  std::vector<std::string> names;
  for (const Block& block : blocks) {
    if (block.is_system()) {
      system.name = block.name;
      system.lines.insert(system.lines.end(), block.lines.begin(), block.lines.end());
    } else if (const auto [first, added] = machines.emplace(block.name.text, &block); added) {
      names.push_back(block.name.text);
    } else if (!block.name.text.empty()) {
      throw InputError{block.name.where, fmt::format("there are two blocks called '{}'", block.name.text),
                       "the first is at " + first->second->name.where.to_string()};
    }
  }
  if (!options.machine.empty()) {
    throw InputError{system.name.where, "a design with a system block is checked as a whole", "leave out --machine"};
  }
  plantuml::read_system(system, names, design);

  std::map<std::string, ClassId> used;
  std::vector<std::string> passive;
  for (const Object& object : design.objects) {
    const std::string& name = design.classes[object.type].name.text;
    if (used.emplace(name, object.type).second && !machines.contains(name)) {
      passive.push_back(name);
    }
  }
  for (const Block& block : blocks) {
    if (const auto type = used.find(block.name.text); type != used.end()) {
      Unread none;
      design.classes[type->second].machine = finished_machine(block, design, none);
      declare_new_roles(design.classes[type->second]);
    } else if (!block.is_system()) {
      // A misspelt name would leave its class passive, and every verdict wrong.
      const std::string hint = misspelling_hint(block.name.text, passive);
      const std::string message = fmt::format("no object has the class '{}' of this block", block.name.text);
      if (!hint.empty() && foreign_line(block) == nullptr) {
        throw InputError{block.name.where, message, hint};
      }
      design.warnings.push_back({block.name.where, message, "it is not checked"});
    }
  }
}

} // namespace

Design read_plantuml(const syntax::SourcePtr& source, const ReadOptions& options) {
  Design design;
  std::vector<Block> blocks = plantuml::read_blocks(source, design);
  if (design.sketch) {
    read_sketch(std::move(blocks), options, design);
  } else {
    read_design(blocks, options, design);
  }
  return design;
}

} // namespace uml_time
