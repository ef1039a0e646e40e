#include "uml_time/regions.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "uml_time/editing.hpp"
#include "uml_time/hierarchy.hpp"

namespace uml_time {
namespace {

using Vertices = std::set<VertexId>;

// The vertex of `region` that is or holds `vertex`. An entry or exit point counts as its state.
std::optional<VertexId> seen_from(const Machine& machine, RegionId region, VertexId vertex) {
  std::optional<VertexId> at = machine.vertices[vertex].border.value_or(vertex);
  while (at && machine.vertices[*at].region != region) {
    at = parent(machine, *at);
  }
  return at;
}

// The arrows between the vertices of one region, those from and to their insides included.
class Graph {
public:
  Graph(const Machine& machine, RegionId region) : machine_{machine} {
    for (const Transition& transition : machine.transitions) {
      const std::optional<VertexId> source = seen_from(machine, region, transition.source);
      const std::optional<VertexId> target = seen_from(machine, region, transition.target);
      if (source && target) {
        successors_[*source].insert(*target);
        predecessors_[*target].insert(*source);
      }
      if (target && (!source || machine.vertices[*source].kind == VertexKind::Initial)) {
        entries_.insert(*target);
      }
    }
  }

  [[nodiscard]] const Vertices& entries() const { return entries_; }

  // A join is passed only when all that leads to it has been reached.
  [[nodiscard]] Vertices reach(const Vertices& starts, const Vertices& barred) {
    Vertices reached;
    for (std::vector<VertexId> open(starts.begin(), starts.end()); !open.empty();) {
      const VertexId at = open.back();
      open.pop_back();
      const bool waits = kind(at) == VertexKind::Join &&
                         !std::ranges::all_of(predecessors_[at], [&](VertexId v) { return reached.contains(v); });
      if (!waits && !barred.contains(at) && reached.insert(at).second) {
        open.insert(open.end(), successors_[at].begin(), successors_[at].end());
      }
    }
    return reached;
  }

  // What arrows join to `start` in either direction, other than through the initial and final vertices.
  [[nodiscard]] Vertices component(VertexId start) {
    Vertices reached;
    for (std::vector<VertexId> open{start}; !open.empty();) {
      const VertexId at = open.back();
      open.pop_back();
      if (kind(at) != VertexKind::Initial && kind(at) != VertexKind::Final && reached.insert(at).second) {
        open.insert(open.end(), successors_[at].begin(), successors_[at].end());
        open.insert(open.end(), predecessors_[at].begin(), predecessors_[at].end());
      }
    }
    return reached;
  }

private:
  [[nodiscard]] VertexKind kind(VertexId vertex) const { return machine_.vertices[vertex].kind; }

