// The forward search: explores the zone graph, and skips each zone that a stored one LU-simulates.
// All the waiting zones of a discrete state are expanded together, so its steps are found and looked up once.
// A zone is kept only while it waits; a path needs just a parent link and a step number for each.
#pragma once

#include <span>
#include <vector>

#include "base/budget.hpp"
#include "zones/passed_list.hpp"
#include "zones/waiting_list.hpp"

namespace zones {

// An entry of the log of parent links.
enum class NodeId : std::uint32_t {};

struct ZoneRef {
  const std::byte* zone = nullptr;
  NodeId node{};
};

// A discrete state, with the zones that are about to be expanded. The abstraction's mover is set to its shape.
struct Expansion {
  StateId state{};
  Key key;
  const dbm::Shape& shape;
  std::span<const product::Step> steps;
  std::span<const ZoneRef> zones;
  bool is_first = false; // Whether the state has not been expanded before.
};

// A visitor may use the mover and the system, but for steps() and what calls it.
class Visitor {
public:
  virtual ~Visitor() = default;

  // False ends the search.
  virtual bool expand(const Expansion& expansion) = 0;
  // A step that took a zone somewhere, covered or not. Only with SearchOptions::report_steps.
  virtual void take(const Expansion& /*from*/, std::size_t /*step*/, StateId /*target*/, NodeId /*node*/) {}
};

struct SearchOptions {
  std::optional<std::size_t> initial; // Start from this initial state alone.
  Order order = Order::Adaptive;
  bool paths = false;
  bool keep_zones = false; // For stored_zones(). Those of pending requests are kept in any case.
  bool report_steps = false;
};

struct Counts {
  std::uint64_t states = 0; // Keys that were expanded.
  std::uint64_t stored = 0;
  std::uint64_t visited = 0;

  friend Counts operator+(const Counts& a, const Counts& b) {
    return {a.states + b.states, a.stored + b.stored, a.visited + b.visited};
  }
};

class Search {
public:
  Search(Abstraction& abstraction, SearchOptions options, base::Budget& budget);

  // Whether it ran to its end. After a pause, once it has visited `pause_at` zones in all, it can be run on.
  bool run(Visitor& visitor, std::uint64_t pause_at = UINT64_MAX);

  [[nodiscard]] Counts counts() const { return {expanded_states_, passed_.stored(), visited_}; }
  [[nodiscard]] const product::StateTable& keys() const { return passed_.keys(); }
  [[nodiscard]] const dbm::Shape& shape(StateId state) { return passed_.shape(passed_[state]); }
  [[nodiscard]] bool is_breadth_first() const { return options_.order == Order::BreadthFirst; }
  // The zones that no other covers, if they are kept. They last until the search runs on.
  [[nodiscard]] std::vector<ZoneRef> stored_zones(StateId state);

  // A path into the node's zone, which ends with a Wait; and then along the step `and_step`, if given.
  // Requires SearchOptions::paths.
  [[nodiscard]] product::Path path(NodeId node, std::optional<std::size_t> and_step = {}) const;

private:
  struct Link {
    NodeId parent{};        // Its own id for an initial state...
    std::uint32_t step = 0; // ...and then this is the state's index.
  };
  // What a block of the zone heap starts with.
  struct alignas(8) Header {
    NodeId node{};
    bool waiting = true;
  };
  struct Candidate {
    std::uint32_t step = 0;
    StateId target{};
    std::uint64_t hash = 0;
  };

  void take_waiting_zones(PassedList::Record& record, const dbm::Shape& shape, bool keep);
  void find_candidates(std::span<const product::Step> steps);
  void take_step(const Expansion& expansion, const Candidate& candidate, Visitor& visitor);
  void offer(StateId state, PassedList::Record& record, const dbm::Shape& shape, Link link);
  [[nodiscard]] Header& header(Handle zone) const { return *reinterpret_cast<Header*>(zones_[zone]); }
  [[nodiscard]] ZoneRef ref(Handle zone) const { return {zones_[zone] + sizeof(Header), header(zone).node}; }

  Abstraction& abstraction_;
  SearchOptions options_;
  base::Budget& budget_;
  PassedList passed_;
  WaitingList waiting_;
  Heap zones_;
  base::PagedArray<Link> log_;
  std::vector<ZoneRef> batch_;
  std::vector<Handle> spent_; // Zones of the batch, to be released after it.
  std::vector<Candidate> candidates_;
  StateId expanding_{};
  std::uint64_t expanded_states_ = 0;
  std::uint64_t visited_ = 0;
std::uint64_t wasted_ = 0;
};

} // namespace zones
