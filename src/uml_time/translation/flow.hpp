// The code of a step, between the state machine and the automaton: statements, nondeterministic choice, suspension.
// Invariant: whatever is deterministic, reads no clock and never suspends is one plain statement. So it costs the
// search no transient location.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "uml_time/translation/builder.hpp"

namespace uml_time::translation {

// A location of an automaton that is still being built.
enum class PlaceId : std::uint32_t {};

// An interval of time, as multiples of one scale.
struct Span {
  Expr lower = constant(0);
  std::optional<Expr> upper;
  base::Rational scale = 1;

  [[nodiscard]] bool needs_clock() const { return upper || !model::is_false(lower); }
  [[nodiscard]] Expr has_begun(model::ClockId clock) const;
  [[nodiscard]] Expr has_run_out(model::ClockId clock) const;
  [[nodiscard]] Expr invariant(model::ClockId clock) const;

  friend bool operator==(const Span&, const Span&) = default;
};

// The step ends here. A later step goes on, within `span` and once `until` holds.
struct Pause {
  std::string name;
  Span span;
  Expr until;
  syntax::Position where;
};

class Flow {
public:
  struct Node;

  Flow(Expr statement = skip());
  explicit Flow(Node node);

  const Node& operator*() const { return *node_; }
  const Node* operator->() const { return node_.get(); }

  [[nodiscard]] bool is_plain() const;
  [[nodiscard]] bool does_nothing() const;

private:
  std::shared_ptr<const Node> node_;
};

struct Option {
  Expr guard;
  Flow flow;
  std::vector<Expr> selects; // Scratch slots that take every value. Only `guard` and `binding` read them.
  Expr binding = skip();     // Runs before `flow`.
  syntax::Position where;
};

struct Flow::Node {
  enum class Kind : std::uint8_t {
    Plain,
    Sequence,
    Choice, // Any option whose guard holds. If none does, the step is not possible.
    Pause,
    Routine, // Its one part is laid out once, and returns to its callers through a variable.
    Label,   // Its target is laid out once for each continuation. It may lead back to itself, as its last act.
    Go,      // Goes to `place`, whatever follows.
  };

  Kind kind = Kind::Plain;
  Expr statement = skip();
  std::vector<Flow> parts;
  std::vector<Option> options;
  Pause pause;
  const Flow* target = nullptr; // Not owned, since labels form cycles.
  PlaceId place{};
  std::size_t weight = 0; // How many nodes a copy would take.
};

[[nodiscard]] Flow in_turn(const std::vector<Flow>& flows);
[[nodiscard]] Flow one_of(std::vector<Option> options);
[[nodiscard]] Flow provided(const Expr& condition);
[[nodiscard]] Flow branch(const Expr& condition, const Flow& then, const Flow& otherwise = {});
[[nodiscard]] Flow by_value(const Expr& key, const std::map<std::int64_t, Flow>& cases, const Flow& otherwise = {});
[[nodiscard]] Flow pause(Pause pause);
[[nodiscard]] Flow go(PlaceId place);
// `target` must outlive the automaton's layout, and may be filled in later.
[[nodiscard]] Flow label(const Flow& target);
// A flow that may be used many times at little cost. Requires one without go().
[[nodiscard]] Flow shared(Builder& builder, const std::string& name, const Flow& flow);

// All that a flow may touch.
struct Footprint {
  Footprint(Builder& builder, const Flow& flow);

  model::Accesses accesses;
  Risks risks;
  bool suspends = false;
};

} // namespace uml_time::translation
