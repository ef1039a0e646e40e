#include "symbolic/interpreter.hpp"

#include <algorithm>

#include "product/constraints.hpp"

namespace symbolic {
namespace {

using model::Expr;
using model::FaultKind;
using model::Node;
using model::Op;
using model::VariableId;

constexpr std::size_t most_cases = 1U << 14U;
constexpr std::size_t most_loop_exits = 1024;
constexpr std::int64_t most_rounds = 200'000;

// The offsets into a place that `offset` may be.
auto offsets(const Node& place, const Number& offset) {
  const auto first = static_cast<std::int64_t>(std::clamp<Number::Wide>(offset.min(), 0, place.extent));
  return std::views::iota(first,
                          static_cast<std::int64_t>(std::clamp<Number::Wide>(offset.max() + 1, first, place.extent)));
}

VariableId slot_at(const Node& place, std::int64_t offset) {
  return base::advance(place.as<VariableId>(), static_cast<std::size_t>(offset));
}

Bdd data_of(const Pieces& pieces, bool only_unconstrained) {
  Bdd data;
  for (const Piece& piece : pieces) {
    data |= only_unconstrained && !piece.clocks.empty() ? Bdd{} : piece.data;
  }
  return data;
}

} // namespace

void add(Pieces& pieces, Piece piece) {
  if (const auto same = std::ranges::find(pieces, piece.clocks, &Piece::clocks); same != pieces.end()) {
    same->data |= piece.data;
  } else if (!piece.data.is_false()) {
    pieces.push_back(std::move(piece));
  }
}

void subtract(Pieces& pieces, const Piece& removed) {
  for (const Piece& piece : std::exchange(pieces, {})) {
    add(pieces, {piece.data - removed.data, piece.clocks});
    product::Disjunction rest{piece.clocks};
    product::subtract(rest, removed.clocks);
    for (product::Conjunction& clocks : rest) {
      add(pieces, {piece.data & removed.data, std::move(clocks)});
    }
  }
}

void Interpreter::select(const model::Edge& edge) {
  for (const VariableId slot : edge.selects) {
    written_.erase(slot);
    if (encoding_.has(slot)) {
      alive_ &= encoding_.is_valid(slot);
    } else {
      written_[slot] = network_.variables[slot].min;
    }
  }
}

Bdd Interpreter::any_fault() const {
  Bdd result;
  for (const auto& [kind, data] : faults_) {
    result |= data;
  }
  return result;
}

Number::Cases Interpreter::cases(const Number& number, const Bdd& data) const {
  std::optional<Number::Cases> result = number.cases(data, most_cases);
  if (!result) {
    encoding_.give_up("an explicit variable or a time gets too many values from the data", number.bits());
  }
  return std::move(*result);
}

void Interpreter::leave(std::vector<Exit>& exits, const Bdd& selector, const Number& value) {
  if (Bdd data = alive_ & selector; !data.is_false()) {
    exits.push_back({selector, std::move(data), written_, value});
    alive_ -= exits.back().selector;
  }
}

Number Interpreter::join(std::vector<Exit> exits, Number value) {
  for (Exit& exit : exits | std::views::reverse) {
    if (alive_.is_false()) {
      alive_ = exit.data;
      written_ = std::move(exit.written);
      value = exit.value;
      continue;
    }
    // A scratch slot that one side has not written is dead there.
    const auto is_dead = [&](VariableId slot) {
      return network_.variables[slot].storage == model::Storage::Scratch && !encoding_.has(slot);
    };
    for (const auto& [slot, number] : exit.written) {
      if (!written_.contains(slot)) {
        written_.emplace(slot, is_dead(slot) ? number : read(slot));
      }
    }
    std::swap(written_, exit.written);
    for (auto& [slot, number] : exit.written) {
      number = !written_.contains(slot) && is_dead(slot) ? number : choose(exit.selector, read(slot), number);
    }
    written_ = std::move(exit.written);
    value = choose(exit.selector, exit.value, value);
    alive_ |= exit.data;
  }
  return value;
}

void Interpreter::fault(FaultKind kind, const Bdd& where) {
  if (const Bdd data = alive_ & where; !data.is_false()) {
    faults_[kind] |= data;
    alive_ -= data;
  }
}

Number Interpreter::read(VariableId slot) const {
  if (const auto found = written_.find(slot); found != written_.end()) {
    return found->second;
  }
  if (encoding_.has(slot)) {
    return encoding_.number(slot);
  }
  const model::Variable& variable = network_.variables[slot];
  return variable.storage == model::Storage::State ? encoding_.product().layout().value(control_, slot)
                                                   : variable.initial;
}

Number Interpreter::offset(const Expr& place) {
  return place->operands.empty() ? 0 : value(place->operands[0]);
}

Number Interpreter::read(const Expr& place) {
  const Number index = offset(place);
  std::optional<Number> result;
  for (const std::int64_t i : offsets(*place, index)) {
    result = result ? choose(equal(index, i), read(slot_at(*place, i)), *result) : read(slot_at(*place, i));
  }
  return result.value_or(0);
}

void Interpreter::write(VariableId slot, const Number& value, const Bdd& where) {
  const model::Variable& variable = network_.variables[slot];
  fault(network_.out_of_range_disables ? FaultKind::None : FaultKind::Range,
        where & value.outside(variable.min, variable.max));
  written_[slot] = choose(where, value.within(variable.min, variable.max), read(slot));
}

Number Interpreter::assign(const Node& node) {
  const Node& place = *node.operands[0];
  const Number index = offset(node.operands[0]);
  Number result = value(node.operands[1]);
  for (const std::int64_t i : offsets(place, index)) {
    write(slot_at(place, i), result, index.constant() ? all() : equal(index, i));
  }
  return result;
}

Number Interpreter::binary(const Node& node) {
  const Number a = value(node.operands[0]);
  const Number b = value(node.operands[1]);
  std::optional<Outcome> outcome = apply(node.op, a, b);
  if (!outcome) {
    const bool a_goes = b.constant() || (!a.constant() && a.bits().size() < b.bits().size());
    encoding_.give_up("a product or a quotient is too large for BDDs", (a_goes ? a : b).bits());
  }
  fault(FaultKind::Range, outcome->faults);
  return std::move(outcome->value);
}

Number Interpreter::connect(const Node& node) {
  const bool decisive = node.op == Op::Or;
  std::vector<Exit> exits;
  for (const Expr& operand : node.operands) {
    const Bdd truth = value(operand).truth();
    if (truth == Bdd::constant(decisive)) {
      return join(std::move(exits), decisive ? 1 : 0);
    }
    leave(exits, decisive ? truth : !truth, decisive ? 1 : 0);
  }
  return join(std::move(exits), decisive ? 0 : 1);
}

Number Interpreter::branch(const Node& node) {
  const Bdd condition = value(node.operands[0]).truth();
  if (condition.is_constant()) {
    return value(node.operands[condition.is_true() ? 1 : 2]);
  }
  const Bdd others = alive_ - condition;
  Store before = written_;
  alive_ &= condition;
  std::vector<Exit> exits;
  leave(exits, condition, value(node.operands[1]));
  alive_ = others;
  written_ = std::move(before);
  return join(std::move(exits), value(node.operands[2]));
}

Number Interpreter::loop(const Node& node) {
  std::vector<Exit> exits;
  while (!alive_.is_false()) {
    Table::poll();
    const Bdd condition = value(node.operands[0]).truth();
    leave(exits, !condition, 0);
    if (++rounds_ > most_rounds || exits.size() > most_loop_exits) {
      encoding_.give_up("a loop runs too many rounds for BDDs", {condition.is_constant() ? &alive_ : &condition, 1});
    }
    value(node.operands[1]);
  }
  return join(std::move(exits), 0);
}

Number Interpreter::call(const Node& node) {
  const model::Function& function = network_.functions[node.as<model::FunctionId>()];
  std::vector<Number> arguments;
  arguments.reserve(node.operands.size());
  for (const Expr& operand : node.operands) {
    arguments.push_back(value(operand));
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    write(function.parameters[i], arguments[i], all());
  }
  std::vector<Exit> outer = std::exchange(returns_, {});
  value(function.body);
  return join(std::exchange(returns_, std::move(outer)), 0);
}

Interpreter::ClockCode Interpreter::clock_operands(const Node& node) {
  const auto clock = [&](const Expr& place) {
    return apply(Op::Add, place->id, offset(place).within(0, place->extent - 1))->value;
  };
  return {{}, clock(node.operands[0]), clock(node.operands[1]), value(node.operands[2]), node.scale};
}

void Interpreter::assign_clock(const Node& node) {
  ClockCode assignment = clock_operands(node);
  const Bdd is_negative = assignment.amount.outside(0, std::max<Number::Wide>(assignment.amount.max(), 0));
  if (assignment.second.constant() != 0 && alive_.meets(is_negative)) {
    throw base::Unsupported{"a clock is set to less than another"};
  }
  fault(FaultKind::Range, is_negative);
  assignment.data = alive_;
  clock_assignments_.push_back(std::move(assignment));
}

Number Interpreter::value(const Expr& expr) {
  const Node& node = *expr;
  if (alive_.is_false()) {
    return 0;
  }
  Number result;
  switch (node.op) {
  case Op::Constant:
    return node.value;
  case Op::Variable:
    return node.operands.empty() ? read(node.as<VariableId>()) : read(expr);
  case Op::At:
    return encoding_.product().layout().location(control_, node.as<model::ProcessId>()) ==
           static_cast<model::LocationId>(node.value);
  case Op::Faulted:
    return encoding_.product().layout().fault(control_) == static_cast<FaultKind>(node.value);
  case Op::Not:
    result = value(node.operands[0]);
    return result.constant() ? Number{result.constant() == 0} : Number{!result.truth()};
  case Op::And:
  case Op::Or:
    return connect(node);
  case Op::If:
    return branch(node);
  case Op::Checked:
    result = value(node.operands[0]);
    fault(network_.faults[node.as<model::FaultId>()].kind, result.outside(node.value, node.upper));
    return result.within(node.value, node.upper);
  case Op::Assign:
    return assign(node);
  case Op::Sequence:
  case Op::Emit:
    for (const Expr& operand : node.operands) {
      result = value(operand);
    }
    if (node.op == Op::Emit) {
      notes_[node.as<model::NoteId>()] |= alive_;
      return 0;
    }
    return result;
  case Op::While:
    return loop(node);
  case Op::Call:
    return call(node);
  case Op::Return:
    result = value(node.operands[0]);
    leave(returns_, alive_, result);
    return 0;
  case Op::Raise:
    fault(network_.faults[node.as<model::FaultId>()].kind, all());
    return 0;
  case Op::AssignClock:
    assign_clock(node);
    return 0;
  case Op::Clock:
  case Op::ClockLess:
  case Op::ClockLessEqual:
  case Op::Stuck:
    throw base::Unsupported{"a clock comparison is used as a number"};
  default:
    return binary(node);
  }
}

std::vector<Interpreter::ClockCase> Interpreter::cases(const ClockCode& code, const Bdd& data) const {
  std::vector<ClockCase> result;
  for (const auto& [first, with_first] : cases(code.first, data)) {
    for (const auto& [second, with_both] : cases(code.second, with_first)) {
      for (const auto& [amount, part] : cases(code.amount, with_both)) {
        result.push_back({part, static_cast<model::ClockId>(first), static_cast<model::ClockId>(second),
                          encoding_.product().to_ticks(code.scale * amount)});
      }
    }
  }
  return result;
}

Pieces Interpreter::clock_test(const Node& node, bool negated) {
  const ClockCode operands = clock_operands(node);
  Pieces pieces;
  for (const auto& [data, left, right, bound] : cases(operands, alive_)) {
    const product::Constraint test{left, right, bound, node.op == Op::ClockLess};
    if (Piece piece{data}; product::add_constraint(negated ? test.negated() : test, piece.clocks)) {
      add(pieces, std::move(piece));
    }
  }
  return pieces;
}

// A part is read for the data that the parts before it have not decided, whatever the clocks.
Pieces Interpreter::clock_connective(const Node& node, bool stuck, bool negated) {
  const bool needs_all = (node.op == Op::And) != negated;
  Pieces result = needs_all ? Pieces{{alive_}} : Pieces{};
  Bdd decided;
  for (const Expr& operand : node.operands) {
    const Pieces part = valuations(operand, stuck, negated);
    const Bdd decides = needs_all ? alive_ - data_of(part, false) : data_of(part, true);
    decided |= decides;
    alive_ -= decides;
    for (const Piece& earlier : std::exchange(result, {})) {
      if (!needs_all) {
        add(result, {earlier.data - decides, earlier.clocks});
        continue;
      }
      for (Piece piece : part) {
        piece.clocks.insert(piece.clocks.begin(), earlier.clocks.begin(), earlier.clocks.end());
        add(result, {piece.data & earlier.data, std::move(piece.clocks)});
      }
    }
    for (const Piece& piece : needs_all ? Pieces{} : part) {
      add(result, piece);
    }
    if (alive_.is_false()) {
      break;
    }
  }
  alive_ |= decided;
  return result;
}

Pieces Interpreter::valuations(const Expr& condition, bool stuck, bool negated) {
  const Node& node = *condition;
  Pieces pieces;
  if (node.op == Op::Stuck) {
    add(pieces, {stuck != negated ? alive_ : Bdd{}});
  } else if (model::is_clock_test(condition)) {
    pieces = clock_test(node, negated);
  } else if (!model::depends_on_clocks(condition)) {
    const Bdd truth = value(condition).truth();
    add(pieces, {negated ? alive_ - truth : alive_ & truth});
  } else if (node.op == Op::And || node.op == Op::Or) {
    pieces = clock_connective(node, stuck, negated);
  } else if (node.op == Op::If) {
    const Bdd truth = value(node.operands[0]).truth();
    const Bdd others = alive_ - truth;
    alive_ &= truth;
    pieces = valuations(node.operands[1], stuck, negated);
    const Bdd done = std::exchange(alive_, others);
    for (Piece& piece : valuations(node.operands[2], stuck, negated)) {
      add(pieces, std::move(piece));
    }
    alive_ |= done;
  } else if (node.op == Op::Not) {
    pieces = valuations(node.operands[0], stuck, !negated);
  } else {
    throw base::Unsupported{"a clock comparison is used as a number"};
  }
  // A later part may have faulted for data that an earlier one admits.
  for (const Piece& piece : faults_.empty() ? Pieces{} : std::exchange(pieces, {})) {
    add(pieces, {piece.data & alive_, piece.clocks});
  }
  return pieces;
}

} // namespace symbolic
