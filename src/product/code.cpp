#include "product/code.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "model/arithmetic.hpp"
#include "product/constraints.hpp"

namespace product {
namespace {

using model::Expr;
using model::Fault;
using model::Op;
using model::Storage;
using Value = std::int64_t;
using Function = Value (*)(const Code&, Frame&);

Value run_constant(const Code& code, Frame& /*frame*/) {
  return code.value;
}

Value run_field(const Code& code, Frame& frame) {
  return code.slot.field.get(frame.state);
}

Value run_scratch(const Code& code, Frame& frame) {
  return frame.scratch[base::index(code.slot.id)];
}

Value run_any(const Code& code, Frame& frame) {
  return code(frame);
}

// The word's masked bits are in the slot's field, unshifted.
Value run_bit_test(const Code& code, Frame& frame) {
  return (frame.state[code.slot.field.word] & code.slot.field.mask) == static_cast<Word>(code.value);
}

Value load(const Slot& slot, const Frame& frame) {
  if (slot.storage == Storage::State) {
    return slot.field.get(frame.state);
  }
  return slot.storage == Storage::Scratch ? frame.scratch[base::index(slot.id)] : slot.initial;
}

Value store(const Slot& slot, Value value, const Code& code, Frame& frame) {
  if (value < slot.min || value > slot.max) [[unlikely]] {
    frame.raise({Fault::Cause::OutOfRange, static_cast<std::uint32_t>(slot.id), value, &*code.expr});
  } else if (slot.storage == Storage::State) {
    slot.field.set(frame.state, value);
  } else {
    frame.scratch[base::index(slot.id)] = value;
  }
  return value;
}

// After a fault the offset is arbitrary, so it is kept inside the array; `value` is the last offset.
const Slot& element(const Code& code, Frame& frame) {
  return code.array[std::min(static_cast<Word>((*code.first)(frame)), static_cast<Word>(code.value))];
}

Value run_element(const Code& code, Frame& frame) {
  return load(element(code, frame), frame);
}

Value run_assign(const Code& code, Frame& frame) {
  return store(code.slot, (*code.second)(frame), code, frame);
}

Value run_assign_element(const Code& code, Frame& frame) {
  const Slot& slot = element(code, frame);
  return store(slot, (*code.second)(frame), code, frame);
}

template <Op Operator, Function Left, Function Right>
Value run_binary(const Code& code, Frame& frame) {
  const Value a = Left(*code.first, frame);
  const Value b = Right(*code.second, frame);
  if (const auto result = model::apply(Operator, a, b)) [[likely]] {
    return *result;
  }
  frame.raise(model::arithmetic_fault(*code.expr, b));
  return 0;
}

template <Function Left, Function Right>
Function binary_function(Op op) {
  constexpr auto first = static_cast<std::size_t>(Op::Add);
  constexpr auto table = []<std::size_t... I>(std::index_sequence<I...>) {
    return std::array<Function, sizeof...(I)>{run_binary<static_cast<Op>(first + I), Left, Right>...};
  }(std::make_index_sequence<static_cast<std::size_t>(Op::GreaterEqual) - first + 1>{});
  return table[static_cast<std::size_t>(op) - first];
}

template <Function Left>
Function binary_function(Op op, const Code& right) {
  return right.function == run_constant ? binary_function<Left, run_constant>(op) : binary_function<Left, run_any>(op);
}

Value run_not(const Code& code, Frame& frame) {
  return (*code.first)(frame) == 0;
}

template <bool Decisive>
Value run_connective(const Code& code, Frame& frame) {
  for (const Code* operand : code.list) {
    if (((*operand)(frame) != 0) == Decisive) {
      return Decisive;
    }
  }
  return !Decisive;
}

Value run_if(const Code& code, Frame& frame) {
  return (*code.list[(*code.first)(frame) != 0 ? 1 : 2])(frame);
}

Value run_checked(const Code& code, Frame& frame) {
  const Value value = (*code.first)(frame);
  if (value < code.slot.min || value > code.slot.max) [[unlikely]] {
    frame.raise({.id = code.expr->id, .value = value, .node = &*code.expr});
  }
  return value;
}

Value run_sequence(const Code& code, Frame& frame) {
  Value last = 0;
  for (const Code* statement : code.list) {
    last = (*statement)(frame);
    if (frame.unwinding) {
      break;
    }
  }
  return last;
}

Value run_while(const Code& code, Frame& frame) {
  while (!frame.unwinding && (*code.first)(frame) != 0) {
    if (++frame.rounds > model::max_loop_rounds) {
      frame.raise({.cause = Fault::Cause::EndlessLoop, .node = &*code.expr});
    }
    (*code.second)(frame);
  }
  return 0;
}

// An argument may call the same function, so all are evaluated before any parameter is set.
Value run_call(const Code& code, Frame& frame) {
  const std::size_t mark = frame.scratch.size();
  for (const Code* argument : code.list) {
    const Value value = (*argument)(frame);
    frame.scratch.push_back(value);
  }
  for (std::size_t i = 0; i < code.list.size(); ++i) {
    store(code.array[i], frame.scratch[mark + i], code, frame);
  }
  frame.scratch.resize(mark);
  (*code.second)(frame);
  return std::exchange(frame.unwinding, frame.fault.has_value()) ? frame.returned : 0;
}

Value run_return(const Code& code, Frame& frame) {
  frame.returned = (*code.first)(frame);
  frame.unwinding = true;
  return 0;
}

Value run_raise(const Code& code, Frame& frame) {
  frame.raise({.id = code.expr->id, .node = &*code.expr});
  return 0;
}

Value run_emit(const Code& code, Frame& frame) {
  EmittedNote note{code.expr->as<model::NoteId>(), {}};
  for (const Code* argument : code.list) {
    note.arguments.push_back((*argument)(frame));
  }
  if (!frame.fault) {
    frame.notes.push_back(std::move(note));
  }
  return 0;
}

void assign_clock(Frame& frame, ClockUpdate update, const model::Node& node) {
  const ClockUpdate total = compose(frame.updates, update);
  if (total.offset < 0) {
    const Fault fault{Fault::Cause::NegativeClock, static_cast<std::uint32_t>(update.clock), 0, &node};
    frame.if_needs_fail = fault;
    if (!add_constraint({model::zero_clock, total.source, total.offset}, frame.needs)) {
      frame.raise(fault);
    }
  }
}

// `value` is the unit of the amount, in ticks.
Value run_assign_clock(const Code& code, Frame& frame) {
  const auto target = static_cast<model::ClockId>((*code.list[0])(frame));
  const auto source = static_cast<model::ClockId>((*code.list[1])(frame));
  const Value amount = (*code.list[2])(frame);
  if (!frame.fault) {
    assign_clock(frame, {target, source, checked_ticks(amount, code.value)}, *code.expr);
  }
  return 0;
}

class PackedMachine : public model::Machine {
public:
  PackedMachine(const Product& product, Frame& frame) : product_{product}, frame_{frame} {}

