#include "verify/ranks.hpp"

#include <algorithm>

#include "evidence/model_hash.hpp"
#include "syntax/diagnostic.hpp"
#include "zones/ranks/spread.hpp"

namespace verify {

void Ranks::share(const model::Network& network, const base::Limits& limits) {
  const std::string hash = evidence::model_hash(network);
  has_met_ = true;
  const std::vector<std::string> hashes = cluster_.tell_all(hash);
  if (std::ranges::count(hashes, hash) != std::ssize(hashes)) {
    throw syntax::InputError{{}, "the ranks did not all read the same model", "give every machine the same files"};
  }
  if (cluster_.rank() == 0) {
    shared_ = &network;
  } else {
    zones::serve(cluster_, network, limits);
  }
}

Ranks::~Ranks() {
  if (shared_ != nullptr) {
    zones::dismiss(cluster_);
  } else if (!has_met_) {
    std::ignore = cluster_.tell_all("no model");
  }
}

} // namespace verify
