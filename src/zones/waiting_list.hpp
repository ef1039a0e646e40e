#pragma once

#include <cstdlib>
#include <deque>
#include <optional>
#include <vector>

#include "product/state_table.hpp"
#include "zones/system.hpp"

namespace zones {

enum class Order : std::uint8_t { Adaptive, BreadthFirst };

class WaitingList {
public:
  WaitingList(const product::Product& product, Order order);

  void push(product::StateId state, Key key, bool covers_expanded);
  [[nodiscard]] std::optional<product::StateId> pop();

  int mode = 0;

private:
  struct Ranking {
    product::Field field;
    std::vector<std::uint32_t> ranks;
  };
  std::vector<Ranking> rankings_;
  std::deque<product::StateId> urgent_;
  std::vector<std::deque<product::StateId>> by_rank_;
  std::size_t lowest_ = 0;
};

} // namespace zones
