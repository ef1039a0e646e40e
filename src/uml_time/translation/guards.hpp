// When an arrow can be taken: its own guard, and the junctions behind it, which are read before any action.
// Idea: the way through each junction is chosen into a variable beforehand, so paths are never written out.
#pragma once

#include <map>
#include <vector>

#include "uml_time/translation/actions.hpp"

namespace uml_time::translation {

// How many pseudostates one transition may pass in a row.
constexpr int max_pseudostates = 1000;
[[nodiscard]] syntax::InputError too_many_pseudostates(const Vertex& vertex);

class Guards {
public:
  Guards(Builder& builder, Instance& self, Code& code)
      : builder_{builder}, self_{self}, chart_{*self.chart}, code_{code} {}

  // `else` holds if the guard of no other arrow from the same source, with the same triggers, does.
  [[nodiscard]] Reading own(TransitionId arrow, const Parameters& parameters);
  // Also, some way leads through the junctions behind it.
  [[nodiscard]] Reading whole(TransitionId arrow, const Parameters& parameters);
  [[nodiscard]] Reading is_open(VertexId target);

  // Chooses the way through the junctions from `target` on. Requires is_open(target).
  [[nodiscard]] Flow decide(VertexId target);
  // The index of the chosen arrow among the junction's outgoing ones. Whoever follows it sets this to 0.
  [[nodiscard]] Expr way(VertexId junction);

  // As Builder::shared_condition, but what reads an argument or may fault stays open to rewriting.
  [[nodiscard]] Expr shared(const Expr& condition);

private:
  Builder& builder_;
  Instance& self_;
  const Chart& chart_;
  Code& code_;
  std::map<VertexId, Reading> open_;
  std::map<VertexId, Flow> decisions_;
  std::map<VertexId, Expr> ways_;
  int nesting_ = 0;
};

} // namespace uml_time::translation
