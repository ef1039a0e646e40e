// Hands the waiting states out to the workers of a search, and knows when there is no work left.
// All draw on one WaitingList, a handful of states at a time, since zones are wasted when each follows an order of its
// own. A worker that finds the list empty steals from another's hand.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "zones/waiting_list.hpp"

namespace zones {

struct Counts {
  std::uint64_t states = 0; // Keys that were expanded.
  std::uint64_t stored = 0;
  std::uint64_t visited = 0;
  std::uint64_t wasted = 0; // Visited, and covered later.

  friend Counts operator+(const Counts& a, const Counts& b) {
    return {a.states + b.states, a.stored + b.stored, a.visited + b.visited, a.wasted + b.wasted};
  }
};

class Scheduler {
public:
  static constexpr std::size_t hand_size = 128;

  // A worker's share of the work, and what it has to hand in.
  class alignas(64) Hand {
  public:
    // Its owner and thieves may draw at the same time.
    [[nodiscard]] std::optional<product::StateId> draw() {
      const std::size_t place = next_.fetch_add(1, std::memory_order_relaxed);
      return place < count_ ? std::optional{states_[place]} : std::nullopt;
    }
    // For its owner: a state that it will probably draw later.
    [[nodiscard]] std::optional<product::StateId> peek(std::size_t ahead) const {
      const std::size_t place = next_.load(std::memory_order_relaxed) + ahead;
      return place < count_ ? std::optional{states_[place]} : std::nullopt;
    }

    std::vector<WaitingList::Entry> found;
    Counts counts;

  private:
    friend class Scheduler;
    std::atomic<std::size_t> next_ = 0;
    std::size_t count_ = 0;
    bool is_busy_ = false;
    std::array<product::StateId, hand_size> states_{};
  };

  enum class Deal : std::uint8_t { Work, Wait, Paused, Finished };

  Scheduler(const product::Product& product, Order order) : waiting_{product, order} {}

  // While no worker runs.
  [[nodiscard]] Hand& add_hand() { return hands_.emplace_back(); }
  [[nodiscard]] const WaitingList& waiting() const { return waiting_; }

  // Takes in what the worker found and counted. Then, unless `pause_at` zones have been visited in all, it refills the
  // hand, which must be empty.
  [[nodiscard]] Deal exchange(Hand& hand, std::uint64_t pause_at);
  // Takes in the counts of a worker that stops for good.
  void retire(Hand& hand);

  // As far as they have been handed in.
  [[nodiscard]] Counts counts() const;

private:
  void steal(Hand& thief);

  mutable std::mutex mutex_;
  WaitingList waiting_;
  std::deque<Hand> hands_;
  Counts counts_;
};

} // namespace zones
