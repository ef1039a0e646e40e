#include "zones/search.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "base/errors.hpp"

namespace zones {

Search::Search(Abstraction& abstraction, SearchOptions options, base::Budget& budget)
    : abstraction_{abstraction}, options_{options}, budget_{budget}, passed_{abstraction},
      waiting_{abstraction.system.product(), options.order} {
  for (std::size_t i = 0; i < abstraction.system.product().initial_states().size(); ++i) {
    if (options.initial.value_or(i) == i) {
      const std::vector<product::Word> key = abstraction.system.initial_key(i);
      const StateId state = passed_.find(key, product::StateTable::hash(key));
      abstraction.mover.start(shape(state));
      offer(state, passed_[state], shape(state), {static_cast<NodeId>(log_.size()), static_cast<std::uint32_t>(i)});
    }
  }
}

bool Search::run(Visitor& visitor, std::uint64_t pause_at) {
  while (visited_ < pause_at) {
    const std::optional<StateId> state = waiting_.pop();
    if (!state) {
      return true;
    }
    PassedList::Record& record = passed_[*state];
    if (record.queued == 0) {
      continue;
    }
    const dbm::Shape& shape = passed_.shape(record);
    const Key key = passed_.keys()[*state];
    const bool is_first = record.expanded == 0;
    record.queued = 0;
    record.expanded = 1;
    expanding_ = *state;
    expanded_states_ += is_first ? 1 : 0;
    take_waiting_zones(record, shape, options_.keep_zones || abstraction_.system.is_pending(key));
    abstraction_.mover.set_source(shape);
    const Expansion expansion{*state, key, shape, abstraction_.system.steps(key), batch_, is_first};
    if (!visitor.expand(expansion)) {
      return false;
    }
    find_candidates(expansion.steps);
    for (const Candidate& candidate : candidates_) {
      take_step(expansion, candidate, visitor);
    }
    for (const Handle zone : spent_) {
      zones_.release(zone, sizeof(Header) + shape.zone_bytes());
    }
    waiting_.learn(visited_, wasted_);
budget_.report("zones explored", visited_);
    budget_.poll(static_cast<std::int64_t>(batch_.size() * (1 + shape.entries() / 256)));
  }
  return false;
}

inline void Search::take_waiting_zones(PassedList::Record& record, const dbm::Shape& shape, bool keep) {
  batch_.clear();
  spent_.clear();
  for (std::size_t entry = 0; entry < record.count; ++entry) {
    Handle& zone = passed_.handle(record, shape, entry);
    if (zone == Handle::None || !header(zone).waiting) {
      continue;
    }
    header(zone).waiting = false;
    batch_.push_back(ref(zone));
    if (!keep) {
      spent_.push_back(std::exchange(zone, Handle::None));
    }
  }
  visited_ += batch_.size();
}

// In passes, so that the cache misses of all the steps overlap.
inline void Search::find_candidates(std::span<const product::Step> steps) {
  Mover& mover = abstraction_.mover;
  candidates_.clear();
  for (std::uint32_t i = 0; i < steps.size(); ++i) {
    if (!steps[i].guard.empty()) {
      mover.set_guard(steps[i].guard);
      if (std::ranges::none_of(batch_, [&](const ZoneRef& from) { return mover.admits(from.zone); })) {
        continue;
      }
    }
    const std::uint64_t hash = product::StateTable::hash(steps[i].target);
    passed_.keys().prefetch(hash);
    candidates_.push_back({.step = i, .hash = hash});
  }
  for (Candidate& candidate : candidates_) {
    candidate.target = passed_.find(steps[candidate.step].target, candidate.hash);
    passed_.prefetch(passed_[candidate.target]);
  }
}

inline void Search::take_step(const Expansion& expansion, const Candidate& candidate, Visitor& visitor) {
  Mover& mover = abstraction_.mover;
  const product::Step& step = expansion.steps[candidate.step];
  PassedList::Record& record = passed_[candidate.target];
  const dbm::Shape& shape = passed_.shape(record);
  mover.set_guard(step.guard);
  mover.set_target(shape, step.updates);
  const ZoneRef* taken = nullptr;
  for (const ZoneRef& from : batch_) {
    if ((batch_.size() == 1 || mover.admits(from.zone)) && mover.move(from.zone)) {
      taken = &from;
      if (!passed_.covers(record, shape)) {
        offer(candidate.target, record, shape, {from.node, candidate.step});
      }
      // A scan of a large bucket is long, and a batch has as many of them.
      if (record.count > 256) [[unlikely]] {
        budget_.poll(record.count / 256);
      }
    }
  }
  if (options_.report_steps && taken != nullptr) {
    visitor.take(expansion, candidate.step, candidate.target, taken->node);
  }
}

// Stores the zone in the mover's workspace, which nothing covers.
void Search::offer(StateId state, PassedList::Record& record, const dbm::Shape& shape, Link link) {
  const std::size_t bytes = sizeof(Header) + shape.zone_bytes();
  const Handle zone = zones_.allocate(bytes);
  std::byte* block = zones_[zone];
  new (block) Header{static_cast<NodeId>(log_.size())};
  std::memcpy(block + sizeof(Header), abstraction_.mover.workspace().zone(), shape.zone_bytes());
  if (options_.paths) {
    if (log_.size() == UINT32_MAX) {
      throw base::LimitReached{"the limit of four billion zones was reached"};
    }
    log_.push_back(link);
  }
  bool covers_expanded = false;
  passed_.insert(record, shape, zone, [&](Handle evicted) {
    const bool was_expanded = evicted == Handle::None || !header(evicted).waiting;
    covers_expanded |= was_expanded;
wasted_ += was_expanded ? 1 : 0;
    if (evicted != Handle::None && was_expanded && state == expanding_) {
      spent_.push_back(evicted);
    } else if (evicted != Handle::None) {
      zones_.release(evicted, bytes);
    }
  });
  if (record.queued == 0 || (covers_expanded && waiting_.favours_overtaking())) {
    record.queued = 1;
    waiting_.push(state, passed_.keys()[state], covers_expanded);
  }
}

std::vector<ZoneRef> Search::stored_zones(StateId state) {
  std::vector<ZoneRef> result(passed_[state].count);
  for (std::size_t entry = 0; entry < result.size(); ++entry) {
    result[entry] = ref(passed_.handle(passed_[state], shape(state), entry));
  }
  return result;
}

product::Path Search::path(NodeId node, std::optional<std::size_t> and_step) const {
  System& system = abstraction_.spare_system;
  std::vector<std::size_t> steps;
  if (and_step) {
    steps.push_back(*and_step);
  }
  for (; log_[base::index(node)].parent != node; node = log_[base::index(node)].parent) {
    steps.push_back(log_[base::index(node)].step);
  }
  product::Path result{.initial = log_[base::index(node)].step, .tick = system.product().tick()};
  std::vector<product::Word> key = system.initial_key(result.initial);
  result.moves.emplace_back(product::Wait{});
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    system.advance(key, *step, result.moves);
  }
  return result;
}

} // namespace zones
