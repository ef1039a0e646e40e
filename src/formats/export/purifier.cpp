// Runs code on symbolic values. Each scratch slot holds an expression over the state, and loops are unrolled.
// Branches that return go on separately; the others are merged again.
#include <algorithm>

#include "formats/export/code_context.hpp"
#include "model/arithmetic.hpp"

namespace formats::writing {
namespace {

using model::VariableId;

constexpr int max_open_rounds = 128; // Of a loop whose end depends on the state.
constexpr int max_rounds = 100'000;

// c ? n + k : n as n + (c ? k : 0), so that a loop which counts does not double its result in each round.
Expr either(const Expr& condition, const Expr& then, const Expr& otherwise) {
  if (&*then == &*otherwise) {
    return then;
  }
  if (then->op == Op::Add && &*then->operands[0] == &*otherwise) {
    return model::binary(Op::Add, otherwise, model::if_then_else(condition, then->operands[1], skip()));
  }
  return model::if_then_else(condition, then, otherwise);
}

class Purifier {
public:
  explicit Purifier(CodeContext& context) : context_{context} {}

  Expr value(const Expr& expr) {
    context_.spend();
    const std::vector<Expr>& operands = expr->operands;
    switch (expr->op) {
    case Op::Variable:
      return context_.read(*expr, offset(*expr), [&](VariableId slot) { return held(slot); });
    case Op::Checked:
      return checked(value(operands[0]), operands[0], expr->value, expr->upper);
    case Op::And:
    case Op::Or:
      return connective(*expr);
    case Op::If:
      return branch(value(operands[0]), [&] { return value(operands[1]); }, [&] { return value(operands[2]); });
    case Op::Assign:
      return assign(*expr);
    case Op::Sequence:
      return sequence(*expr);
    case Op::While:
      return loop(*expr, 0);
    case Op::Call:
      return call(*expr);
    case Op::Return:
      return leave(value(operands[0]));
    case Op::Raise:
      return leave(context_.trap);
    case Op::Emit:
      return skip();
    case Op::AssignClock:
      context_.draft.refuse("a condition that assigns a clock", expr->where);
    default:
      std::vector<Expr> values;
      std::ranges::transform(operands, std::back_inserter(values), [&](const Expr& each) { return value(each); });
      return values.empty() ? expr : with_operands(*expr, std::move(values));
    }
  }

  // The value of the first exit whose condition holds, if any does.
  Expr result_of(const Expr& code, bool is_function) {
    const Frame caller = std::exchange(frame_, {});
    Expr result = value(code);
    result = is_function ? skip() : result;
    for (auto exit = frame_.exits.rbegin(); exit != frame_.exits.rend(); ++exit) {
      const bool is_last_resort = frame_.has_left && exit == frame_.exits.rbegin();
      result = is_last_resort ? exit->second : model::if_then_else(exit->first, exit->second, result);
    }
    frame_ = caller;
    return result;
  }

private:
  using Values = std::map<VariableId, Expr>;

  struct Frame {
    Expr path;             // The branches taken to get here.
    bool has_left = false; // On every run along this path.
    std::vector<std::pair<Expr, Expr>> exits;
  };

  Expr held(VariableId slot) {
    const auto found = values_.find(slot);
    return found == values_.end() ? context_.slot(slot) : found->second;
  }

  Expr checked(const Expr& operand, const Expr& original, std::int64_t min, std::int64_t max) {
    return model::if_then_else(context_.within(operand, original, min, max), operand, context_.trap);
  }

  Expr offset(const model::Node& place) {
    if (place.operands.empty()) {
      return skip();
    }
    if (context_.checks_own_index(place)) {
      const Expr index = value(place.operands[0]->operands[0]);
      return model::is_constant(index) ? checked(index, index, 0, place.extent - 1) : index;
    }
    return value(place.operands[0]);
  }

  Expr leave(const Expr& result) {
    frame_.exits.emplace_back(frame_.path, result);
    frame_.has_left = true;
    return result;
  }

  Expr branch(const Expr& condition, const std::function<Expr()>& then, const std::function<Expr()>& otherwise) {
    if (model::is_constant(condition)) {
      return model::is_true(condition) ? then() : otherwise();
    }
    context_.spend(values_.size());
    const Expr path = frame_.path;
    const Values before = values_;
    frame_.path = model::all_of({path, condition});
    const Expr first = then();
    const bool first_left = std::exchange(frame_.has_left, false);
    const Values after_first = std::exchange(values_, before);
    frame_.path = first_left ? path : model::all_of({path, model::negation(condition)});
    const Expr second = otherwise();
    frame_.path = path;
    if (frame_.has_left) {
      values_ = after_first;
    } else if (!first_left) {
      for (const auto& [slot, held_first] : after_first) {
        const auto [entry, is_new] = values_.try_emplace(slot, held_first);
        entry->second = either(condition, held_first, entry->second);
      }
    }
    frame_.has_left = frame_.has_left && first_left;
    return model::if_then_else(condition, first, second);
  }

