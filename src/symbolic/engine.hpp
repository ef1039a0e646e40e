// The symbolic engine: the questions of zones/ and the Space of backward/, with control explicit, data in BDDs and time
// in zones. Its paths are those of the network itself.
// Each function throws base::Unsupported for the little that only the explicit engine takes.
#pragma once

#include "backward/space.hpp"
#include "symbolic/split.hpp"
#include "zones/coverage.hpp"
#include "zones/extrema.hpp"

namespace symbolic {

// As zones::reach and zones::find_extrema, but no predicate may read Op::Stuck.
void reach(zones::Context& context, const zones::Reach& task, const Wishes& wishes);
[[nodiscard]] std::vector<zones::Extreme> find_extrema(zones::Context& context, const zones::Measuring& task,
                                                       const Wishes& wishes);

[[nodiscard]] zones::Coverage find_coverage(const model::Network& network, const Wishes& wishes, base::Budget& budget);

// The network and the wishes must outlive the space.
[[nodiscard]] std::unique_ptr<backward::Space>
make_space(const model::Network& network, const backward::Demands& demands, const Wishes& wishes, base::Budget& budget);

struct Census {
  std::string discrete_states = "0"; // In decimal. Neither faulted nor transient.
  double roughly = 0;                // The same.
  zones::Counts counts;
  std::uint64_t symbolic_bits = 0;
  bool reaches_fault = false;
  std::string stopped_because; // Empty if it is complete.
};

// It stops early, and counts what it has found, if `limits` say so.
[[nodiscard]] Census take_census(const model::Network& network, const Wishes& wishes, const base::Limits& limits);

} // namespace symbolic
