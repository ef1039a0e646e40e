#include "oracle/regions.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace oracle {
namespace {

using base::index;

constexpr std::size_t max_regions = 40'000;
constexpr product::Ticks max_bound = 60;

// Moves the fractions to 0, 2, 4, ..., in the same order.
void normalise(Point& point) {
  std::uint32_t fractions = 1;
  for (const std::int64_t value : point.clocks) {
    fractions |= value == unused ? 0 : 1U << (value % tick);
  }
  for (std::int64_t& value : point.clocks) {
    if (value != unused) {
      value += 2 * std::int64_t{std::popcount(fractions & ((1U << (value % tick)) - 1))} - value % tick;
    }
  }
}

// Waits until some clock next leaves or reaches a whole number.
void wait_a_little(Point& point) {
  std::int64_t delay = tick;
  for (const std::int64_t value : point.clocks | std::views::drop(1)) {
    if (value != unused) {
      delay = std::min(delay, value % tick == 0 ? 1 : tick - value % tick);
    }
  }
  for (std::int64_t& value : point.clocks | std::views::drop(1)) {
    value += value == unused ? 0 : delay;
  }
  normalise(point);
}

bool holds(const Point& point, const product::Constraint& constraint) {
  const std::int64_t difference = point.clocks[index(constraint.left)] - point.clocks[index(constraint.right)];
  return constraint.strict ? difference < constraint.bound * tick : difference <= constraint.bound * tick;
}

} // namespace

bool Point::satisfies(const product::Conjunction& conjunction) const {
  return std::ranges::all_of(conjunction, [&](const product::Constraint& each) { return holds(*this, each); });
}

Regions::Regions(const product::Product& product, std::size_t clocks, const std::vector<model::Expr>& predicates)
    : product_{product}, states_{product.layout().words()}, bounds_(clocks + 2) {
  product::Stepper stepper{product};
  for (const auto& state : product.initial_states()) {
    states_.insert(state);
  }
  while (discrete_.size() < states_.size()) {
    const product::State state = states_[discrete_.next_id()];
    Discrete& discrete = discrete_.emplace_back(Discrete{stepper.timing(state)});
    note(discrete.timing.invariant);
    for (const product::Step& step : stepper.steps(state)) {
      discrete.moves.push_back({states_.insert(step.target).first,
                                {step.guard.begin(), step.guard.end()},
                                {step.updates.begin(), step.updates.end()}});
      note(discrete.moves.back().guard);
    }
  }
  for (const model::Expr& expr : predicates) {
    const product::Predicate predicate{product, expr};
    for (const product::StateId id : discrete_.ids()) {
      for (const bool stuck : {false, true}) {
        for (const product::Conjunction& conjunction : stepper.valuations(predicate, states_[id], stuck)) {
          note(conjunction);
        }
      }
    }
  }
  allow_for_updates();
  bounds_.back() = 1;
}

void Regions::note(const product::Conjunction& conjunction) {
  for (const product::Constraint& constraint : conjunction) {
    for (const model::ClockId clock : {constraint.left, constraint.right}) {
      bounds_[index(clock)] = std::max(bounds_[index(clock)], std::abs(constraint.bound));
    }
    if (constraint.is_diagonal()) {
      diagonals_.insert(constraint);
    }
  }
}

// A copy can carry any test to any clock, and x := c turns x - y < d into a test of y against c - d.
void Regions::allow_for_updates() {
  product::Ticks largest_value = 0;
  bool copies = false;
  for (const Discrete& discrete : discrete_) {
    for (const Move& move : discrete.moves) {
      for (const product::ClockUpdate& update : move.updates) {
        const bool is_copy = update.source != model::zero_clock;
        if (is_copy && (update.offset < 0 || (update.offset > 0 && !diagonals_.empty()))) {
          throw GaveUp("no regions for x := y + c");
        }
        copies = copies || is_copy;
        largest_value = std::max(largest_value, update.offset);
      }
    }
  }
  const std::size_t network_clocks = product_.network().clocks.size();
  const auto aliases = [&](model::ClockId clock) {
    std::vector<model::ClockId> result{clock};
    for (std::size_t i = 1; copies && index(clock) < network_clocks && i < network_clocks; ++i) {
      result.push_back(static_cast<model::ClockId>(i));
    }
    return result;
  };
  for (const product::Constraint& diagonal : std::set{diagonals_}) {
    for (const model::ClockId left : aliases(diagonal.left)) {
      for (const model::ClockId right : aliases(diagonal.right)) {
        diagonals_.insert({left, right, diagonal.bound, diagonal.strict});
        note({{left, model::zero_clock, std::abs(diagonal.bound) + largest_value},
              {right, model::zero_clock, std::abs(diagonal.bound) + largest_value}});
      }
    }
  }
  if (copies) {
    const auto own = std::span{bounds_}.first(network_clocks).subspan(1);
    std::ranges::fill(own, std::ranges::max(own));
  }
}

