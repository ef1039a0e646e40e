// Runs tasks in every order, each whole before the next, without multiplying out those that commute.
// Idea: tasks that touch the same data, or suspend, form a group. Only the orders within a group are tried, by a loop
// whose size is linear; the groups run one after the other.
#pragma once

#include <deque>
#include <functional>

#include "uml_time/translation/flow.hpp"

namespace uml_time::translation {

struct Task {
  Flow flow;
  std::optional<Expr> pending; // If given, the task runs only if this holds, and its flow makes it false.
};

class Interleaver {
public:
  // Whether the tasks with these indices are never both pending.
  using Exclusion = std::function<bool(std::size_t, std::size_t)>;

  Interleaver(Builder& builder, std::string name) : builder_{builder}, name_{std::move(name)} {}

  [[nodiscard]] Flow any_order(const std::vector<Flow>& flows);
  [[nodiscard]] Flow any_order(const std::vector<Task>& tasks, const Exclusion& exclusive);

private:
  [[nodiscard]] bool commute(const Footprint& a, const Footprint& b) const;
  [[nodiscard]] Flow every_order(std::vector<Task> group);
  [[nodiscard]] Flow one_order(std::vector<Flow> groups, const std::vector<Risks>& risks);

  Builder& builder_;
  std::string name_;
  std::deque<Flow> loops_;
};

} // namespace uml_time::translation
