#include "zones/coverage.hpp"

#include "zones/search.hpp"

namespace zones {
namespace {

class Coverer : public Visitor {
public:
  Coverer(Abstraction& abstraction, base::Budget& budget)
      : system_{abstraction.system}, outline_{system_.product().network().outline},
        search_{abstraction, {.paths = true, .report_steps = true}, budget} {
    coverage_.emitted.resize(outline_.notes.size());
    for (const model::ActorId actor : outline_.actors.ids()) {
      const auto& vertices = outline_.actors[actor].vertices;
      coverage_.active.emplace_back(vertices.size());
      for (const model::VertexId vertex : vertices.ids()) {
        if (!model::is_false(vertices[vertex].active)) {
          unseen_.push_back({actor, vertex, {system_.product(), vertices[vertex].active}});
        }
      }
    }
  }

  Coverage run() {
    search_.run(*this);
    return std::move(coverage_);
  }

  bool expand(const Expansion& expansion) override {
    const product::State state = system_.state_of(expansion.key);
    if (expansion.is_first) {
      std::erase_if(unseen_, [&](const Unseen& item) {
        const bool active = item.active.may_hold(state) && system_.stepper().value(item.active, state) != 0;
        if (active) {
          coverage_.active[item.actor][item.vertex] = true;
        }
        return active;
      });
    }
    return true;
  }

  void take(const Expansion& from, std::size_t step, StateId /*target*/, NodeId node) override {
    for (const product::EmittedNote& emitted : from.steps[step].notes) {
      if (!coverage_.emitted[emitted.note] && outline_.notes[emitted.note].kind == model::NoteKind::Dropped) {
        coverage_.drops.emplace(emitted.note, search_.path(node, step));
      }
      coverage_.emitted[emitted.note] = true;
    }
  }

private:
  struct Unseen {
    model::ActorId actor{};
    model::VertexId vertex{};
    product::Predicate active;
  };

  System& system_;
  const model::Outline& outline_;
  Search search_;
  std::vector<Unseen> unseen_;
  Coverage coverage_;
};

} // namespace

Coverage find_coverage(const product::Product& product, base::Budget& budget) {
  Coverage coverage;
  with_abstraction(product, {}, [&](Abstraction& abstraction) { coverage = Coverer{abstraction, budget}.run(); });
  return coverage;
}

} // namespace zones
