// Sets of states in the model's own names.
#pragma once

#include <string>

#include "backward/graph.hpp"

namespace quotient {

class Legend {
public:
  explicit Legend(const backward::Graph& graph);

  // Such as "P.idle, n = 2: x < 3 && y - x <= 1".
  [[nodiscard]] std::string describe(backward::NodeId node, const dbm::Federation& valuations);

private:
  [[nodiscard]] std::string discrete_text(backward::NodeId node);
  [[nodiscard]] std::string zone_text(backward::NodeId node, const dbm::Zone& zone) const;

  const backward::Graph& graph_;
  const model::Network& network_;
  product::Stepper stepper_;
  std::vector<std::pair<std::string, product::Predicate>> vertices_;
};

} // namespace quotient
