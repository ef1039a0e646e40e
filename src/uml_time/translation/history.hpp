// What history pseudostates remember.
// Idea: a history mirrors the lanes that it watches as states are entered, and ignores exits. While its region is
// active the mirror equals the configuration, so it adds no states; afterwards it is what was last active.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "uml_time/translation/builder.hpp"
#include "uml_time/translation/chart.hpp"

namespace uml_time::translation {

class Histories {
public:
  Histories(Builder& builder, const Chart& chart, const std::string& object);

  // The code of the state that `history` remembers in `region`, or 0. Requires that it watches the region.
  [[nodiscard]] const Expr& memory(VertexId history, RegionId region) const;
  [[nodiscard]] Expr on_entry(VertexId state);

private:
  struct Mirror {
    bool is_deep = false;
    std::map<LaneId, Expr> lanes;
    std::map<LaneId, Expr> erasers;
  };

  Expr erase(Mirror& mirror, LaneId lane);

  Builder& builder_;
  const Chart& chart_;
  std::map<VertexId, Mirror> mirrors_;
  base::IdVector<RegionId, std::vector<VertexId>> watchers_;
};

} // namespace uml_time::translation
