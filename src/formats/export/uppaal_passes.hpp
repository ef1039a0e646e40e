// The passes that only UPPAAL's format needs.
#pragma once

#include <map>

#include "formats/export/draft.hpp"

namespace formats::writing {

struct Channel {
  std::string name;
  bool broadcast = false;
  bool urgent = false;
  int priority = 0;
};

// What each event of a network means in UPPAAL. An event that is not here fires alone.
struct Wiring {
  struct End {
    std::size_t channel = 0;
    bool sends = false;
  };
  std::vector<Channel> channels;
  std::map<model::EventId, End> ends;
};

// All processes start in a new committed location, and choose their initial ones in one step.
void remove_initial_choices(Draft& draft);

// Each label becomes a variable that counts the processes which carry it.
void remove_labels(Draft& draft);

// Replaces the synchronisations and urgencies by binary and broadcast channels. Each step stays one step.
[[nodiscard]] Wiring remove_syncs(Draft& draft);

} // namespace formats::writing