  Expr connective(const model::Node& node) {
    const bool is_and = node.op == Op::And;
    std::vector<Expr> operands;
    for (const Expr& operand : node.operands) {
      if (model::contains(operand, Op::Raise) || model::contains(operand, Op::Assign)) {
        // Its effects happen only if it is reached.
        std::vector<Expr> data;
        std::ranges::remove_copy_if(operands, std::back_inserter(data), model::depends_on_clocks);
        const Expr reached = is_and ? model::all_of(data) : model::negation(model::any_of(data));
        branch(reached, [&] { return operands.emplace_back(value(operand)); }, skip);
      } else {
        operands.push_back(value(operand));
      }
      if (!operands.empty() && model::is_constant(operands.back()) && model::is_true(operands.back()) != is_and) {
        break;
      }
    }
    return is_and ? model::all_of(operands) : model::any_of(operands);
  }

  void store(VariableId slot, const Expr& pure, const Expr& original) {
    const model::Variable& variable = context_.variable(slot);
    values_[slot] = checked(pure, original, variable.min, variable.max);
  }

  Expr assign(const model::Node& node) {
    const model::Node& place = *node.operands[0];
    if (context_.variable(place.as<VariableId>()).storage != model::Storage::Scratch) {
      context_.draft.refuse("a condition that assigns a variable", node.where);
    }
    const Expr index = offset(place);
    Expr result = value(node.operands[1]);
    for (std::uint32_t i = 0; i < place.extent; ++i) {
      const auto write = [&] {
        store(base::advance(place.as<VariableId>(), i), result, node.operands[1]);
        return skip();
      };
      branch(equals(index, i), write, skip);
    }
    return result;
  }

  Expr sequence(const model::Node& node) {
    Expr result = skip();
    for (auto statement = node.operands.begin(); statement != node.operands.end() && !frame_.has_left; ++statement) {
      result = value(*statement);
    }
    return result;
  }

  // False if the ranges of the data rule it out.
  [[nodiscard]] bool may_hold(const Expr& condition) const {
    if (condition->op == Op::And) {
      return std::ranges::all_of(condition->operands, [&](const Expr& part) { return may_hold(part); });
    }
    if (!model::is_comparison(condition->op) || condition->op == Op::NotEqual) {
      return !model::is_false(condition);
    }
    const model::Range left = context_.ranges.of(condition->operands[0]);
    const model::Range right = context_.ranges.of(condition->operands[1]);
    if (condition->op == Op::Equal) {
      return left.min <= right.max && right.min <= left.max;
    }
    return *model::apply(condition->op, left.min, right.max) != 0 ||
           *model::apply(condition->op, left.max, right.min) != 0;
  }

  Expr loop(const model::Node& node, int open_rounds) {
    for (int round = 0; round < max_rounds && open_rounds < max_open_rounds; ++round) {
      if (frame_.has_left) {
        return skip();
      }
      const Expr condition = value(node.operands[0]);
      if (!may_hold(condition)) {
        return skip();
      }
      if (!model::is_constant(condition)) {
        const auto go_round = [&] {
          value(node.operands[1]);
          return loop(node, open_rounds + 1);
        };
        branch(condition, go_round, skip);
        return skip();
      }
      value(node.operands[1]);
    }
    context_.draft.refuse("a loop without a small bound in a condition", node.where);
  }

  Expr call(const model::Node& node) {
    const model::Function& function = context_.draft.network.functions[node.as<model::FunctionId>()];
    std::vector<Expr> arguments;
    std::ranges::transform(node.operands, std::back_inserter(arguments), [&](const Expr& each) { return value(each); });
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      store(function.parameters[i], arguments[i], node.operands[i]);
    }
    return result_of(function.body, true);
  }

  CodeContext& context_;
  Values values_;
  Frame frame_;
};

} // namespace

Expr purify(CodeContext& context, const Expr& expr) {
  Expr result = Purifier{context}.result_of(expr, false);
  // Shared subtrees are written out once for each use.
  model::visit(result, [&](const Expr&) { context.spend(); });
  return result;
}

} // namespace formats::writing
