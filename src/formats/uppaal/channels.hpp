// Channels as synchronisations of the network.
//
// An edge whose channel is fixed gets that channel's own event. One whose index depends on data is written out, once
// for each element, if the array is small; otherwise it gets an event for the whole array, and Edge::channel decides.
#pragma once

#include <vector>

#include "formats/uppaal/elaborator.hpp"

namespace formats::uppaal {

// What the network's edge does not say: the arrow that it comes from, and its channel, which is `first +
// Edge::channel`.
struct Origin {
  model::ArrowId arrow{};
  std::vector<model::Expr> selected;
  std::uint32_t first = 0;
  std::uint32_t count = 0; // Of the channels that it may use; 0 if it does not synchronise.
  bool sends = false;
};

using Origins = base::IdVector<model::ProcessId, base::IdVector<model::EdgeId, Origin>>;

// Gives every edge its event, and adds the synchronisations: the sender first, then the receivers in system order.
// May add edges, and their origins.
void connect_channels(model::Network& network, const std::vector<Channel>& channels, Origins& origins);

} // namespace formats::uppaal