  [[nodiscard]] Value read(model::VariableId slot) const override {
    return is_scratch(slot) ? frame_.scratch[base::index(slot)] : product_.layout().value(state(), slot);
  }
  void write(model::VariableId slot, Value value) override {
    if (is_scratch(slot)) {
      frame_.scratch[base::index(slot)] = value;
    } else {
      product_.layout().field(slot).set(frame_.state, value);
    }
  }
  [[nodiscard]] model::LocationId location(model::ProcessId process) const override {
    return product_.layout().location(state(), process);
  }
  [[nodiscard]] model::FaultKind fault() const override { return product_.layout().fault(state()); }
  void emit(model::NoteId note, std::span<const Value> arguments) override {
    if (product_.options().tell) {
      frame_.notes.push_back({note, {arguments.begin(), arguments.end()}});
    }
  }
  void assign_clock(model::ClockId target, model::ClockId source, Value amount, const model::Node& node) override {
    product::assign_clock(frame_, {target, source, product_.to_ticks(node.scale * amount)}, node);
    if (frame_.fault) {
      throw Fault{*frame_.fault};
    }
  }

private:
  [[nodiscard]] State state() const { return {frame_.state, product_.layout().words()}; }
  [[nodiscard]] bool is_scratch(model::VariableId slot) const {
    return product_.network().variables[slot].storage == Storage::Scratch;
  }

