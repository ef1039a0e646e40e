#include "zones/scheduler.hpp"

#include <algorithm>
#include <utility>

namespace zones {

Scheduler::Deal Scheduler::exchange(Hand& hand, std::uint64_t pause_at) {
  const std::scoped_lock lock{mutex_};
  for (const WaitingList::Entry& entry : hand.found) {
    waiting_.push(entry);
  }
  hand.found.clear();
  counts_ = counts_ + std::exchange(hand.counts, {});
  waiting_.learn(counts_.visited, counts_.wasted);
  hand.count_ = 0;
  hand.next_.store(0, std::memory_order_relaxed);
  const bool is_paused = counts_.visited >= pause_at;
  if (!is_paused) {
    hand.count_ = waiting_.pop(hand.states_, hands_.size());
    if (hand.count_ == 0) {
      steal(hand);
    }
  }
  hand.is_busy_ = hand.count_ > 0;
  if (hand.is_busy_) {
    return Deal::Work;
  }
  if (waiting_.is_empty() && std::ranges::none_of(hands_, &Hand::is_busy_)) {
    return Deal::Finished;
  }
  return is_paused ? Deal::Paused : Deal::Wait;
}

// Half of what the first busy worker has left. Hands are refilled only under the lock, which the thief holds.
void Scheduler::steal(Hand& thief) {
  for (Hand& victim : hands_) {
    const std::size_t left = victim.count_ - std::min(victim.count_, victim.next_.load(std::memory_order_relaxed));
    for (std::size_t i = 0; i < (left + 1) / 2; ++i) {
      if (const std::optional<product::StateId> state = victim.draw()) {
        thief.states_[thief.count_++] = *state;
      }
    }
    if (thief.count_ > 0) {
      return;
    }
  }
}

void Scheduler::retire(Hand& hand) {
  const std::scoped_lock lock{mutex_};
  counts_ = counts_ + std::exchange(hand.counts, {});
}

Counts Scheduler::counts() const {
  const std::scoped_lock lock{mutex_};
  return counts_;
}

} // namespace zones
