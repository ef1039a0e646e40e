#include "reductions/images.hpp"

#include <algorithm>
#include <compare>
#include <numeric>
#include <set>
#include <tuple>

namespace reductions {
namespace {

using model::Expr;
using model::Op;

// Each image is tested in every state.
constexpr std::size_t max_nodes = 40'000;

std::strong_ordering compare(const Expr& a, const Expr& b) {
  const auto head = [](const Expr& e) {
    return std::tuple{e->op, e->id, e->extent, e->value, e->upper, e->scale.numerator(), e->scale.denominator()};
  };
  const std::strong_ordering order = head(a) <=> head(b);
  return std::is_neq(order) ? order
                            : std::lexicographical_compare_three_way(a->operands.begin(), a->operands.end(),
                                                                     b->operands.begin(), b->operands.end(), compare);
}

struct Precedes {
  bool operator()(const Expr& a, const Expr& b) const { return std::is_lt(compare(a, b)); }
};

// Whether it adds up truth values, which no order can make overflow.
bool collect_count(const Expr& expr, std::vector<Expr>& terms) {
  if (expr->op == Op::Add) {
    return collect_count(expr->operands[0], terms) && collect_count(expr->operands[1], terms);
  }
  terms.push_back(expr);
  return (expr->op == Op::At || expr->op == Op::Equal || expr->op == Op::NotEqual) && model::is_inert(expr);
}

class Mirror {
public:
  Mirror(const model::Network& network, const Symmetry& symmetry) : network_{network}, symmetry_{symmetry} {
    for (const Block& block : symmetry.blocks) {
      for (const Id& id : block.ids) {
        renamed_sorts_.insert(id.sort);
      }
    }
  }

  [[nodiscard]] bool can_rename(const Expr& expr) const {
    if (const std::optional<std::uint32_t> sort = compared_sort(expr)) {
      return std::ranges::all_of(expr->operands,
                                 [&](const Expr& side) { return model::is_constant(side) || sort_of(side) == sort; });
    }
    if (expr->op == Op::Call || expr->op == Op::Assign) {
      return false;
    }
    for (std::size_t i = 0; expr->op == Op::Variable && i < expr->extent; ++i) {
      const auto slot = base::advance(expr->as<model::VariableId>(), i);
      if (sort_of(model::variable(slot)) || (!expr->operands.empty() && is_in_block(slot))) {
        return false;
      }
    }
    return (expr->op != Op::Clock || expr->operands.empty()) &&
           std::ranges::all_of(expr->operands, [&](const Expr& operand) { return can_rename(operand); });
  }

  // With the operands of And, Or and counts in a fixed order, where their order cannot matter.
  [[nodiscard]] Expr swap(const Expr& expr, const Block& a, const Block& b) const {
    if (std::vector<Expr> terms; expr->op == Op::Add && collect_count(expr, terms)) {
      std::ranges::transform(terms, terms.begin(), [&](const Expr& term) { return swap(term, a, b); });
      std::ranges::sort(terms, Precedes{});
      return std::accumulate(terms.begin(), terms.end(), model::constant(0),
                             [](const Expr& sum, const Expr& term) { return model::binary(Op::Add, sum, term); });
    }
    model::Node node = *expr;
    const std::optional<std::uint32_t> sort = compared_sort(expr);
    for (Expr& operand : node.operands) {
      operand = sort && model::is_constant(operand) ? model::constant(swap({*sort, operand->value}, a, b))
                                                    : swap(operand, a, b);
    }
    if (node.op == Op::At) {
      node.id = static_cast<std::uint32_t>(swapped(node.as<model::ProcessId>(), a.processes, b.processes));
    } else if (node.op == Op::Variable) {
      node.id = static_cast<std::uint32_t>(swapped(node.as<model::VariableId>(), a.variables, b.variables));
    } else if (node.op == Op::Clock) {
      node.id = static_cast<std::uint32_t>(swapped(node.as<model::ClockId>(), a.clocks, b.clocks));
    } else if ((node.op == Op::And || node.op == Op::Or) && model::is_inert(expr)) {
      std::ranges::sort(node.operands, Precedes{});
    }
    return Expr{std::move(node)};
  }

private:
  static std::int64_t swap(Id id, const Block& a, const Block& b) {
    for (std::size_t i = 0; i < a.ids.size(); ++i) {
      if (a.ids[i].sort == id.sort && (id.value == a.ids[i].value || id.value == b.ids[i].value)) {
        return a.ids[i].value + b.ids[i].value - id.value;
      }
    }
    return id.value;
  }

  [[nodiscard]] bool is_in_block(model::VariableId slot) const {
    return std::ranges::any_of(symmetry_.blocks,
                               [&](const Block& block) { return std::ranges::count(block.variables, slot) > 0; });
  }

  // Of a single state variable whose values are renamed.
  [[nodiscard]] std::optional<std::uint32_t> sort_of(const Expr& expr) const {
    if (expr->op != Op::Variable || !expr->operands.empty() ||
        network_.variables[expr->as<model::VariableId>()].storage != model::Storage::State) {
      return std::nullopt;
    }
    const std::optional<std::uint32_t> sort = symmetry_.sorts[expr->as<model::VariableId>()];
    return sort && renamed_sorts_.contains(*sort) ? sort : std::nullopt;
  }

  [[nodiscard]] std::optional<std::uint32_t> compared_sort(const Expr& expr) const {
    if (expr->op != Op::Equal && expr->op != Op::NotEqual) {
      return std::nullopt;
    }
    const std::optional<std::uint32_t> left = sort_of(expr->operands[0]);
    return left ? left : sort_of(expr->operands[1]);
  }

  const model::Network& network_;
  const Symmetry& symmetry_;
  std::set<std::uint32_t> renamed_sorts_;
};

} // namespace

std::optional<std::vector<Image>> images_of(const model::Network& network, const Symmetry& symmetry, const Expr& goal) {
  const Mirror mirror{network, symmetry};
  if (!mirror.can_rename(goal)) {
    return std::nullopt;
  }
  std::vector<Image> images;
  std::set<Expr, Precedes> seen;
  std::size_t nodes = 0;
  const auto is_new = [&](const Expr& image) {
    const bool inserted = seen.insert(image).second;
    if (inserted) {
      model::visit(image, [&](const Expr&) { ++nodes; });
    }
    return inserted;
  };
  // A part that does not name faults would never be tested in a faulted state.
  const bool splits = model::is_inert(goal) && !model::contains(goal, Op::Faulted);
  for (const Expr& part : splits ? model::parts(model::push_negations(goal), Op::Or) : std::vector{goal}) {
    if (const Expr ordered = mirror.swap(part, {}, {}); is_new(ordered)) {
      images.push_back({ordered, symmetry.identity()});
    }
  }
  const auto swaps = symmetry.swaps();
  for (std::size_t i = 0; i < images.size(); ++i) {
    for (const auto& [a, b] : swaps) {
      if (const Expr image = mirror.swap(images[i].goal, symmetry.blocks[a], symmetry.blocks[b]); is_new(image)) {
        Renaming renaming = images[i].renaming;
        std::iter_swap(std::ranges::find(renaming, a), std::ranges::find(renaming, b));
        images.push_back({image, std::move(renaming)});
      }
    }
    if (nodes > max_nodes) {
      return std::nullopt;
    }
  }
  return images;
}

} // namespace reductions
