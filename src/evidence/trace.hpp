// A run with exact times, replayed against the model and told in the design's own names.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/budget.hpp"
#include "product/path.hpp"

namespace evidence {

// Times and clock values are exact numbers as text, "17.5" or "7/3", in seconds if the network has units.
using Numeral = std::string;

struct Change {
  std::string name;
  std::string value;
};

// A step, or a marked point between steps.
struct Moment {
  Numeral time;
  std::vector<product::Firing> firings;    // Empty for a marked point, and for the initial state.
  std::vector<product::EmittedNote> notes; // In the order in which they happened.
  std::vector<Change> changes;             // Of variables that are not hidden; in the first moment, all of them.
  std::vector<Change> clocks;              // All that are active and not hidden, afterwards.
  base::IdVector<model::ActorId, std::vector<model::VertexId>> active; // Afterwards, outermost first.
  std::string mark;
};

// A run in the product's own terms: enough to take it again on the same network.
struct Script {
  struct Cue {
    Numeral time;
    std::optional<product::Take> take; // Nothing for a marked point.
  };
  std::size_t initial = 0; // As in product::Path.
  std::vector<Cue> cues;
  Numeral end = "0";
  std::optional<std::size_t> loop_start; // The first cue of a loop.
};

struct Trace {
  std::vector<Moment> moments; // The first is the initial state, with the notes of what led to it.
  product::Ending ending = product::Ending::Finite;
  std::size_t loop_start = 0;       // The first moment that repeats.
  std::optional<Numeral> period;    // Set if the loop can repeat with just these delays; one round takes this long.
  std::string fault;                // What ended the run, if a fault did.
  std::vector<std::string> remarks; // The outline's remarks that hold at the end.
  Script script;
};

// No run of the model follows the path. With stopwatches that can happen; otherwise an engine is wrong.
class NotARun : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

// Picks times that are as round as the path allows, and replays the run with the plain evaluator.
// Throws NotARun.
[[nodiscard]] Trace make_trace(const model::Network& network, const product::Path& path, base::Budget& budget);

struct Extreme {
  std::optional<base::Rational> value; // Nothing if there is no upper bound.
  bool attained = false;
};

struct ClockRange {
  Extreme infimum;
  Extreme supremum;
};

// The values that a clock (or formula clock) can have after the path's last move, in the network's units.
// Throws NotARun.
[[nodiscard]] ClockRange clock_range(const model::Network& network, const product::Path& path, model::ClockId clock,
                                     base::Budget& budget);

} // namespace evidence
