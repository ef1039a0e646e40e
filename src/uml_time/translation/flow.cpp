#include "uml_time/translation/flow.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace uml_time::translation {
namespace {

using Kind = Flow::Node::Kind;

constexpr std::size_t heaviest_copy = 12;

Expr compare(Op comparison, model::ClockId clock, const Expr& bound, base::Rational scale) {
  return model::compare_clocks(comparison, model::clock(clock), model::clock(model::zero_clock), bound, scale);
}

bool is_plain_option(const Option& option) {
  return option.selects.empty() && option.flow.is_plain() && !model::depends_on_clocks(option.guard);
}

} // namespace

Expr Span::has_begun(model::ClockId clock) const {
  return compare(Op::GreaterEqual, clock, lower, scale);
}

Expr Span::has_run_out(model::ClockId clock) const {
  return upper ? compare(Op::GreaterEqual, clock, *upper, scale) : constant(0);
}

Expr Span::invariant(model::ClockId clock) const {
  return upper ? compare(Op::LessEqual, clock, *upper, scale) : constant(1);
}

Flow::Flow(Expr statement) : Flow{Node{.statement = std::move(statement), .weight = 1}} {}

Flow::Flow(Node node) : node_{std::make_shared<const Node>(std::move(node))} {}

bool Flow::is_plain() const {
  return node_->kind == Kind::Plain;
}

bool Flow::does_nothing() const {
  return is_plain() && model::is_inert(node_->statement);
}

// Nested sequences stay whole, so that the layout knows them again.
Flow in_turn(const std::vector<Flow>& flows) {
  Flow::Node node{.kind = Kind::Sequence};
  std::vector<Expr> statements;
  for (const Flow& flow : flows) {
    if (!flow.does_nothing()) {
      node.parts.push_back(flow);
      node.weight += flow->weight;
      statements.push_back(flow->statement);
    }
  }
  if (node.parts.size() == 1) {
    return node.parts.front();
  }
  return std::ranges::all_of(node.parts, &Flow::is_plain) ? Flow{sequence(statements)} : Flow{std::move(node)};
}

Flow one_of(std::vector<Option> options) {
  std::erase_if(options, [](const Option& option) { return model::is_false(option.guard); });
  const auto whole = [](const Option& option) { return in_turn({option.binding, option.flow}); };
  if (options.size() == 1 && options[0].selects.empty() && model::is_true(options[0].guard)) {
    return whole(options[0]);
  }
  if (options.size() == 2 && std::ranges::all_of(options, is_plain_option) &&
      options[1].guard == negation(options[0].guard)) {
    return model::if_then_else(options[0].guard, whole(options[0])->statement, whole(options[1])->statement);
  }
  std::size_t weight = 1;
  for (const Option& option : options) {
    weight += option.flow->weight;
  }
  return Flow{Flow::Node{.kind = Kind::Choice, .options = std::move(options), .weight = weight}};
}

Flow provided(const Expr& condition) {
  return one_of({{condition}});
}

Flow branch(const Expr& condition, const Flow& then, const Flow& otherwise) {
  return one_of({{condition, then}, {negation(condition), otherwise}});
}

Flow by_value(const Expr& key, const std::map<std::int64_t, Flow>& cases, const Flow& otherwise) {
  std::map<std::int64_t, Expr> plain;
  std::vector<Option> options;
  std::vector<Expr> others;
  for (const auto& [value, flow] : cases) {
    if (flow.is_plain() && otherwise.is_plain()) {
      plain.emplace(value, flow->statement);
    } else {
      options.push_back({equals(key, value), flow});
      others.push_back(negation(options.back().guard));
    }
  }
  options.push_back({all_of(others), plain.empty() ? otherwise : look_up(key, plain, otherwise->statement)});
  return one_of(std::move(options));
}

Flow pause(Pause pause) {
  return Flow{Flow::Node{.kind = Kind::Pause, .pause = std::move(pause), .weight = 1}};
}

Flow go(PlaceId place) {
  return Flow{Flow::Node{.kind = Kind::Go, .place = place}};
}

Flow label(const Flow& target) {
  return Flow{Flow::Node{.kind = Kind::Label, .target = &target, .weight = heaviest_copy}};
}

Flow shared(Builder& builder, const std::string& name, const Flow& flow) {
  if (flow.is_plain()) {
    return builder.shared_statement(name, flow->statement);
  }
  return flow->weight <= heaviest_copy ? flow : Flow{Flow::Node{.kind = Kind::Routine, .parts = {flow}, .weight = 1}};
}

Footprint::Footprint(Builder& builder, const Flow& flow) {
  std::set<const Flow::Node*> seen;
  std::vector<const Flow::Node*> waiting;
  const auto follow = [&](const Flow& part) {
    if (seen.insert(&*part).second) {
      waiting.push_back(&*part);
    }
  };
  const auto add = [&](const Expr& expr) {
    accesses.add(builder.network(), expr);
    risks |= builder.risks(expr);
  };
  follow(flow);
  while (!waiting.empty()) {
    const Flow::Node& node = *waiting.back();
    waiting.pop_back();
    add(node.statement);
    suspends = suspends || node.kind == Kind::Pause;
    std::ranges::for_each(node.parts, follow);
    for (const Option& option : node.options) {
      add(option.guard);
      add(option.binding);
      follow(option.flow);
    }
    if (node.target != nullptr) {
      follow(*node.target);
    }
  }
}

} // namespace uml_time::translation
