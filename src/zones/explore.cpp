#include "zones/explore.hpp"

#include <new>

#include "base/errors.hpp"
#include "zones/search.hpp"

namespace zones {
namespace {

// Calls `on_state` once for each state of the product; several keys may share one.
template <class OnState>
class EachState : public Visitor {
public:
  EachState(const System& system, OnState on_state)
      : system_{system}, seen_{system.product().layout().words()}, on_state_{on_state} {}

  bool expand(const Expansion& expansion) override {
    const product::State state = system_.state_of(expansion.key);
    if (expansion.is_first && (state.size() == expansion.key.size() || seen_.insert(state).second)) {
      on_state_(state);
    }
    return true;
  }

private:
  const System& system_;
  product::StateTable seen_;
  OnState on_state_;
};

} // namespace

product::StateTable reachable_states(const product::Product& product, base::Budget& budget) {
  product::StateTable states{product.layout().words()};
  with_abstraction(product, {}, [&](Abstraction& abstraction) {
    EachState visitor{abstraction.system, [&](product::State state) { states.insert(state); }};
    Search{abstraction, {}, budget}.run(visitor);
  });
  return states;
}

Census take_census(const product::Product& product, base::Budget& budget) {
  Census census;
  with_abstraction(product, {}, [&](Abstraction& abstraction) {
    census = {};
    EachState visitor{abstraction.system, [&](product::State state) {
                        const bool faulted = product.layout().fault(state) != model::FaultKind::None;
                        census.reaches_fault |= faulted;
                        census.discrete_states += faulted ? 0 : 1;
                      }};
    Search search{abstraction, {}, budget};
    try {
      search.run(visitor);
    } catch (const base::LimitReached& limit) {
      census.stopped_because = limit.what();
    } catch (const std::bad_alloc&) {
      census.stopped_because = "the machine ran out of memory";
    }
    census.stored_zones = search.counts().stored;
    census.visited_zones = search.counts().visited;
  });
  for (const std::vector<product::Word>& state : product.initial_states()) {
    census.discrete_states -= product.is_transient(state) && census.discrete_states > 0 ? 1 : 0;
  }
  return census;
}

} // namespace zones
