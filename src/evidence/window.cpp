#include "evidence/window.hpp"

#include <algorithm>
#include <cassert>

namespace evidence {

void Window::cut_below(const Exact& time, bool strict) {
  if (time > lower || (time == lower && strict)) {
    lower = time;
    lower_strict = strict;
  }
}

void Window::cut_above(const Exact& time, bool strict) {
  if (!upper || time < *upper || (time == *upper && strict)) {
    upper = time;
    upper_strict = strict;
  }
}

bool Window::is_empty() const {
  return upper && (lower_strict || upper_strict ? *upper <= lower : *upper < lower);
}

bool Window::contains(const Exact& time) const {
  return (lower_strict ? time > lower : time >= lower) && (!upper || (upper_strict ? time < *upper : time <= *upper));
}

Window Window::meet(const Window& other) const {
  Window both = *this;
  both.cut_below(other.lower, other.lower_strict);
  if (other.upper) {
    both.cut_above(*other.upper, other.upper_strict);
  }
  return both;
}

Window Window::scaled(const Exact& factor) const {
  return {lower * factor, lower_strict, upper ? std::optional{*upper * factor} : std::nullopt, upper_strict};
}

Exact roundest(const Window& window, const Exact& now, const Exact& tick) {
  assert(!window.is_empty());
  if (window.contains(now)) {
    return now;
  }
  if (window.upper == window.lower) {
    return window.lower;
  }
  Exact power = 1;
  while (power > std::max(window.lower, tick)) {
    power = power / 10;
  }
  for (;; power = power / 10) {
    for (const Exact& grid : {power, power / 2}) {
      const Exact below = (window.lower / grid).floor() * grid;
      for (const Exact& time : {below, below + grid}) {
        if (window.contains(time)) {
          return time;
        }
      }
    }
  }
}

} // namespace evidence
