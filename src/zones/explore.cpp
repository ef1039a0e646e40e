#include "zones/explore.hpp"

#include <new>

#include "base/errors.hpp"
#include "zones/search.hpp"

namespace zones {
namespace {

// Counts the states of the product, of which several keys may share one.
class Counter : public Visitor {
public:
  Counter(Abstraction& abstraction, base::Budget& budget, bool collect)
      : layout_{abstraction.system.product().layout()}, search_{abstraction, {.parallel = true}, budget},
        collects_{collect || abstraction.system.words() != layout_.words()}, tallies_{budget} {}

  void run() { search_.run(*this); }

  bool expand(const Expansion& expansion) override {
    if (expansion.is_first) {
      Tally& tally = tallies_[expansion];
      if (collects_) {
        tally.states.push_back(expansion.state);
      } else {
        tally.faulted += is_faulted(expansion.key) ? 1 : 0;
      }
    }
    return true;
  }

  // Requires that it collects.
  product::StateTable states() {
    product::StateTable table{layout_.words()};
    tallies_.for_each([&](const Tally& tally) {
      for (const StateId state : tally.states) {
        table.insert(search_.keys()[state].first(layout_.words()));
      }
    });
    return table;
  }

  void describe(Census& census) {
    const Counts counts = search_.counts();
    std::uint64_t faulted = 0;
    tallies_.for_each([&](const Tally& tally) { faulted += tally.faulted; });
    const product::StateTable table = states();
    for (std::size_t i = 0; i < table.size(); ++i) {
      faulted += is_faulted(table[static_cast<StateId>(i)]) ? 1 : 0;
    }
    census.discrete_states = (collects_ ? table.size() : counts.states) - faulted;
    census.reaches_fault = faulted > 0;
    census.stored_zones = counts.stored;
    census.visited_zones = counts.visited;
  }

private:
  struct Tally {
    explicit Tally(Abstraction& /*abstraction*/) {}
    std::vector<StateId> states;
    std::uint64_t faulted = 0;
  };

  [[nodiscard]] bool is_faulted(Key key) const { return layout_.fault(key) != model::FaultKind::None; }

  const product::Layout& layout_;
  Search search_;
  bool collects_;
  PerWorker<Tally> tallies_;
};

} // namespace

product::StateTable reachable_states(const product::Product& product, base::Budget& budget) {
  std::optional<product::StateTable> states;
  with_abstraction(product, {}, [&](Abstraction& abstraction) {
    Counter counter{abstraction, budget, true};
    counter.run();
    states = counter.states();
  });
  return std::move(*states);
}

Census take_census(const product::Product& product, base::Budget& budget) {
  Census census;
  with_abstraction(product, {}, [&](Abstraction& abstraction) {
    Counter counter{abstraction, budget, false};
    try {
      counter.run();
    } catch (const base::LimitReached& limit) {
      census.stopped_because = limit.what();
    } catch (const std::bad_alloc&) {
      census.stopped_because = "the machine ran out of memory";
    }
    counter.describe(census);
  });
  for (const std::vector<product::Word>& state : product.initial_states()) {
    census.discrete_states -= product.is_transient(state) && census.discrete_states > 0 ? 1 : 0;
  }
  return census;
}

} // namespace zones
