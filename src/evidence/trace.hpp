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
using Number = std::string;

struct Change {
  std::string name;
  std::string value;
};

// A step, or a marked point between steps.
struct Moment {
  Number time;
  std::vector<product::Firing> firings;    // Empty for a marked point, and for the initial state.
  std::vector<product::EmittedNote> notes; // In the order in which they happened.
  std::vector<Change> changes;             // Of variables that are not hidden; in the first moment, all of them.
  std::vector<Change> clocks;              // All that are active and not hidden, afterwards.
  base::IdVector<model::ActorId, std::vector<model::VertexId>> active; // Afterwards, outermost first.
  std::string mark;
};

struct Trace {
  std::vector<Moment> moments; // The first is the initial state.
  product::Ending ending = product::Ending::Finite;
  std::size_t loop_start = 0;       // The first moment that repeats.
  std::string fault;                // What ended the run, if a fault did.
  std::vector<std::string> remarks; // The outline's remarks that hold at the end.
};

// No run of the model follows the path. With stopwatches that can happen; otherwise an engine is wrong.
class NotARun : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

// Picks times that are as round as the path allows, and replays the run with the plain evaluator.
// Throws NotARun.
[[nodiscard]] Trace make_trace(const model::Network& network, const product::Path& path, base::Budget& budget);

} // namespace evidence