  const Machine& machine_;
  std::map<VertexId, Vertices> successors_;
  std::map<VertexId, Vertices> predecessors_;
  Vertices entries_;
};

// Moves `part` into a new region of `owner`. If that stands beside the old one, it gets its own initial and final
// vertex.
void move_to_new_region(Machine& machine, const Vertices& part, std::optional<VertexId> owner) {
  const RegionId old = machine.vertices[*part.begin()].region;
  const RegionId region = add_region(machine, owner);
  for (const VertexId vertex : part) {
    move_vertex(machine, vertex, region);
  }
  if (owner != machine.regions[old].owner) {
    return;
  }
  std::map<VertexKind, VertexId> copies;
  const auto redirect = [&](VertexId& end, VertexKind kind, VertexId other_end) {
    if (machine.vertices[end].kind == kind && machine.vertices[end].region == old &&
        contains(machine, region, other_end)) {
      if (!copies.contains(kind)) {
        copies[kind] = add_vertex(machine, {.kind = kind, .region = region, .where = machine.vertices[end].where});
      }
      end = copies[kind];
    }
  };
  for (Transition& transition : machine.transitions) {
    redirect(transition.source, VertexKind::Initial, transition.target);
    redirect(transition.target, VertexKind::Final, transition.source);
  }
}

// Each branch is what only its own start leads to.
void separate(Machine& machine, VertexId fork, RegionId region, const Vertices& starts) {
  Graph graph{machine, region};
  const bool beside_fork = contains(machine, region, fork);
  Vertices barred;
  if (beside_fork) {
    barred = starts;
    barred.insert(*seen_from(machine, region, fork));
    barred = graph.reach(graph.entries(), barred);
    barred.insert(*seen_from(machine, region, fork));
  }
  std::vector<Vertices> branches;
  std::map<VertexId, int> sharers;
  for (const VertexId start : starts) {
    for (const VertexId vertex : branches.emplace_back(graph.reach({start}, barred))) {
      ++sharers[vertex];
    }
  }
  auto start = starts.begin();
  for (Vertices& branch : branches) {
    std::erase_if(branch, [&](VertexId v) { return sharers[v] > 1 || machine.vertices[v].kind == VertexKind::Final; });
    if (!branch.contains(*start++)) {
      throw syntax::InputError{
          machine.vertices[fork].where,
          fmt::format("the branches of the fork '{}' run into each other", machine.vertices[fork].name),
          "each branch needs states of its own, up to a join"};
    }
  }
  std::optional<VertexId> owner = machine.regions[region].owner;
  if (beside_fork) {
    const Vertex& drawn = machine.vertices[fork];
    owner = add_vertex(machine, {.name = drawn.name + "_branches", .region = region, .where = drawn.where});
  }
  for (std::size_t i = beside_fork ? 0 : 1; i < branches.size(); ++i) {
    move_to_new_region(machine, branches[i], owner);
  }
}

} // namespace

void separate_fork_branches(Machine& machine) {
  const Arrows arrows{machine};
  for (const VertexId fork : arrows.from.ids()) {
    if (machine.vertices[fork].kind != VertexKind::Fork) {
      continue;
    }
    std::set<RegionId> around_targets;
    for (const TransitionId id : arrows.from[fork]) {
      for (std::optional at = machine.transitions[id].target; at; at = parent(machine, *at)) {
        around_targets.insert(machine.vertices[*at].region);
      }
    }
    for (const RegionId region : around_targets) {
      Vertices starts;
      for (const TransitionId id : arrows.from[fork]) {
        if (const std::optional<VertexId> start = seen_from(machine, region, machine.transitions[id].target)) {
          starts.insert(*start);
        }
      }
      if (starts.size() > 1) {
        separate(machine, fork, region, starts);
      }
    }
  }
}

void separate_independent_parts(Machine& machine, std::vector<syntax::Diagnostic>& warnings) {
  const Arrows arrows{machine};
  for (const RegionId region : machine.regions.ids()) {
    std::vector<VertexId> starts;
    bool guarded = false;
    const std::vector<VertexId> vertices = machine.regions[region].vertices;
    for (const VertexId vertex : vertices) {
      if (machine.vertices[vertex].kind == VertexKind::Initial) {
        for (const TransitionId id : arrows.from[vertex]) {
          guarded = guarded || !machine.transitions[id].label.empty();
          starts.push_back(seen_from(machine, region, machine.transitions[id].target).value_or(vertex));
        }
      }
    }
    const auto is_composite = [&](VertexId vertex) { return !machine.vertices[vertex].regions.empty(); };
    if (starts.empty() && !machine.regions[region].owner && std::ranges::all_of(vertices, is_composite)) {
      starts = vertices;
    }
    if (starts.size() < 2 || guarded) {
      continue;
    }
    Graph graph{machine, region};
    std::vector<Vertices> parts;
    Vertices covered;
    for (const VertexId start : starts) {
      if (covered.contains(start) || parts.emplace_back(graph.component(start)).empty()) {
        parts.clear();
        break;
      }
      covered.insert(parts.back().begin(), parts.back().end());
    }
    for (std::size_t i = 1; i < parts.size(); ++i) {
      const Vertex& start = machine.vertices[starts[i]];
      warnings.push_back({start.where,
                          fmt::format("'{}' and '{}' start separate parts, which are taken to run side by side",
                                      machine.vertices[starts[0]].name, start.name),
                          "draw them as regions to say so"});
      move_to_new_region(machine, parts[i], machine.regions[region].owner);
    }
  }
}

} // namespace uml_time
