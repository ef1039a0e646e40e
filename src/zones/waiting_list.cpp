#include "zones/waiting_list.hpp"

#include <algorithm>

namespace zones {
namespace {

// Each location's place in a reverse postorder, which is topological but for the edges that close cycles.
std::vector<std::uint32_t> topological_ranks(const model::Process& process) {
  base::IdVector<model::LocationId, std::vector<model::LocationId>> successors(process.locations.size());
  for (const model::Edge& edge : process.edges) {
    successors[edge.source].push_back(edge.target);
  }
  std::vector<std::uint32_t> ranks(process.locations.size());
  std::vector<bool> seen(ranks.size());
  auto next_rank = static_cast<std::uint32_t>(ranks.size());
  std::vector<std::pair<model::LocationId, std::size_t>> stack;
  const auto enter = [&](model::LocationId location) {
    if (!seen[base::index(location)]) {
      seen[base::index(location)] = true;
      stack.emplace_back(location, 0);
    }
  };
  for (const model::LocationId root : process.locations.ids()) {
    if (process.locations[root].initial) {
      enter(root);
    }
    while (!stack.empty()) {
      auto& [location, done] = stack.back();
      if (done < successors[location].size()) {
        enter(successors[location][done++]);
      } else {
        ranks[base::index(location)] = --next_rank;
        stack.pop_back();
      }
    }
  }
  return ranks;
}

} // namespace

WaitingList::WaitingList(const product::Product& product, Order order) {
  if (const char* m = std::getenv("MODE"); m != nullptr && order == Order::Adaptive) {
    mode = std::atoi(m);
  }
  std::size_t highest = 0;
  for (const model::ProcessId id : product.network().processes.ids()) {
    rankings_.push_back({product.layout().field(id), topological_ranks(product.network().processes[id])});
    highest += rankings_.back().ranks.size();
  }
  by_rank_.resize(highest + 1);
}

void WaitingList::push(product::StateId state, Key key, bool covers_expanded) {
  if (covers_expanded && (mode & 1) != 0) {
    urgent_.push_back(state);
    return;
  }
  std::size_t rank = 0;
  if ((mode & 2) != 0) {
    for (const Ranking& ranking : rankings_) {
      rank += ranking.ranks[ranking.field.bits(key.data())];
    }
  }
  if ((mode & 8) == 0) {
    lowest_ = std::min(lowest_, rank);
  }
  by_rank_[rank].push_back(state);
}

std::optional<product::StateId> WaitingList::pop() {
  product::StateId state{};
  if (!urgent_.empty()) {
    if ((mode & 4) != 0) {
      state = urgent_.back();
      urgent_.pop_back();
    } else {
      state = urgent_.front();
      urgent_.pop_front();
    }
    return state;
  }
  for (std::size_t tried = 0; by_rank_[lowest_].empty(); ++tried) {
    if (tried == by_rank_.size()) {
      return std::nullopt;
    }
    lowest_ = lowest_ + 1 == by_rank_.size() ? 0 : lowest_ + 1;
  }
  state = by_rank_[lowest_].front();
  by_rank_[lowest_].pop_front();
  return state;
}

} // namespace zones
