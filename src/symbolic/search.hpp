// The forward search over triples of a control state, a zone and a set of data.
// Data that arrive with a zone are explored again only if no zone that simulates it has them already, and all the data
// that wait with one zone are expanded together. A log of arrivals, in the order of time, gives the paths.
#pragma once

#include <deque>

#include "symbolic/machine.hpp"
#include "zones/abstraction.hpp"
#include "zones/search.hpp"

namespace symbolic {

enum class EntryId : std::uint32_t {};

// Data that are about to be expanded. The abstraction's mover is set to the zone's shape.
struct Visit {
  EntryId entry{};
  zones::Key key;
  product::State control;
  const std::byte* zone = nullptr;
  Bdd data;
};

class Search {
public:
  struct Listener {
    std::function<bool(const Visit&)> expand;                  // False ends the search.
    std::function<void(const Visit&, std::size_t step)> admit; // A step that the zone can take, if the data can.
  };

  // Starts from every initial state, or from one alone.
  Search(Machine& machine, zones::Abstraction& abstraction, std::optional<std::size_t> initial, base::Budget& budget);

  // Whether it ran to its end.
  bool run(const Listener& listener);

  [[nodiscard]] zones::Counts counts() const { return {keys_.size(), entries_.size(), visited_}; }
  // The data found so far for each control state.
  [[nodiscard]] std::map<std::vector<product::Word>, Bdd> reached() const;

  // Requires a step that the listener is being told of.
  [[nodiscard]] const Transition& transition(const Visit& visit, std::size_t step) const;
  // A path to one of `data` in the entry's zone, which ends with a Wait. The entry must have had one of them.
  [[nodiscard]] product::Path path(EntryId entry, const Bdd& data) const;
  // Likewise, and then on along a step of the visit as `transition` takes it, which some of its data must be able to.
  [[nodiscard]] product::Path path(const Visit& visit, std::size_t step, const Transition& transition) const;

private:
  struct Arrival {
    Bdd data;
    std::optional<EntryId> parent;
    std::size_t step = 0; // Without a parent, the index of the initial state.
  };
  // Bytes with the slack that the kernels need.
  class Block {
  public:
    Block(const std::byte* bytes, std::size_t size);
    [[nodiscard]] const std::byte* get() const { return bytes_.data() + dbm::slack_bytes; }

  private:
    std::vector<std::byte> bytes_;
  };
  struct Entry {
    product::StateId key{};
    Block zone;
    Block signature;
    Bdd passed;
    Bdd waiting;
    std::vector<Arrival> arrivals;
  };

  void take_steps(Visit visit, const Listener& listener);
  void offer(zones::Key key, const dbm::Shape& shape, Arrival arrival);
  [[nodiscard]] bool covers(const dbm::Shape& shape, const std::byte* larger, const std::byte* smaller) const;
  [[nodiscard]] const dbm::Shape& shape(zones::Key key) const;

  Machine& machine_;
  zones::Abstraction& abstraction_;
  base::Budget& budget_;
  product::StateTable keys_;
  base::IdVector<product::StateId, std::vector<EntryId>> entries_of_;
  std::deque<Entry> entries_;
  std::deque<EntryId> queue_;
  std::uint64_t visited_ = 0;
};

// Runs a whole search with no question asked.
[[nodiscard]] std::map<std::vector<product::Word>, Bdd> reachable_data(Machine& machine, base::Budget& budget);

} // namespace symbolic
