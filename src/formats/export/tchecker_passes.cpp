#include "formats/export/tchecker_passes.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include <fmt/core.h>

#include "formats/export/arrays.hpp"
#include "model/ranges.hpp"

namespace formats::writing {
namespace {

using model::Edge;
using model::EventId;
using model::LocationId;
using model::LocationKind;
using model::Partner;
using model::ProcessId;
using model::Sync;

constexpr std::size_t max_edges = 1'000'000;

void add_edge(const Draft& draft, model::Process& process, Edge edge) {
  if (process.edges.size() >= max_edges) {
    draft.refuse(fmt::format("a process that needs more than {} edges", max_edges), process.where);
  }
  if (!model::is_false(edge.guard)) {
    process.edges.add(std::move(edge));
  }
}

void expand_selects(const Draft& draft, model::Process& process, Edge edge) {
  if (edge.selects.empty() || model::is_false(edge.guard)) {
    return add_edge(draft, process, std::move(edge));
  }
  const model::VariableId slot = edge.selects.back();
  const model::Variable& variable = draft.network.variables[slot];
  edge.selects.pop_back();
  for (std::int64_t value = variable.min; value <= variable.max; ++value) {
    Edge chosen = edge;
    const auto substitute = [&](const Expr& expr) {
      return expr == model::variable(slot) ? model::constant(value) : expr;
    };
    for (Expr* tree : {&chosen.guard, &chosen.channel, &chosen.update}) {
      *tree = model::rewrite(*tree, substitute);
    }
    expand_selects(draft, process, std::move(chosen));
  }
}

// That the partner has an enabled edge, from a location of at least this kind.
Expr can_join(const model::Network& network, const Partner& partner, LocationKind least = LocationKind::Ordinary) {
  const model::Process& process = network.processes[partner.process];
  std::vector<Expr> cases;
  for (const Edge& edge : process.edges) {
    if (edge.event == partner.event && process.locations[edge.source].kind >= least) {
      cases.push_back(model::all_of({model::at(partner.process, edge.source), edge.guard}));
    }
  }
  return model::any_of(cases);
}

// Edges whose event no synchronisation names any more would fire alone.
void drop_orphans(Draft& draft, std::set<Port> old_ports) {
  for (const Sync& sync : draft.network.syncs) {
    for (const Partner& partner : sync.partners) {
      old_ports.erase({partner.process, partner.event});
    }
  }
  for (const ProcessId id : draft.network.processes.ids()) {
    std::erase_if(draft.network.processes[id].edges,
                  [&](const Edge& edge) { return old_ports.contains({id, edge.event}); });
  }
}

// A loop from a committed location would count as leaving it, and a synchronisation needs one true partner.
Expr may_stay_out(const model::Network& network, const Sync& sync, const Partner& absent, LocationKind kind) {
  const bool is_committed = kind == LocationKind::Committed;
  if (!is_committed && !std::ranges::all_of(sync.partners, &Partner::optional)) {
    return {};
  }
  std::vector<Expr> others;
  for (const Partner& partner : sync.partners) {
    if (partner.process != absent.process) {
      others.push_back(can_join(network, partner, is_committed ? kind : LocationKind::Ordinary));
    }
  }
  return model::any_of(others);
}

Expr without_bit_operator(const Draft& draft, const model::Node& node, model::Range left, model::Range right) {
  using model::binary;
  constexpr std::int64_t max_shift = 30;
  const Expr& a = node.operands[0];
  const Expr& b = node.operands[1];
  const auto power = [](std::int64_t exponent) { return model::constant(std::int64_t{1} << exponent); };
  const bool shifts = node.op == Op::ShiftLeft || node.op == Op::ShiftRight;
  if (right.min < 0 || (left.min < 0 && node.op != Op::ShiftLeft) || (shifts && right.max > max_shift)) {
    draft.refuse("a bit operator on a value that may be negative, or a shift by more than 30", node.where);
  }
  if (shifts) {
    return binary(node.op == Op::ShiftLeft ? Op::Multiply : Op::Divide, a, look_up(b, right.min, right.max + 1, power));
  }
  Expr both = skip();
  for (int i = 0; i < static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::min(left.max, right.max))));
       ++i) {
    const auto has_bit = [&](const Expr& value) {
      return binary(Op::Modulo, binary(Op::Divide, value, power(i)), model::constant(2));
    };
    both = binary(Op::Add, both, model::if_then_else(model::all_of({has_bit(b), has_bit(a)}), power(i), skip()));
  }
  if (node.op == Op::BitAnd) {
    return both;
  }
  return binary(Op::Add, binary(Op::Subtract, a, both), node.op == Op::BitOr ? b : binary(Op::Subtract, b, both));
}

} // namespace

void remove_bit_operators(Draft& draft) {
  const model::Ranges ranges{draft.network};
  // The ranges are those of the operands as they were: the arithmetic would blur them.
  const Transform remove = [&](const Expr& expr) {
    if (expr->operands.empty()) {
      return expr;
    }
    model::Node node = *expr;
    std::ranges::transform(node.operands, node.operands.begin(), std::cref(remove));
    const bool is_on_bits = node.op >= Op::BitAnd && node.op <= Op::ShiftRight;
    return is_on_bits ? without_bit_operator(draft, node, ranges.of(expr->operands[0]), ranges.of(expr->operands[1]))
                      : Expr{std::move(node)};
  };
  draft.transform_conditions(remove);
  draft.for_each_edge([&](ProcessId, Edge& edge) { edge.update = remove(edge.update); });
}

