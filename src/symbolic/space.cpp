// Sets of states for the fixpoints. A set within a control state is a list of layers: disjoint sets of data, each with
// the federation that goes with them. So an operation is the ZoneSpace's own, applied wherever two layers overlap.
// A forward search gives the control graph and the reachable data, and every set stays inside those.
#include <algorithm>

#include "backward/walk.hpp"
#include "model/accesses.hpp"
#include "symbolic/engine.hpp"
#include "symbolic/predicate.hpp"
#include "symbolic/search.hpp"

namespace symbolic {
namespace {

using backward::Edge;
using backward::NodeId;
using backward::Part;
using backward::Point;
using backward::States;

// By their federations, which are parts of the ZoneSpace. Neither side of a layer is empty.
using Layers = std::map<Part, Bdd>;
using Reached = std::map<std::vector<product::Word>, Bdd>;

void add(Layers& layers, Part zones, const Bdd& data) {
  if (zones != Part::Empty && !data.is_false()) {
    layers[zones] |= data;
  }
}

// For the data of `a`, combines its federation with that of `b`, which may be the empty one.
template <class Operation>
Layers overlay(const Layers& a, const Layers& b, Operation operation) {
  Table::poll();
  Layers result;
  for (const auto& [zones, data] : a) {
    Bdd rest = data;
    for (const auto& [other_zones, other] : b) {
      if (const Bdd both = rest & other; !both.is_false()) {
        add(result, operation(zones, other_zones), both);
        rest = both == rest ? Bdd{} : rest - other;
      }
    }
    add(result, rest.is_false() ? Part::Empty : operation(zones, Part::Empty), rest);
  }
  return result;
}

// Which clocks a predicate tests may depend on the data, so all that it names stay live.
std::vector<model::Expr> clock_tests(const model::Network& network, std::span<const model::Expr> predicates) {
  model::Accesses read;
  for (const model::Expr& predicate : predicates) {
    read.add(network, predicate);
  }
  std::vector<model::Expr> tests;
  tests.reserve(read.clocks_read.size());
  for (const model::ClockId clock : read.clocks_read) {
    tests.push_back(model::compare_clock(model::Op::LessEqual, clock, 0));
  }
  return tests;
}

class LayeredSpace final : public backward::Space {
public:
  // Empties `reached`, whose sets must not outlive the machine.
  LayeredSpace(std::unique_ptr<Machine> machine, Reached& reached, const backward::Demands& demands,
               base::Budget& budget)
      : machine_{std::move(machine)}, encoding_{machine_->encoding()},
        graph_{machine_->product(), skeleton(std::exchange(reached, {})),
               clock_tests(machine_->product().network(), demands.predicates), budget},
        zones_{graph_, demands.formula_clocks, budget} {
    intern({});
    number(encoding_.initial_data());
    for (const NodeId node : topology().nodes()) {
      everything_.push_back(with_all_data(node, zones_.everything()[node]));
    }
  }

  void charge_to(base::Budget& budget) override {
    zones_.charge_to(budget);
    Table::charge_to(budget);
  }

  [[nodiscard]] const backward::Topology& topology() const override { return graph_.topology(); }
  [[nodiscard]] const States& everything() const override { return everything_; }
  [[nodiscard]] const std::vector<NodeId>& initial_nodes() const override { return graph_.initial_nodes(); }
  [[nodiscard]] Part initial(NodeId node) override {
    return intern({{zones_.initial(node), encoding_.initial_data()}});
  }
  [[nodiscard]] bool is_transient(NodeId node) const override { return zones_.is_transient(node); }

