// What a step does to the data. A step may be a chain of links through transient states, by many ways and with loops.
// Their relations are never composed: sets flow along the arcs, and are united where ways meet.
#pragma once

#include "symbolic/links.hpp"

namespace symbolic {

struct Arc {
  std::size_t from = 0; // Stages of the chain; it starts at 0.
  std::size_t to = 0;
  const Link* link = nullptr;
  const Effect* effect = nullptr;
  std::optional<model::NoteId> note; // If set, only where the link emits it.
};

class Route {
public:
  Route() = default;
  // Keeps the arcs that lead to `end`. They are fastest in topological order.
  Route(std::span<const Arc> arcs, std::size_t end);

  [[nodiscard]] Bdd image(const Encoding& encoding, const Bdd& before) const;
  [[nodiscard]] Bdd preimage(const Encoding& encoding, const Bdd& after) const;

  // Whether both start with one edge of the input, which its reader wrote out for each value of a select.
  [[nodiscard]] bool starts_like(const Route& other, const model::Network& network) const;

  // Those that it may emit.
  [[nodiscard]] std::set<model::NoteId> notes() const;
  [[nodiscard]] Route emitting(model::NoteId note) const;

  // The firings of one way from the point `before` into `after`. There must be one.
  [[nodiscard]] std::vector<product::Pick> picks(const Encoding& encoding, const Bdd& before, const Bdd& after) const;

private:
  // The data that an arc added to its far end.
  using Log = std::vector<std::pair<const Arc*, Bdd>>;

  [[nodiscard]] Bdd flow(const Encoding& encoding, const Bdd& start, bool forward, Log* log) const;

  std::vector<Arc> arcs_;
  std::size_t end_ = 0;
};

[[nodiscard]] Bdd preimage(const Encoding& encoding, const Arc& arc, const Bdd& after);

} // namespace symbolic