// Equal exactly for points of one region.
std::string Regions::key(const Point& point) const {
  Point clipped = point;
  for (std::size_t i = 1; i < bounds_.size(); ++i) {
    if (point.clocks[i] > bounds_[i] * tick) {
      clipped.clocks[i] = (bounds_[i] + 1) * tick;
    }
  }
  normalise(clipped);
  std::string result = std::to_string(index(point.state));
  result += ' ';
  for (const std::int64_t value : clipped.clocks) {
    result += static_cast<char>(value / tick);
    result += static_cast<char>(value % tick);
  }
  for (const product::Constraint& diagonal : diagonals_) {
    const bool is_used = point.clocks[index(diagonal.left)] != unused && point.clocks[index(diagonal.right)] != unused;
    result += is_used && holds(point, diagonal) ? 'y' : 'n';
  }
  return result;
}

Point Regions::origin(product::State state) const {
  Point point{*states_.find(state), std::vector<std::int64_t>(product_.network().clocks.size())};
  point.clocks.resize(bounds_.size(), unused);
  return point;
}

std::vector<Point> Regions::steps(const Point& point) const {
  std::vector<Point> result;
  for (const Move& move : discrete_[point.state].moves) {
    if (point.satisfies(move.guard)) {
      Point next{move.target, point.clocks};
      for (const product::ClockUpdate& update : move.updates) {
        next.clocks[index(update.clock)] = point.clocks[index(update.source)] + update.offset * tick;
      }
      if (next.satisfies(discrete_[move.target].timing.invariant)) {
        normalise(next);
        result.push_back(std::move(next));
      }
    }
  }
  return result;
}

RegionGraph Regions::graph(const std::vector<Point>& roots, product::Ticks timer_bound) {
  bounds_[bounds_.size() - 2] = timer_bound;
  if (std::ranges::max(bounds_) > max_bound) {
    throw GaveUp("a constant is too large");
  }
  RegionGraph graph;
  std::unordered_map<std::string, std::size_t> numbers;
  const auto number = [&](const Point& point) {
    const auto [entry, is_new] = numbers.try_emplace(key(point), graph.regions.size());
    if (is_new) {
      graph.regions.push_back({point});
    }
    return entry->second;
  };
  for (Point root : roots) {
    normalise(root);
    graph.roots.push_back(number(root));
  }
  for (std::size_t i = 0; i < graph.regions.size(); ++i) {
    if (i > max_regions) {
      throw GaveUp("too many regions");
    }
    Region region = graph.regions[i];
    for (const Point& next : steps(region.point)) {
      region.steps.push_back(number(next));
    }
    const product::Timing& timing = discrete_[region.point.state].timing;
    region.faulted = product_.layout().fault(state(region.point)) != model::FaultKind::None;
    // Two rounds for each clock take them all once round, so a region that lasts that long lasts for ever.
    Point later = region.point;
    for (std::size_t round = 0; !timing.urgent && !region.faulted && round <= 2 * bounds_.size(); ++round) {
      wait_a_little(later);
      region.beats = later.metronome() == tick;
      later.metronome() -= region.beats ? tick : 0;
      if (!later.satisfies(timing.invariant)) {
        break;
      }
      region.later = number(later);
      if (region.later != i) {
        break;
      }
    }
    if (region.later == i && !later.satisfies(timing.invariant)) {
      region.later.reset();
    }
    graph.regions[i] = std::move(region);
  }
  return graph;
}

} // namespace oracle
