// What the shape of a state machine says: how far each arrow reaches, and which regions can share a variable.
// Idea: region i of every state in a lane lies in that lane's child i. The regions of one lane are never active
// together, so an object needs only as many variables as it can have active states.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "uml_time/editing.hpp"

namespace uml_time::translation {

enum class LaneId : std::uint32_t {};

struct Lane {
  std::optional<LaneId> parent;
  std::vector<LaneId> children;
  std::int64_t states = 0;
};

// The position of the argument that each name stands for.
using Parameters = std::map<std::string, std::size_t>;

class Chart {
public:
  // Throws InputError if an initial arrow can leave its region.
  explicit Chart(Machine machine);

  // As drawn, except that a join may lie further out.
  [[nodiscard]] const Machine& machine() const { return machine_; }
  const Vertex& operator[](VertexId vertex) const { return machine_.vertices[vertex]; }
  const Region& operator[](RegionId region) const { return machine_.regions[region]; }
  const Transition& operator[](TransitionId transition) const { return machine_.transitions[transition]; }

  [[nodiscard]] const std::vector<TransitionId>& outgoing(VertexId vertex) const { return facts_[vertex].outgoing; }
  [[nodiscard]] const std::vector<TransitionId>& incoming(VertexId vertex) const { return facts_[vertex].incoming; }
  // Final states too.
  [[nodiscard]] bool is_state(VertexId vertex) const;
  [[nodiscard]] const std::vector<VertexId>& states(RegionId region) const { return regions_[region].states; }
  // The states of these regions at any depth, each before those inside it.
  [[nodiscard]] std::vector<VertexId> states_within(const std::vector<RegionId>& regions) const;

  // The top regions and their vertices have depth 0.
  [[nodiscard]] int depth(RegionId region) const { return regions_[region].depth; }
  [[nodiscard]] int depth(VertexId vertex) const { return depth((*this)[vertex].region); }
  [[nodiscard]] std::optional<VertexId> parent(VertexId vertex) const { return (*this)[(*this)[vertex].region].owner; }
  // The vertex itself or the state around it. An entry or exit point counts as its border.
  [[nodiscard]] VertexId ancestor(VertexId vertex, int at_depth) const;
  [[nodiscard]] bool is_inside(VertexId inner, VertexId state) const;
  // Whether they lie in different regions of one state.
  [[nodiscard]] bool are_side_by_side(VertexId a, VertexId b) const;

  [[nodiscard]] const base::IdVector<LaneId, Lane>& lanes() const { return lanes_; }
  [[nodiscard]] LaneId lane(RegionId region) const { return regions_[region].lane; }
  [[nodiscard]] LaneId lane(VertexId vertex) const { return lane((*this)[vertex].region); }
  [[nodiscard]] bool is_within(LaneId inner, LaneId outer) const;
  // Tells the state from the others of its lane. Counts from 1.
  [[nodiscard]] std::int64_t code(VertexId state) const { return facts_[state].code; }

  // The region in which an arrow leaves and enters. None if it is internal, is a local loop, or leads inward from an
  // entry point.
  [[nodiscard]] std::optional<RegionId> domain(TransitionId arrow) const;
  // The least depth of a region in which some branch from this vertex on leaves or enters; at most its own depth.
  [[nodiscard]] int reach(VertexId vertex) const { return facts_[vertex].reach; }
  // The outermost state that a transition from a state could leave.
  [[nodiscard]] VertexId scope(TransitionId transition) const;

  [[nodiscard]] bool is_fork(VertexId vertex) const;
  // Whether its arrows are chosen before the transition fires.
  [[nodiscard]] bool is_junction(VertexId vertex) const;
  // The names that every trigger which leads to this pseudostate gives to the same argument.
  [[nodiscard]] const Parameters& parameters(VertexId pseudostate) const;
  [[nodiscard]] std::vector<TransitionId> completion_transitions(VertexId state) const;

  [[nodiscard]] bool can_suspend() const { return can_suspend_; }
  [[nodiscard]] bool can_suspend_in(VertexId state) const { return facts_[state].can_suspend; }

private:
  struct VertexFacts {
    std::vector<TransitionId> outgoing;
    std::vector<TransitionId> incoming;
    std::int64_t code = 0;
    int reach = 0;
    std::optional<Parameters> parameters;
    bool can_suspend = false;
  };
  struct RegionFacts {
    std::vector<VertexId> states;
    int depth = 0;
    LaneId lane{};
  };

  void number(RegionId region, LaneId in_lane, int at_depth);
  void place_joins();
  void find_reach();
  void find_parameters();
  void find_suspensions();
  [[nodiscard]] std::optional<RegionId> common_region(VertexId a, VertexId b) const;

  Machine machine_;
  base::IdVector<VertexId, VertexFacts> facts_;
  base::IdVector<RegionId, RegionFacts> regions_;
  base::IdVector<LaneId, Lane> lanes_;
  bool can_suspend_ = false;
};

[[nodiscard]] Parameters parameters_of(const Trigger& trigger);

} // namespace uml_time::translation