  [[nodiscard]] Part unite(Part a, Part b) override {
    return a == b || b == Part::Empty ? a : a == Part::Empty ? b : intern(united(layers(a), layers(b)));
  }
  [[nodiscard]] Part intersect(Part a, Part b) override {
    return a == b ? a : combine(a, b, [&](Part x, Part y) { return zones_.intersect(x, y); });
  }
  [[nodiscard]] Part subtract(Part a, Part b) override {
    return a == b ? Part::Empty : combine(a, b, [&](Part x, Part y) { return zones_.subtract(x, y); });
  }
  [[nodiscard]] Part growth(Part before, Part now) override {
    return combine(now, before, [&](Part x, Part y) { return x == y ? Part::Empty : zones_.growth(y, x); });
  }

  [[nodiscard]] Part before_step(const Edge& edge, Part after) override {
    Layers result;
    for (const auto& [zones, data] : layers(after)) {
      if (const Part before = zones_.before_step(edge, zones); before != Part::Empty) {
        result = united(result, {{before, preimage(edge, data)}});
      }
    }
    return intern(std::move(result));
  }
  [[nodiscard]] Part before_delay(NodeId node, Part goal, Part hold) override {
    return goal == hold || graph_.node(node).urgent
               ? goal
               : combine(goal, hold, [&](Part x, Part y) { return zones_.before_delay(node, x, y); });
  }
  [[nodiscard]] Part unhurried(NodeId node) override { return with_all_data(node, zones_.unhurried(node)); }
  [[nodiscard]] Part faulted(NodeId node) override { return with_all_data(node, zones_.faulted(node)); }

  [[nodiscard]] States satisfying(const model::Expr& expr, bool stuck) override {
    Predicate predicate{*machine_, expr, stuck};
    States result(everything_.size());
    for (const NodeId node : topology().nodes()) {
      Layers holding;
      for (const Piece& piece :
           is_transient(node) ? Pieces{} : predicate.read(graph_.state(node), data_[node]).pieces) {
        Part zones = zones_.everything()[node];
        for (const product::Constraint& constraint : piece.clocks) {
          zones = zones_.constrain(node, zones, constraint);
        }
        holding = united(holding, {{zones, piece.data & data_[node]}});
      }
      result[node] = intern(std::move(holding));
    }
    return result;
  }
  [[nodiscard]] Part constrain(NodeId node, Part part, const product::Constraint& constraint) override {
    return combine(part, Part::Empty, [&](Part x, Part) { return zones_.constrain(node, x, constraint); });
  }
  [[nodiscard]] Part before_setting(NodeId node, Part part, model::ClockId clock, product::Ticks value) override {
    return combine(part, Part::Empty, [&](Part x, Part) { return zones_.before_setting(node, x, clock, value); });
  }

  [[nodiscard]] bool is_plainly_non_zeno(const States& states) override { return zones_.is_plainly_non_zeno(states); }
  [[nodiscard]] product::Ticks largest_constant() const override { return zones_.largest_constant(); }

  [[nodiscard]] const backward::ZoneSpace& zones() const override { return zones_; }
  [[nodiscard]] Part zones_at(Part part, Point point) const override {
    const auto layer =
        std::ranges::find_if(layers(part), [&](const auto& each) { return each.second.meets(points_[point]); });
    return layer == layers(part).end() ? Part::Empty : layer->first;
  }
  [[nodiscard]] product::Take take(const Edge& edge, Point& point, Part after, const dbm::Zone& arrived) override {
    const Bdd before = points_[point];
    const Bdd successors = transition(edge).image(encoding_, before);
    Bdd wanted;
    for (const auto& [zones, data] : layers(after)) {
      wanted |= zones_.pool()[zones].intersects(arrived) ? data & successors : Bdd{};
    }
    backward::expect_run(!wanted.is_false());
    point = number(encoding_.pick_point(wanted));
    return machine_->take(graph_.state(edge.source), transition(edge), before, points_[point]);
  }

private:
  Point number(const Bdd& point) {
    const auto [entry, is_new] = point_numbers_.try_emplace(point.id(), points_.next_id());
    if (is_new) {
      points_.push_back(point);
    }
    return entry->second;
  }