  const Product& product_;
  Frame& frame_;
};

Value run_plainly(const Code& code, Frame& frame) {
  const Product& product = code.compiler->product();
  PackedMachine machine{product, frame};
  try {
    return frame.fault ? 0 : model::evaluate(product.network(), code.expr, machine);
  } catch (const Fault& fault) {
    frame.raise(fault);
    return 0;
  }
}

void make_bit_test(Code& code, Bits bits) {
  code.function = run_bit_test;
  code.slot.field = {.word = bits.word, .mask = bits.mask};
  code.value = static_cast<Value>(bits.value);
}

} // namespace

Compiler::Compiler(const Product& product) : product_{product} {}

const Code* Compiler::compile(const Expr& expr) {
  if (expr->op == Op::Clock) {
    // A clock compiles to its id.
    const Expr first = model::constant(expr->id);
    return compile(expr->operands.empty() ? first : model::binary(Op::Add, first, expr->operands[0]));
  }
  Code code =
      product_.options().plain ? Code{.function = run_plainly, .expr = expr, .compiler = this} : translate(expr);
  return &code_.emplace_back(std::move(code));
}

Code Compiler::translate(const Expr& expr) {
  Code code{.expr = expr};
  if (const auto bits = as_test(expr); bits && expr->op != Op::Variable) {
    make_bit_test(code, *bits);
    return code;
  }
  const auto with_operands = [&](Function function) {
    code.function = function;
    translate_operands(code);
  };
  switch (expr->op) {
  case Op::Constant:
    code.function = run_constant;
    code.value = expr->value;
    break;
  case Op::Variable:
    translate_variable(code);
    break;
  case Op::Not:
    with_operands(run_not);
    break;
  case Op::And:
    translate_conjunction(code);
    break;
  case Op::Or:
    with_operands(run_connective<true>);
    break;
  case Op::If:
    with_operands(run_if);
    break;
  case Op::Checked:
    with_operands(run_checked);
    code.slot = {.min = expr->value, .max = expr->upper};
    break;
  case Op::Assign:
    translate_assignment(code);
    break;
  case Op::Sequence:
    with_operands(run_sequence);
    break;
  case Op::While:
    with_operands(run_while);
    break;
  case Op::Call:
    translate_call(code);
    break;
  case Op::Return:
    with_operands(run_return);
    break;
  case Op::Raise:
    code.function = run_raise;
    break;
  case Op::Emit:
    if (product_.options().tell) {
      with_operands(run_emit);
      break;
    }
    // The arguments still run, for their faults.
    return translate(model::sequence({model::sequence(expr->operands), model::constant(0)}));
  case Op::AssignClock: {
    const auto [amount, unit] = in_ticks(*expr);
    code = {.function = run_assign_clock,
            .value = unit,
            .list = {compile(expr->operands[0]), compile(expr->operands[1]), compile(amount)},
            .expr = expr};
    break;
  }
  default:
    translate_binary(code);
  }
  return code;
}

std::pair<Expr, Ticks> Compiler::in_ticks(const model::Node& node) const {
  const Expr& amount = node.operands[2];
  if (model::is_constant(amount)) {
    return {model::constant(product_.to_ticks(node.scale * amount->value)), 1};
  }
  return {amount, product_.to_ticks(node.scale)};
}

void Compiler::translate_operands(Code& code) {
  for (const Expr& operand : code.expr->operands) {
    code.list.push_back(compile(operand));
  }
  code.first = code.list.empty() ? nullptr : code.list[0];
  code.second = code.list.size() < 2 ? nullptr : code.list[1];
}

void Compiler::translate_binary(Code& code) {
  const Op op = code.expr->op;
  if (!model::is_binary(op)) {
    throw std::logic_error{"a condition on clocks where only data may be read"};
  }
  translate_operands(code);
  if (code.first->function == run_field) {
    code.function = binary_function<run_field>(op, *code.second);
  } else if (code.first->function == run_scratch) {
    code.function = binary_function<run_scratch>(op, *code.second);
  } else {
    code.function = binary_function<run_any>(op, *code.second);
  }
}

void Compiler::translate_variable(Code& code) {
  const model::Node& place = *code.expr;
  code.slot = slot_of(place.as<model::VariableId>());
  if (!place.operands.empty()) {
    code.function = run_element;
    translate_element(code, place);
  } else if (code.slot.storage == Storage::Constant) {
    code.function = run_constant;
    code.value = code.slot.initial;
  } else {
    code.function = code.slot.storage == Storage::State ? run_field : run_scratch;
  }
}

void Compiler::translate_assignment(Code& code) {
  const model::Node& place = *code.expr->operands[0];
  code.function = run_assign;
  code.slot = slot_of(place.as<model::VariableId>());
  code.second = compile(code.expr->operands[1]);
  if (!place.operands.empty()) {
    code.function = run_assign_element;
    translate_element(code, place);
  }
}

void Compiler::translate_element(Code& code, const model::Node& place) {
  std::vector<Slot>& slots = arrays_[std::uint64_t{place.id} << 32U | place.extent];
  for (std::size_t i = slots.size(); i < place.extent; ++i) {
    slots.push_back(slot_of(base::advance(place.as<model::VariableId>(), i)));
  }
  code.array = slots.data();
  code.value = place.extent - 1;
  code.first = compile(place.operands[0]);
}

void Compiler::translate_call(Code& code) {
  const auto id = code.expr->as<model::FunctionId>();
  if (!functions_.contains(id)) {
    const model::Function& function = product_.network().functions[id];
    CompiledFunction compiled{.body = compile(function.body)};
    for (const model::VariableId parameter : function.parameters) {
      compiled.parameters.push_back(slot_of(parameter));
    }
    functions_.emplace(id, std::move(compiled));
  }
  translate_operands(code);
  code.function = run_call;
  code.second = functions_[id].body;
  code.array = functions_[id].parameters.data();
}

// Neighbouring tests of one word merge.
void Compiler::translate_conjunction(Code& code) {
  std::optional<Bits> merged;
  const auto flush = [&] {
    if (merged) {
      make_bit_test(code_.emplace_back(), *std::exchange(merged, std::nullopt));
      code.list.push_back(&code_.back());
    }
  };
  for (const Expr& operand : code.expr->operands) {
    const auto bits = as_test(operand);
    if (bits && merged && merged->merge(*bits)) {
      continue;
    }
    flush();
    merged = bits;
    if (!bits) {
      code.list.push_back(compile(operand));
    }
  }
  if (merged && code.list.empty()) {
    make_bit_test(code, *merged);
    return;
  }
  flush();
  code.function = run_connective<false>;
}

Slot Compiler::slot_of(model::VariableId id) const {
  const model::Variable& variable = product_.network().variables[id];
  return {product_.layout().field(id), variable.min, variable.max, variable.initial, id, variable.storage};
}

std::optional<Bits> Compiler::bits_for(const Expr& place, Value value) const {
  if (place->op != Op::Variable || !place->operands.empty() || product_.options().plain) {
    return std::nullopt;
  }
  const Slot slot = slot_of(place->as<model::VariableId>());
  const bool fits = slot.storage == Storage::State && value >= slot.min && value <= slot.max;
  return fits ? std::optional{bits_of(slot.field, value)} : std::nullopt;
}

std::optional<Bits> Compiler::as_test(const Expr& expr) const {
  if (product_.options().plain) {
    return std::nullopt;
  }
  // Of a variable with two values, "not the one" is "the other".
  const auto other_than = [&](const Expr& place, Value value) -> std::optional<Bits> {
    if (!bits_for(place, value)) {
      return std::nullopt;
    }
    const Slot slot = slot_of(place->as<model::VariableId>());
    return slot.field.mask == 1 ? bits_for(place, value == slot.min ? slot.max : slot.min) : std::nullopt;
  };
  switch (expr->op) {
  case Op::At:
    return bits_of(product_.layout().field(expr->as<model::ProcessId>()), expr->value);
  case Op::Faulted:
    return bits_of(product_.layout().fault_field(), expr->value);
  case Op::Variable:
    return other_than(expr, 0);
  case Op::Not:
    return bits_for(expr->operands[0], 0);
  case Op::Equal:
  case Op::NotEqual:
    if (model::is_constant(expr->operands[1])) {
      const Value value = expr->operands[1]->value;
      return expr->op == Op::Equal ? bits_for(expr->operands[0], value) : other_than(expr->operands[0], value);
    }
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

std::optional<Bits> Compiler::as_assignment(const Expr& expr) const {
  return expr->op == Op::Assign && model::is_constant(expr->operands[1])
             ? bits_for(expr->operands[0], expr->operands[1]->value)
             : std::nullopt;
}

} // namespace product
