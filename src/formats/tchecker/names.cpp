#include "formats/tchecker/names.hpp"

#include <limits>
#include <ranges>

#include <fmt/core.h>

#include "formats/checks.hpp"

namespace formats::tchecker {
namespace {

using model::Expr;
using model::Term;
using syntax::Ast;
using syntax::Cursor;
using syntax::InputError;

template <class Table, class Element>
Array add_elements(Table& table, Element element, std::int64_t size) {
  if (size < 1) {
    throw InputError{element.where, fmt::format("'{}' has the size {}", element.name, size), "a size is at least 1"};
  }
  const Array array{.first = static_cast<std::uint32_t>(table.size()), .size = static_cast<std::uint32_t>(size)};
  const std::string name = element.name;
  for (std::int64_t i = 0; i < size; ++i) {
    element.name = size == 1 ? name : fmt::format("{}[{}]", name, i);
    table.add(element);
  }
  return array;
}

bool at_end_of_block(const Cursor& cursor) {
  return cursor.at_end() || cursor.at("end") || cursor.at("else");
}

} // namespace

Names::Names(model::Network& network) : Vocabulary{network, std::make_shared<model::TimeUnits>()} {
  exact_fractions = false;
}

syntax::Dialect Names::dialect() const {
  return {.durations = true, .chained_comparisons = true, .dotted_names = true};
}

void Names::declare(const std::string& name, Array array, const syntax::Position& where) {
  if (!arrays_.emplace(name, array).second) {
    throw InputError{where, fmt::format("'{}' is already declared", name), "clocks and integers share their names"};
  }
}

void Names::declare_integers(const model::Variable& element, std::int64_t size) {
  require_room(network().variables.size(), size, max_slots, "integers", element.where);
  declare(element.name, add_elements(network().variables, element, size), element.where);
}

void Names::declare_clocks(const model::Clock& element, std::int64_t size) {
  require_room(network().clocks.size() - 1, size, max_clocks, "clocks", element.where);
  Array array = add_elements(network().clocks, element, size);
  array.of_clocks = true;
  declare(element.name, array, element.where);
}

void Names::open_to_queries() {
  exact_fractions = true;
  for (const model::ProcessId id : network().processes.ids()) {
    const model::Process& process = network().processes[id];
    for (const model::LocationId location : process.locations.ids()) {
      const Expr here = model::at(id, location);
      locations_[process.name + "." + process.locations[location].name].push_back(here);
      bare_locations_[process.locations[location].name].push_back(here);
      for (const std::string& label : process.locations[location].labels) {
        labels_[label].push_back(here);
      }
    }
  }
}

Term Names::resolve(const Ast& ast) {
  const auto is_name = [](const Ast& part) { return part.kind == Ast::Kind::Name; };
  if (ast.kind == Ast::Kind::Index && is_name(ast.operands[0])) {
    return resolve_place(ast.operands[0], &ast.operands[1]);
  }
  if (is_name(ast) && arrays_.contains(ast.text)) {
    if (labels_.contains(ast.text) || locations_.contains(ast.text)) {
      throw InputError{ast.where, fmt::format("'{}' names a variable, and a label or a location too", ast.text),
                       fmt::format("write {0}[0] for the variable and \"{0}\" for the other", ast.text)};
    }
    return resolve_place(ast, nullptr);
  }
  if (is_name(ast) || ast.kind == Ast::Kind::String) {
    return Term::of_value(resolve_state(ast.text, ast.where));
  }
  throw InputError{ast.where, fmt::format("'{}' means nothing in a TChecker model", ast.spelling()),
                   "it has no functions, records or nested arrays"};
}

Term Names::resolve_place(const Ast& name, const Ast* index) {
  const auto found = arrays_.find(name.text);
  if (found == arrays_.end()) {
    const auto keys = std::views::keys(arrays_);
    throw model::unknown_name(name.where, "array", name.text, std::vector<std::string>{keys.begin(), keys.end()});
  }
  const Array array = found->second;
  if (index == nullptr && array.size > 1) {
    throw InputError{name.where, fmt::format("the array '{}' needs an index", name.text),
                     fmt::format("write {}[0]", name.text)};
  }
  const Expr offset = index == nullptr ? model::constant(0) : checked_index(*index, {0, array.size - 1}, name.text);
  return array.of_clocks ? Term::of_clock(model::clock(model::ClockId{array.first}, array.size, offset))
                         : Term::of_variable(model::variable(model::VariableId{array.first}, array.size, offset));
}

Expr Names::resolve_state(const std::string& name, const syntax::Position& where) const {
  for (const Conditions* table : {&locations_, &labels_, &bare_locations_}) {
    if (const auto found = table->find(name); found != table->end()) {
      if (table != &labels_ && found->second.size() > 1) {
        throw InputError{where, fmt::format("several processes have a location '{}'", name),
                         "put the name of the process and a dot before it"};
      }
      return model::any_of(found->second);
    }
  }
  std::vector<std::string> known;
  std::ranges::copy(std::views::keys(arrays_), std::back_inserter(known));
  std::ranges::copy(std::views::keys(locations_), std::back_inserter(known));
  std::ranges::copy(std::views::keys(labels_), std::back_inserter(known));
  throw model::unknown_name(where, "name", name, known);
}

Expr Names::read_condition(const syntax::Slice& text) {
  return text.length == 0 ? Expr{} : condition(syntax::parse_expression(text, syntax::tchecker_dialect));
}

Expr Names::read_statements(const syntax::Slice& text) {
  Cursor cursor{text, syntax::tchecker_dialect};
  Expr result = block(cursor);
  if (!cursor.at_end()) {
    cursor.fail_expected("';' or the end of the attribute");
  }
  return result;
}

Expr Names::block(Cursor& cursor) {
  const Cursor::Nesting nesting{cursor};
  const std::size_t outer_locals = locals_.size();
  std::vector<Expr> steps;
  while (!at_end_of_block(cursor)) {
    steps.push_back(step(cursor));
    if (!cursor.accept(";")) {
      break;
    }
  }
  for (; locals_.size() > outer_locals; locals_.pop_back()) {
    arrays_.erase(locals_.back());
  }
  return model::sequence(steps);
}

Expr Names::step(Cursor& cursor) {
  const syntax::Position start = cursor.position();
  if (cursor.accept("nop")) {
    return {};
  }
  if (cursor.accept("local")) {
    return local(cursor);
  }
  if (const bool is_loop = cursor.accept("while"); is_loop || cursor.accept("if")) {
    const Expr test = value(syntax::parse_expression(cursor));
    cursor.expect(is_loop ? "do" : "then");
    const Expr body = block(cursor);
    const Expr otherwise = !is_loop && cursor.accept("else") ? block(cursor) : Expr{};
    cursor.expect("end");
    return is_loop ? model::while_loop(test, body, start) : model::if_then_else(test, body, otherwise);
  }
  const Ast assignment = syntax::parse_expression(cursor);
  if (assignment.kind != Ast::Kind::Assign) {
    throw InputError{start, "this is no statement", "write an assignment, if, while, local or nop"};
  }
  return statement(assignment);
}

Expr Names::local(Cursor& cursor) {
  using Limits = std::numeric_limits<std::int32_t>;
  model::Variable element{
      .min = Limits::min(), .max = Limits::max(), .storage = model::Storage::Scratch, .where = cursor.position()};
  element.name = cursor.expect_name("the name of a local variable").text;
  std::int64_t size = 1;
  Expr initial = model::constant(0);
  if (cursor.accept("[")) {
    size = constant_value(syntax::parse_expression(cursor));
    cursor.expect("]");
  } else if (cursor.accept("=")) {
    initial = value(syntax::parse_expression(cursor));
  }
  const model::VariableId first = network().variables.next_id();
  declare_integers(element, size);
  locals_.push_back(element.name);
  std::vector<Expr> steps;
  for (model::VariableId slot = first; slot != network().variables.next_id(); slot = base::advance(slot, 1)) {
    steps.push_back(model::assign(model::variable(slot), initial, element.where));
  }
  return model::sequence(steps);
}

} // namespace formats::tchecker
