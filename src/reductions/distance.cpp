#include "reductions/distance.hpp"

#include <algorithm>

namespace reductions {
namespace {

using model::Op;

// Of the operands of one And or Or; the guess is made for every step of a state.
constexpr std::size_t max_parts = 64;

std::vector<std::size_t> edges_to(const model::Process& process, std::size_t location) {
  std::vector<std::vector<std::size_t>> sources(process.locations.size());
  for (const model::Edge& edge : process.edges) {
    sources[base::index(edge.target)].push_back(base::index(edge.source));
  }
  const std::size_t never = sources.size();
  std::vector<std::size_t> distances(sources.size(), never);
  distances[location] = 0;
  std::vector<std::size_t> queue{location};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const std::size_t source : sources[queue[i]]) {
      if (distances[source] == never) {
        distances[source] = distances[queue[i]] + 1;
        queue.push_back(source);
      }
    }
  }
  return distances;
}

} // namespace

Distance::Distance(const product::Product& product, const model::Expr& goal) : op_{goal->op} {
  if (op_ == Op::And || op_ == Op::Or) {
    for (const model::Expr& operand : goal->operands | std::views::take(max_parts)) {
      parts_.emplace_back(product, operand);
    }
  } else if (op_ == Op::At) {
    location_ = product.layout().field(goal->as<model::ProcessId>());
    by_location_ = edges_to(product.network().processes[goal->as<model::ProcessId>()], goal->value);
  } else if (model::is_inert(goal) && !model::depends_on_clocks(goal)) {
    test_.emplace(product, goal);
  }
}

std::size_t Distance::operator()(product::Stepper& stepper, product::State state) const {
  if (op_ == Op::At) {
    return by_location_[location_.bits(state.data())];
  }
  if (test_) {
    return stepper.value(*test_, state) == 0 ? 1 : 0;
  }
  std::size_t result = op_ == Op::Or ? SIZE_MAX : 0;
  for (const Distance& part : parts_) {
    result = op_ == Op::Or ? std::min(result, part(stepper, state)) : result + part(stepper, state);
  }
  return result;
}

} // namespace reductions
