// The ranks of a cluster, at work on one network. Each rank makes one, whatever its command comes to.
#pragma once

#include "base/budget.hpp"
#include "base/cluster.hpp"
#include "model/network.hpp"

namespace verify {

class Ranks {
public:
  explicit Ranks(base::Cluster& cluster) : cluster_{cluster} {}
  ~Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;

  // On rank 0 it returns at once. The others serve its searches, and return when its Ranks is gone.
  // Throws syntax::InputError unless all have read the same network.
  void share(const model::Network& network, const base::Limits& limits);

  // Null for a network that the others do not have.
  [[nodiscard]] base::Cluster* cluster_for(const model::Network& network) const {
    return &network == shared_ ? &cluster_ : nullptr;
  }

private:
  base::Cluster& cluster_;
  bool has_met_ = false;
  const model::Network* shared_ = nullptr;
};

} // namespace verify
