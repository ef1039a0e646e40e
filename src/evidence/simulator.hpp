// One run, made a move at a time: by a person, or by chance.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "evidence/recorder.hpp"

namespace evidence {

// A step that is possible now or after a delay.
struct Offer {
  std::uint32_t step = 0;
  Window times;
  std::string text;
};

class Simulator {
public:
  // Starts where the script ends. Throws NotARun.
  explicit Simulator(const model::Network& network, const Script& script = {});

  [[nodiscard]] std::size_t initial_states() const { return product_.initial_states().size(); }
  [[nodiscard]] Run& run() { return recorder_->run(); }
  [[nodiscard]] std::vector<Offer> offers();
  [[nodiscard]] std::vector<Change> values() { return recorder_->changes_to(run().state(), true); }
  // The run so far.
  [[nodiscard]] Trace trace();

  // These throw NotARun if the time is outside its window, and then change nothing. By default it is the roundest.
  void take(const Offer& offer, const std::optional<Exact>& time = {});
  void wait_until(const Exact& time);
  // Takes back the last move. False if there is none.
  bool undo();

private:
  void start(const Script& script);

  product::Product product_;
  std::unique_ptr<Recorder> recorder_;
  std::vector<std::pair<std::size_t, Exact>> history_; // Before each move: the number of steps, and the time.
};

// Takes up to `steps` steps, each of those that are possible with the same chance. The same seed gives the same run.
[[nodiscard]] Trace random_run(const model::Network& network, std::uint64_t seed, std::uint64_t steps,
                               base::Budget& budget);

} // namespace evidence
