// The network, compiled and indexed so that a state tries only the steps that its locations allow.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "product/condition.hpp"

namespace product {

struct CompiledEdge {
  Condition guard;
  Bits move;                       // Sets the target location.
  std::vector<Bits> writes;        // The update is these assignments,
  std::vector<ClockUpdate> resets; // these resets, sorted by clock,
  const Code* update = nullptr;    // and then this, if anything.
  bool update_assigns_clocks = false;
  const Code* channel = nullptr;
  std::int64_t fixed_channel = 0; // If `channel` is null.
  std::uint32_t choices = 1;      // 0 if they are too many to list.
  bool is_simple = false;         // No select, and a fixed guard and channel.
  model::LocationKind source_kind{};
  model::LocationKind target_kind{};
  int priority = 0;
  model::ProcessId process{};
  model::EdgeId id{};
  const model::Edge* edge = nullptr;
};

using EdgeList = std::span<const CompiledEdge>;

struct CompiledPartner {
  Field location;
  const EdgeList* edges = nullptr; // For each location.
  model::ProcessId process{};
  bool optional = false;

  [[nodiscard]] EdgeList edges_in(const Word* state) const { return edges[location.bits(state)]; }
};

struct CompiledSync {
  std::vector<CompiledPartner> partners;
  std::size_t anchor = 0; // The first required partner, whose channel the others match; else the first.
  int priority = 0;
};

// A sync that a location has an edge for, with a quick test of another required partner.
struct SyncEntry {
  const CompiledSync* sync = nullptr;
  Field other;
  Word other_locations = ~Word{0}; // Bit (l mod 64) is set if that partner has an edge from location l.

  [[nodiscard]] bool may_fire(const Word* state) const {
    return (other_locations >> (other.bits(state) & 63U) & 1U) != 0;
  }
};

struct CompiledLocation {
  EdgeList lone_edges;
  std::vector<SyncEntry> led_syncs; // Each sync is listed with just one of its required partners.
  model::LocationKind kind{};
  bool invariant_may_fail = false; // By its data alone, or by a fault.
  Condition invariant;
  std::vector<SyncEntry> all_syncs;
};

struct CompiledProcess {
  Field location;
  std::vector<CompiledLocation> locations;
  model::ProcessId id{};

  [[nodiscard]] const CompiledLocation& location_in(const Word* state) const { return locations[location.bits(state)]; }
};

struct Tables {
  explicit Tables(const Product& product);

  Compiler compiler;
  std::vector<CompiledProcess> processes;
  std::vector<const CompiledProcess*> committing; // Those with committed or transient locations.
  std::vector<const CompiledProcess*> timed;      // Those with invariants, or locations that stop time.
  std::vector<const CompiledProcess*> fallible;   // Those with invariants that may fail.
  std::vector<CompiledSync> syncs;
  std::vector<const CompiledSync*> leaderless_syncs; // Those with no required partner.
  std::vector<const CompiledSync*> urgent_syncs;
  std::vector<Condition> invariants;
  std::vector<Condition> fallible_invariants;
  const Code* urgency = nullptr;
  std::vector<std::pair<model::ClockId, const Code*>> stopwatches;
  bool has_priorities = false;
  bool has_optional_partners = false;

  // What the spans above point into.
  std::deque<std::vector<CompiledEdge>> edge_store;
  std::deque<std::vector<EdgeList>> list_store;
};

} // namespace product
