// Follows a link through transient states to its ends, as product::Executor does, and so makes whole steps.
#pragma once

#include <functional>

#include "symbolic/route.hpp"

namespace symbolic {

// A step of the network for all data at once.
struct Transition {
  std::vector<product::Word> target;
  product::Conjunction guard;
  std::vector<product::ClockUpdate> updates;
  model::FaultKind fault = model::FaultKind::None; // After a fault the data are those of the source.
  std::optional<Route> route;                      // Nothing for a chain that does not end.
  Bdd from = all();                                // The only data that may take it,
  Bdd into = all();                                // and that may come of it.

  [[nodiscard]] Bdd image(const Encoding& encoding, const Bdd& before) const;
  [[nodiscard]] Bdd preimage(const Encoding& encoding, const Bdd& after) const;
  // The part of it that emits the note. Requires a route.
  [[nodiscard]] Transition emitting(const Encoding& encoding, model::NoteId note) const;
};

using LinksOf = std::function<const std::vector<Link>&(product::State)>;

struct Chains {
  std::vector<Transition> transitions; // The targets of faults are left empty.
  double ways = 0;                     // About how many steps the product lists for them.
};

// Throws TooHard.
[[nodiscard]] Chains follow_chains(const Encoding& encoding, const Link& first, const LinksOf& links_of);

} // namespace symbolic
