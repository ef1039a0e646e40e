// Drives a Run and writes down what happens, in the design's own names.
#pragma once

#include "evidence/run.hpp"

namespace evidence {

class Recorder {
public:
  Recorder(const product::Product& product, std::size_t initial);

  // For waiting and for asking; steps must go through take().
  [[nodiscard]] Run& run() { return run_; }
  [[nodiscard]] const std::vector<Moment>& moments() const { return trace_.moments; }

  void take(std::uint32_t step);
  void mark(std::string text);
  // Shows a last delay, unless the run goes on in a loop. This uses the recorder up.
  [[nodiscard]] Trace finish(product::Ending ending);

private:
  void record(Moment moment);

  Run run_;
  Trace trace_;
  base::IdVector<model::VariableId, std::int64_t> shown_;
};

// A value by its name, if it has one.
[[nodiscard]] std::string spell(std::int64_t value, const std::vector<std::string>& literals);

} // namespace evidence
