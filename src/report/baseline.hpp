// The answers of an earlier run, as `check --json` printed them.
#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"

namespace report {

class Baseline {
public:
  // Throws syntax::InputError.
  explicit Baseline(const syntax::SourcePtr& file);

  // Queries are matched by name, or else by formula. A regression is another verdict, or a worst case that has grown.
  [[nodiscard]] Comparison compare(const model::Network& network, std::span<const evidence::Answer> answers) const;

private:
  struct Entry {
    evidence::Answer answer; // Its name, formula and values.
    std::string verdict;
  };

  std::vector<Entry> entries_;
};

} // namespace report
