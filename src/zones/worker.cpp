#include "zones/worker.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "base/errors.hpp"

namespace zones {

Worker::Worker(Graph& graph, Abstraction& abstraction, std::size_t number, base::Budget budget,
               std::function<void()> make_room)
    : graph_{graph}, options_{graph.options}, abstraction_{abstraction}, number_{number}, budget_{std::move(budget)},
      passed_{graph.passed, abstraction, std::move(make_room)}, hand_{graph.scheduler.add_hand()}, zones_{graph.zones} {
  sieve_ = [this](std::span<const product::Constraint> guard) {
    budget_.poll();
    const bool passes = std::ranges::any_of(
        batch_, [&](const ZoneRef& from) { return abstraction_.mover.may_admit(guard, from.zone); });
    is_sieved_ |= !passes;
    return passes;
  };
}

void Worker::add_initial_state(std::size_t initial) {
  const std::vector<product::Word> key = abstraction_.system.initial_key(initial);
  if (options_.outbox != nullptr && !options_.outbox->keeps(key)) {
    return;
  }
  const StateId state = passed_.find(key, product::hash_key(key));
  Record& record = graph_.passed.record(state);
  abstraction_.mover.start(passed_.shape(record));
  if (!passed_.covers(record, passed_.shape(record))) {
    store(state, record, passed_.shape(record), {next_node(), static_cast<std::uint32_t>(initial)});
  }
}

void Worker::adopt(Key key, const std::byte* zone, Link link, std::size_t rank) {
  const StateId state = passed_.find(key, product::hash_key(key));
  Record& record = graph_.passed.record(state);
  const dbm::Shape& shape = passed_.shape(record);
  if (!abstraction_.mover.load(shape, zone) || passed_.covers(record, shape)) {
    return;
  }
  if (options_.paths) {
    graph_.link(next_node()) = {link.parent, static_cast<std::uint32_t>(Link::first_rank + rank)};
    link.parent = NodeId{next_node_++};
  }
  store(state, record, shape, link);
  budget_.poll();
}

bool Worker::expand(StateId state, Visitor& visitor) {
  prefetch_next_states();
  Record& record = graph_.passed.record(state);
  const dbm::Shape& shape = passed_.shape(record);
  const Key key = graph_.passed[state];
  const bool keep = options_.keep_zones || abstraction_.system.is_pending(key);
  bool is_first = false;
  {
    const RecordLock lock = passed_.lock(record);
    if (!std::exchange(record.queued, false)) {
      return true;
    }
    is_first = !std::exchange(record.expanded, true);
    take_waiting_zones(record, shape, keep);
  }
  hand_.counts.states += is_first ? 1 : 0;
  hand_.counts.visited += batch_.size();
  abstraction_.mover.set_source(shape);
  is_sieved_ = false;
  const std::span<const product::Step> steps = abstraction_.system.steps(key, sieve_);
  const Expansion expansion{state, key, shape, steps, batch_, is_first, is_sieved_, number_, abstraction_, budget_};
  if (!visitor.expand(expansion)) {
    return false;
  }
  find_candidates(expansion, visitor);
  for (const Candidate& candidate : candidates_) {
    take_step(expansion, candidate, visitor);
  }
  put_back_batch(record, shape, keep);
  budget_.poll(static_cast<std::int64_t>(batch_.size() * (1 + shape.entries() / 256) + steps.size() / 4));
  return true;
}

inline void Worker::prefetch_next_states() const {
  if (const std::optional<StateId> later = hand_.peek(3)) {
    __builtin_prefetch(&graph_.passed.record(*later));
  }
  if (const std::optional<StateId> next = hand_.peek(0)) {
    passed_.prefetch(graph_.passed.record(*next));
  }
}

inline void Worker::take_waiting_zones(const Record& record, const dbm::Shape& shape, bool keep) {
  batch_.clear();
  batch_handles_.clear();
  for (std::size_t entry = 0; entry < record.count; ++entry) {
    Handle& zone = passed_.handle(record, shape, entry);
    if (zone == Handle::None || header(zone).stage != Stage::Waiting) {
      continue;
    }
    header(zone).stage = Stage::Expanding;
    ZoneRef& ref = batch_.emplace_back();
    ref.zone = zones_[zone] + sizeof(Header);
    ref.node = header(zone).node;
    batch_handles_.push_back(zone);
    zone = keep ? zone : Handle::None;
  }
}

inline void Worker::put_back_batch(Record& record, const dbm::Shape& shape, bool keep) {
  if (keep) {
    const RecordLock lock = passed_.lock(record);
    std::erase_if(batch_handles_,
                  [&](Handle zone) { return std::exchange(header(zone).stage, Stage::Kept) != Stage::Evicted; });
  }
  for (const Handle zone : batch_handles_) {
    zones_.release(zone, sizeof(Header) + shape.zone_bytes());
  }
}

// In passes, so that the cache misses of all the steps overlap.
inline void Worker::find_candidates(const Expansion& expansion, Visitor& visitor) {
  const std::span<const product::Step> steps = expansion.steps;
  Mover& mover = abstraction_.mover;
  candidates_.clear();
  for (std::uint32_t i = 0; i < steps.size(); ++i) {
    if (!steps[i].guard.empty()) {
      mover.set_guard(steps[i].guard);
      if (std::ranges::none_of(batch_, [&](const ZoneRef& from) { return mover.admits(from.zone); })) {
        continue;
      }
    }
    if (options_.outbox != nullptr && !options_.outbox->keeps(steps[i].target)) [[unlikely]] {
      send(expansion, i, visitor);
      continue;
    }
    Candidate& candidate = candidates_.emplace_back();
    candidate.step = i;
    candidate.hash = product::hash_key(steps[i].target);
    passed_.prefetch(candidate.hash);
  }
  for (Candidate& candidate : candidates_) {
    candidate.target = passed_.find(steps[candidate.step].target, candidate.hash);
    passed_.prefetch(graph_.passed.record(candidate.target));
  }
}

inline void Worker::take_step(const Expansion& expansion, const Candidate& candidate, Visitor& visitor) {
  constexpr std::uint32_t long_scan = 256;
  Mover& mover = abstraction_.mover;
  const product::Step& step = expansion.steps[candidate.step];
  Record& record = graph_.passed.record(candidate.target);
  const dbm::Shape& shape = passed_.shape(record);
  mover.set_guard(step.guard);
  mover.set_target(shape, step.updates);
  const ZoneRef* taken = nullptr;
  for (const ZoneRef& from : batch_) {
    if ((batch_.size() > 1 && !mover.admits(from.zone)) || !mover.move(from.zone)) {
      continue;
    }
    taken = &from;
    const RecordLock lock = passed_.lock(record);
    if (!passed_.covers(record, shape)) {
      store(candidate.target, record, shape, {from.node, expansion.name_of(candidate.step)});
    }
    if (record.count > long_scan) [[unlikely]] {
      budget_.poll(record.count / long_scan);
    }
  }
  if (options_.report_steps && taken != nullptr) {
    visitor.take(expansion, candidate.step, candidate.target, taken->node);
  }
}

void Worker::send(const Expansion& expansion, std::uint32_t step, Visitor& visitor) {
  Mover& mover = abstraction_.mover;
  const Key target = expansion.steps[step].target;
  const dbm::Shape& shape = abstraction_.shapes[abstraction_.shapes.find(target)];
  mover.set_guard(expansion.steps[step].guard);
  mover.set_target(shape, expansion.steps[step].updates);
  const ZoneRef* taken = nullptr;
  for (const ZoneRef& from : batch_) {
    if (mover.admits(from.zone) && mover.move(from.zone)) {
      taken = &from;
      options_.outbox->send(target, shape, mover.workspace().zone(), {from.node, expansion.name_of(step)});
    }
  }
  if (options_.report_steps && taken != nullptr) {
    visitor.take(expansion, step, {}, taken->node);
  }
}

NodeId Worker::next_node() {
  if (options_.paths && next_node_ == nodes_end_) {
    constexpr std::size_t max_pages = UINT32_MAX / Graph::links_per_page;
    const std::size_t page = graph_.log.add(max_pages);
    if (page == max_pages) {
      throw base::LimitReached{"the limit of four billion zones was reached"};
    }
    next_node_ = static_cast<std::uint32_t>(page) * Graph::links_per_page;
    nodes_end_ = next_node_ + Graph::links_per_page;
  }
  return NodeId{next_node_};
}

// Stores the zone in the mover's workspace, which nothing covers.
void Worker::store(StateId state, Record& record, const dbm::Shape& shape, Link link) {
  const std::size_t bytes = sizeof(Header) + shape.zone_bytes();
  const Handle zone = zones_.allocate(bytes);
  std::byte* block = zones_[zone];
  new (block) Header{next_node()};
  std::memcpy(block + sizeof(Header), abstraction_.mover.workspace().zone(), shape.zone_bytes());
  if (options_.paths) {
    graph_.link(NodeId{next_node_++}) = link;
  }
  bool overtakes = false;
  ++hand_.counts.stored;
  passed_.insert(record, shape, zone, [&](Handle evicted) {
    const Stage stage = evicted == Handle::None ? Stage::Evicted : std::exchange(header(evicted).stage, Stage::Evicted);
    overtakes |= stage != Stage::Waiting;
    hand_.counts.wasted += stage != Stage::Waiting ? 1 : 0;
    --hand_.counts.stored; // It may wrap; the sum over all workers does not.
    if (stage == Stage::Waiting || stage == Stage::Kept) {
      zones_.release(evicted, bytes);
    }
  });
  const WaitingList& waiting = graph_.scheduler.waiting();
  overtakes = overtakes && waiting.favours_overtaking();
  if (!std::exchange(record.queued, true) || overtakes) {
    WaitingList::Entry& entry = hand_.found.emplace_back();
    entry.state = state;
    entry.rank = overtakes ? WaitingList::front : waiting.rank(graph_.passed[state]);
  }
}

std::vector<ZoneRef> Worker::stored_zones(StateId state) const {
  const Record& record = graph_.passed.record(state);
  std::vector<ZoneRef> result(record.count);
  for (std::size_t entry = 0; entry < result.size(); ++entry) {
    const Handle zone = passed_.handle(record, passed_.shape(record), entry);
    result[entry] = {zones_[zone] + sizeof(Header), header(zone).node};
  }
  return result;
}

} // namespace zones
