#include "reductions/slice.hpp"

#include <algorithm>

namespace reductions {
namespace {

using model::Expr;
using model::LocationKind;
using model::ProcessId;

constexpr std::size_t max_slices = 6;

void add_all(Processes& set, const Processes& more) {
  set.insert(more.begin(), more.end());
}

} // namespace

Slicer::Slicer(const model::Network& network)
    : network_{network}, effects_{network, {}},
      is_possible_{!has_priorities(network) && !effects_.invariants_may_fault()},
      variable_writers_(network.variables.size()), clock_writers_(network.clocks.size() + 1),
      partners_(network.processes.size()) {
  std::vector<model::Accesses> all;
  for (const ProcessId id : network.processes.ids()) {
    all.push_back(accesses(network, network.processes[id]));
    for (const model::VariableId slot : all.back().writes) {
      if (network.variables[slot].storage == model::Storage::State) {
        variable_writers_[slot].insert(id);
      }
    }
    for (const model::ClockId clock : all.back().clocks_written) {
      clock_writers_[clock].insert(id);
    }
  }
  for (const model::Accesses& used : all) {
    needs_.push_back(sources_of(used));
  }
  for (const model::Sync& sync : network.syncs) {
    add_sync(sync);
  }
}

// A partner cannot be left out if it lets the others move while some process is committed, or if it decides the
// channel on which an optional one must join.
void Slicer::add_sync(const model::Sync& sync) {
  for (const model::Partner& partner : sync.partners) {
    const model::Process& process = network_.processes[partner.process];
    const bool commits = std::ranges::any_of(process.edges, [&](const model::Edge& edge) {
      return edge.event == partner.event && process.locations[edge.source].kind >= LocationKind::Committed;
    });
    for (const model::Partner& other : sync.partners) {
      if (commits || (other.optional && !partner.optional)) {
        needs_[other.process].insert(partner.process);
      } else if (!partner.optional) {
        partners_[other.process].insert(partner.process);
      }
    }
  }
}

Processes Slicer::sources_of(const model::Accesses& accesses) const {
  Processes result = accesses.locations_read;
  for (const model::VariableId slot : accesses.reads) {
    add_all(result, variable_writers_[slot]);
  }
  for (const model::ClockId clock : accesses.clocks_read) {
    add_all(result, clock_writers_[clock]);
  }
  return result;
}

Processes Slicer::sources_of(const Expr& expr) const {
  return sources_of(model::accesses(network_, expr));
}

Processes Slicer::closure(Processes kept) const {
  for (std::vector<ProcessId> open{kept.begin(), kept.end()}; !open.empty();) {
    const ProcessId process = open.back();
    open.pop_back();
    std::ranges::copy_if(needs_[process], std::back_inserter(open),
                         [&](ProcessId needed) { return kept.insert(needed).second; });
  }
  return kept;
}

std::vector<Processes> Slicer::slices_around(const Processes& seeds) const {
  // A property of some processes seldom rests on the others of their kind, so those come last.
  const auto is_like_a_seed = [&](ProcessId id) {
    return std::ranges::any_of(seeds, [&](ProcessId seed) {
      return network_.processes[seed].locations.size() == network_.processes[id].locations.size() &&
             network_.processes[seed].edges.size() == network_.processes[id].edges.size();
    });
  };
  std::vector<Processes> slices;
  for (Processes kept = closure(seeds);
       is_possible_ && kept.size() < network_.processes.size() && slices.size() < max_slices;) {
    slices.push_back(kept);
    Processes all = kept;
    for (const ProcessId process : kept) {
      add_all(all, partners_[process]);
    }
    if (all == kept) {
      break;
    }
    std::ranges::remove_copy_if(all, std::inserter(kept, kept.end()), is_like_a_seed);
    kept = closure(kept == slices.back() ? all : kept);
  }
  return slices;
}

Processes Slicer::risky() const {
  Processes result;
  for (const ProcessId id : network_.processes.ids()) {
    const model::Process& process = network_.processes[id];
    // A chain of transient locations can go round for ever.
    if (std::ranges::any_of(process.edges, [&](const model::Edge& edge) {
          return process.locations[edge.target].kind == LocationKind::Transient || effects_.may_fault(edge);
        })) {
      result.insert(id);
    }
  }
  return result;
}

model::Network Slicer::slice(const Processes& kept) const {
  const auto is_cut = [&](const Expr& expr) { return !std::ranges::includes(kept, sources_of(expr)); };
  const auto uncut = [&](const std::vector<Expr>& trees, model::Op op) {
    std::vector<Expr> result;
    for (const Expr& tree : trees) {
      std::ranges::remove_copy_if(model::parts(tree, op), std::back_inserter(result), is_cut);
    }
    return result;
  };
  model::Network result = network_;
  for (const ProcessId id : result.processes.ids()) {
    if (!kept.contains(id)) {
      result.processes[id].locations = {{.initial = true}};
      result.processes[id].edges.clear();
    }
  }
  for (model::Sync& sync : result.syncs) {
    if (std::erase_if(sync.partners, [&](const model::Partner& p) { return !kept.contains(p.process); }) > 0) {
      sync.urgent = false;
    }
  }
  std::erase_if(result.syncs, [](const model::Sync& sync) { return sync.partners.empty(); });
  result.invariants = uncut(network_.invariants, model::Op::And);
  result.urgencies = uncut(network_.urgencies, model::Op::Or);
  for (model::Clock& clock : result.clocks) {
    clock.active = is_cut(clock.active) ? Expr{} : clock.active;
  }
  result.deadlock = model::stuck();
  return result;
}

} // namespace reductions