void remove_selects(Draft& draft) {
  for (model::Process& process : draft.network.processes) {
    for (Edge& edge : std::exchange(process.edges, {})) {
      expand_selects(draft, process, std::move(edge));
    }
  }
}

void remove_channel_values(Draft& draft) {
  model::Network& network = draft.network;
  const std::set<Port> ports = synchronised_ports(network);
  std::set<EventId> indexed;
  draft.for_each_edge([&](ProcessId, const Edge& edge) {
    if (!model::is_false(edge.channel)) {
      indexed.insert(edge.event);
    }
  });
  if (indexed.empty()) {
    return;
  }
  const model::Ranges ranges{network};
  std::map<std::pair<EventId, std::int64_t>, EventId> events;
  const auto event_for = [&](EventId event, std::int64_t value) {
    const auto [entry, is_new] = events.try_emplace({event, value}, event);
    if (is_new && (value != 0 || indexed.contains(event))) {
      entry->second =
          draft.add_event(fmt::format("{}[{}]", network.events[event].name, value), network.events[event].action);
    }
    return entry->second;
  };
  std::map<Port, std::set<std::int64_t>> values;
  for (const ProcessId id : network.processes.ids()) {
    model::Process& process = network.processes[id];
    for (const Edge& edge : std::exchange(process.edges, {})) {
      const model::Range range = ranges.of(edge.channel);
      for (std::int64_t value = range.min; value <= range.max; ++value) {
        const EventId event = ports.contains({id, edge.event}) ? event_for(edge.event, value) : edge.event;
        values[{id, edge.event}].insert(value);
        add_edge(draft, process,
                 {edge.source,
                  edge.target,
                  event,
                  {},
                  model::all_of({edge.guard, equals(edge.channel, value)}),
                  skip(),
                  edge.update,
                  edge.where});
      }
    }
  }
  std::set<Port> new_ports;
  for (const Sync& sync : std::exchange(network.syncs, {})) {
    std::set<std::int64_t> all;
    for (const Partner& partner : sync.partners) {
      all.insert(values[{partner.process, partner.event}].begin(), values[{partner.process, partner.event}].end());
    }
    for (const std::int64_t value : all) {
      Sync one = sync;
      const auto lacks = [&](const Partner& partner) {
        return !values[{partner.process, partner.event}].contains(value);
      };
      std::erase_if(one.partners, [&](const Partner& partner) { return partner.optional && lacks(partner); });
      const bool is_possible = std::ranges::none_of(one.partners, lacks);
      for (Partner& partner : one.partners) {
        partner.event = event_for(partner.event, value);
        new_ports.emplace(partner.process, partner.event);
      }
      if (is_possible) {
        network.syncs.push_back(std::move(one));
      }
    }
  }
  drop_orphans(draft, std::move(new_ports));
}

void remove_urgent_syncs(Draft& draft) {
  for (Sync& sync : draft.network.syncs) {
    if (std::exchange(sync.urgent, false)) {
      const bool needs_all = !std::ranges::all_of(sync.partners, &Partner::optional);
      std::vector<Expr> ready;
      for (const Partner& partner : sync.partners) {
        if (partner.optional != needs_all) {
          ready.push_back(can_join(draft.network, partner));
        }
      }
      draft.network.urgencies.push_back(needs_all ? model::all_of(ready) : model::any_of(ready));
    }
  }
}

void remove_guarded_optional_partners(Draft& draft) {
  const model::Network original = draft.network;
  // Where staying out needs no word about the other partners, synchronisations share the loops.
  std::map<std::pair<Port, const Sync*>, EventId> events;
  for (std::size_t i = 0; i < original.syncs.size(); ++i) {
    const Sync& sync = original.syncs[i];
    for (Partner& partner : draft.network.syncs[i].partners) {
      const model::Process& process = original.processes[partner.process];
      const auto is_guarded = [&](const Edge& edge) {
        return edge.event == partner.event && !model::is_true(edge.guard);
      };
      if (!partner.optional || std::ranges::none_of(process.edges, is_guarded)) {
        continue;
      }
      const bool is_shared =
          !std::ranges::all_of(sync.partners, &Partner::optional) &&
          std::ranges::count(process.locations, LocationKind::Committed, &model::Location::kind) == 0;
      const auto [entry, is_new] = events.try_emplace({{partner.process, partner.event}, is_shared ? nullptr : &sync});
      if (is_new) {
        const model::Event& event = original.events[partner.event];
        entry->second = draft.add_event(event.name + ".if_able", event.action);
        model::Process& changed = draft.network.processes[partner.process];
        base::IdVector<LocationId, std::vector<Expr>> guards(process.locations.size());
        for (Edge edge : process.edges) {
          if (std::exchange(edge.event, entry->second) == partner.event) {
            guards[edge.source].push_back(edge.guard);
            add_edge(draft, changed, std::move(edge));
          }
        }
        for (const LocationId at : process.locations.ids()) {
          const Expr guard = model::all_of({model::negation(model::any_of(guards[at])),
                                            may_stay_out(original, sync, partner, process.locations[at].kind)});
          add_edge(draft, changed, {at, at, entry->second, {}, guard});
        }
      }
      partner = {partner.process, entry->second};
    }
  }
  drop_orphans(draft, synchronised_ports(original));
}

} // namespace formats::writing
