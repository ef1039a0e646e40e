// The order in which discrete states are expanded. Work on a zone that a later one covers is wasted, and larger
// zones tend to come by the longer routes; so states wait by the topological rank of their locations. No one way of
// using the ranks is best on all models, so the list measures the waste and changes its way while that is high.
// Paper: Herbreteau and Tran, Improving search order for reachability testing in timed automata, FORMATS 2015.
#pragma once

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

  // `overtakes` says that the state has a new zone which covers an expanded one. Such a state may be pushed though it
  // is waiting already, and then comes out twice.
  void push(product::StateId state, Key key, bool overtakes);
  [[nodiscard]] bool favours_overtaking() const { return way_ == Way::OvertakingFirst; }
  [[nodiscard]] std::optional<product::StateId> pop();

  // The totals so far: zones expanded, and those among them that were covered later.
  void learn(std::uint64_t visited, std::uint64_t wasted) {
    if (visited >= window_end_) {
      adapt(visited, wasted);
    }
  }

private:
  enum class Way : std::uint8_t {
    Sweep,           // Up through the ranks, and round again.
    LowestFirst,     // Always the lowest rank.
    OvertakingFirst, // A sweep, but what overtakes goes to the front.
  };
  struct Ranking {
    product::Field field;
    std::vector<std::uint32_t> ranks;
  };

  void adapt(std::uint64_t visited, std::uint64_t wasted);

  std::vector<Ranking> rankings_; // None in breadth-first order.
  std::deque<product::StateId> front_;
  std::vector<std::deque<product::StateId>> by_rank_;
  std::size_t rank_ = 0; // Where pop() looks first.
  std::size_t ranked_ = 0;
  Way way_ = Way::Sweep;
  std::uint64_t window_end_ = 0;
  std::uint64_t visited_before_ = 0;
  std::uint64_t wasted_before_ = 0;
};

} // namespace zones
