// Reads how time passes in a discrete state: its invariant, its urgency and its stopwatches.
#pragma once

#include <optional>

#include "product/enumerator.hpp"

namespace product {

[[nodiscard]] Frame make_frame(const model::Network& network);

class TimingReader {
public:
  explicit TimingReader(const Product& product)
      : product_{product}, tables_{product.tables()}, frame_{make_frame(product.network())},
        enumerator_{product, frame_} {}

  // Requires that the data satisfy the invariants. Lasts until the next call.
  [[nodiscard]] const Timing& read(State state);

  [[nodiscard]] bool invariants_may_fail() const {
    return !tables_.fallible.empty() || !tables_.fallible_invariants.empty();
  }
  // Whether the data satisfy the invariants; if not, fault() may say that one of them faulted.
  [[nodiscard]] bool data_satisfy_invariants(State state);
  [[nodiscard]] const std::optional<model::Fault>& fault() const { return frame_.fault; }

private:
  bool holds_or_faults(const Code& code);

  const Product& product_;
  const Tables& tables_;
  Frame frame_;
  Enumerator enumerator_;
  Timing timing_;
  Conjunction ignored_;
};

} // namespace product
