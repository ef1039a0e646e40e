// Running under mpirun.
#pragma once

#include <memory>

#include "base/cluster.hpp"

namespace cli {

// Null unless mpirun started several ranks. Throws base::Unsupported if gnomon was built without MPI.
[[nodiscard]] std::unique_ptr<base::Cluster> join_cluster();

// How many ranks share this machine's memory.
[[nodiscard]] std::size_t ranks_on_this_machine();

} // namespace cli
