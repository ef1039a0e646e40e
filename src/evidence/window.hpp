// An interval of times, and the choice of a round one in it.
#pragma once

#include <optional>

#include "evidence/exact.hpp"

namespace evidence {

struct Window {
  Exact lower;
  bool lower_strict = false;
  std::optional<Exact> upper;
  bool upper_strict = false;

  void cut_below(const Exact& time, bool strict);
  void cut_above(const Exact& time, bool strict);

  [[nodiscard]] bool is_empty() const;
  [[nodiscard]] bool contains(const Exact& time) const;
  [[nodiscard]] Window meet(const Window& other) const;
  // Requires factor > 0.
  [[nodiscard]] Window scaled(const Exact& factor) const;
};

// `now` if the window allows it, else the earliest of its roundest times. Whole numbers are all equally round, and
// a time below 1 is round enough with one digit: 2 ms does not become 1 s. `tick` gives the scale of a window that
// starts at 0. Requires a window that is not empty.
[[nodiscard]] Exact roundest(const Window& window, const Exact& now, const Exact& tick);

} // namespace evidence