  // The control states, and those of their transitions that some of the data can take.
  backward::Skeleton skeleton(const Reached& reached) {
    backward::Skeleton result{product::StateTable{machine_->product().layout().words()}};
    for (const auto& [control, data] : reached) {
      result.states.insert(control);
      data_.push_back(data);
      const Machine::Node& node = machine_->node(control);
      transitions_.emplace_back();
      steps_.emplace_back();
      for (std::size_t i = 0; i < node.steps.size(); ++i) {
        const auto target = reached.find(node.transitions[i].target);
        if (target != reached.end() && node.transitions[i].image(encoding_, data).meets(target->second)) {
          transitions_.back().push_back(&node.transitions[i]);
          steps_.back().push_back(node.steps[i]);
        }
      }
    }
    result.steps = [this](NodeId node) { return std::span<const product::Step>{steps_[node]}; };
    return result;
  }

  [[nodiscard]] const Transition& transition(const Edge& edge) const { return *transitions_[edge.source][edge.step]; }
  [[nodiscard]] const Layers& layers(Part part) const { return parts_[base::index(part)]; }

  // The same data come by with many federations. They are those of a part, so their id stays theirs.
  const Bdd& preimage(const Edge& edge, const Bdd& data) {
    const std::pair key{&transition(edge), data.id()};
    auto known = preimages_.find(key);
    if (known == preimages_.end()) {
      known = preimages_.emplace(key, key.first->preimage(encoding_, data) & data_[edge.source]).first;
    }
    return known->second;
  }

  Part intern(Layers layers) {
    std::vector<std::pair<Part, int>> key;
    for (const auto& [zones, data] : layers) {
      key.emplace_back(zones, data.id());
    }
    const auto [entry, is_new] = numbers_.try_emplace(std::move(key), static_cast<Part>(parts_.size()));
    if (is_new) {
      parts_.push_back(std::move(layers));
    }
    return entry->second;
  }

  Part with_all_data(NodeId node, Part zones) { return zones == Part::Empty ? zones : intern({{zones, data_[node]}}); }

  Layers united(const Layers& a, const Layers& b) {
    Layers result = overlay(a, b, [&](Part x, Part y) { return zones_.unite(x, y); });
    for (const auto& [zones, data] : overlay(b, a, [](Part x, Part y) { return y == Part::Empty ? x : Part::Empty; })) {
      add(result, zones, data);
    }
    return result;
  }

  template <class Operation>
  Part combine(Part a, Part b, Operation operation) {
    return a == Part::Empty ? a : intern(overlay(layers(a), layers(b), operation));
  }

  std::unique_ptr<Machine> machine_;
  const Encoding& encoding_;
  base::IdVector<NodeId, Bdd> data_;
  base::IdVector<NodeId, std::vector<const Transition*>> transitions_;
  base::IdVector<NodeId, std::vector<product::Step>> steps_;
  backward::Graph graph_;
  backward::ZoneSpace zones_;
  std::deque<Layers> parts_;
  std::map<std::vector<std::pair<Part, int>>, Part> numbers_;
  std::map<std::pair<const Transition*, int>, Bdd> preimages_;
  States everything_;
  base::IdVector<Point, Bdd> points_;
  std::map<int, Point> point_numbers_;
};

} // namespace

std::unique_ptr<backward::Space> make_space(const model::Network& network, const backward::Demands& demands,
                                            const Wishes& wishes, base::Budget& budget) {
  std::unique_ptr<Machine> machine;
  Reached reached;
  machine = with_machine({network, demands.tick, demands.predicates, wishes}, budget, [&](Machine& candidate) {
    Reached found = reachable_data(candidate, budget);
    // What is too hard to read must show now, while the split can still change.
    for (const model::Expr& expr : demands.predicates) {
      Predicate predicate{candidate, expr};
      for (const auto& [control, data] : found) {
        std::ignore = predicate.read(control);
      }
    }
    reached = std::move(found);
  });
  return std::make_unique<LayeredSpace>(std::move(machine), reached, demands, budget);
}

} // namespace symbolic
