// Searches that are spread over the ranks of a cluster. Rank 0 runs the command and hands out searches; the others,
// which have read the same network, serve. What the ranks cannot settle for certain, rank 0 then does alone.
#pragma once

#include <optional>

#include "base/cluster.hpp"
#include "zones/explore.hpp"
#include "zones/requests.hpp"

namespace zones {

// For ranks other than 0. Returns once rank 0 has called dismiss().
void serve(base::Cluster& cluster, const model::Network& network, const base::Limits& limits);
void dismiss(base::Cluster& cluster);

// As reach() and take_census().
void reach(base::Cluster& cluster, Context& context, const Reach& task);
[[nodiscard]] Census take_census(base::Cluster& cluster, const product::Product& product, base::Budget& budget);

// As follow_requests(), if it has a horizon and the outcome is Answered or Late.
[[nodiscard]] std::optional<RequestOutcome> follow_requests(base::Cluster& cluster, Context& context,
                                                            const Following& task);

} // namespace zones
