// UPPAAL's types, and where the parts of a variable lie.
//
// An array of records is stored as a record of arrays: each path of fields has a *column*, a run of consecutive slots,
// clocks or channels. So task[i].period can only be one of the periods, and the analyses know it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/lowering.hpp"

namespace formats::uppaal {

struct Type;
using TypePtr = std::shared_ptr<const Type>;

struct Type {
  // Opaque values have no storage: doubles, strings and hybrid clocks.
  enum class Kind : std::uint8_t { Void, Integer, Boolean, Clock, Channel, Opaque, Array, Record };

  struct Field {
    std::string name;
    TypePtr type;
  };

  Kind kind = Kind::Void;
  model::Domain range;       // Of an integer's values, or an array's indices.
  bool has_range = false;    // An integer that is more than plain `int`.
  TypePtr element;           // Array.
  std::vector<Field> fields; // Record.
  std::string opaque_name;
  bool is_const = false;
  bool is_meta = false;
  bool is_urgent = false;
  bool is_broadcast = false;

  std::int64_t leaves = 1;
  std::size_t columns = 1;
  int height = 1;

  [[nodiscard]] bool is_scalar() const { return kind == Kind::Integer || kind == Kind::Boolean; }
  [[nodiscard]] bool is_aggregate() const { return kind == Kind::Array || kind == Kind::Record; }
  // What it is an array of, at any depth; else itself.
  [[nodiscard]] const Type& innermost() const { return kind == Kind::Array ? element->innermost() : *this; }
  // The same for types that may be assigned to each other.
  [[nodiscard]] std::string shape() const;
};

[[nodiscard]] TypePtr integer_type(model::Domain range);
// These two throw InputError past the limits on size and nesting.
[[nodiscard]] TypePtr array_type(TypePtr element, model::Domain indices, const syntax::Position& where);
[[nodiscard]] TypePtr record_type(std::vector<Type::Field> fields, const syntax::Position& where);

// A variable, or a part of one. Of all the things of its type in its columns, it is number `first + index`.
struct Place {
  TypePtr type;
  std::string name;
  std::vector<std::uint32_t> columns; // The id at which each starts.
  std::uint32_t first = 0;
  std::uint32_t count = 1; // Exceeds the index.
  model::Expr index = model::constant(0);
  std::optional<model::Expr> value; // Instead of columns: a single value that lies nowhere.
  model::Expr prelude;              // Must run first, as f() must for f().x.
  bool writable = false;

  // `offset` counts from 0 and is in range.
  [[nodiscard]] Place element(const model::Expr& offset) const;
  [[nodiscard]] Place field(std::size_t number) const;
  // The elements or the fields, in order.
  [[nodiscard]] std::vector<Place> members() const;
  // Of the first slot, clock or channel that it may be. Requires a place that is not an aggregate.
  [[nodiscard]] std::uint32_t id() const { return columns[0] + first; }
};

} // namespace formats::uppaal
