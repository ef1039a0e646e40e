// The code that one object runs, as flows and conditions: actions, and the guards of single arrows.
#pragma once

#include <deque>

#include "uml_time/translation/messages.hpp"

namespace uml_time::translation {

// A free guard may be true or false, so a condition has two readings.
struct Reading {
  Expr may;  // With the free guards as it needs them.
  Expr must; // With every free guard false.

  [[nodiscard]] bool is_certain() const { return may == must; }
};

// An interval whose bounds are read when it starts.
struct HeldSpan {
  Span span;
  Expr start = skip();
  std::vector<Expr> cells; // Hold the bounds that vary.
};

class Code {
public:
  Code(System& system, Instance& self, Messenger& messenger)
      : system_{system}, builder_{system.builder()}, self_{self}, messenger_{messenger} {}

  [[nodiscard]] Flow actions(const Actions& actions, const Parameters& parameters = {});
  // Requires a guard other than `else`.
  [[nodiscard]] Reading guard(const Guard& guard, const Parameters& parameters);
  // Names for the arguments of a trigger: its own, or else the declared ones that no attribute has.
  [[nodiscard]] Parameters parameters(const Trigger& trigger) const;

  [[nodiscard]] HeldSpan hold(const Span& span, const Interval& interval);

private:
  using Bindings = std::deque<model::Lowering::Binding>;

  void bind(const Parameters& parameters, Bindings& bindings) const;
  [[nodiscard]] Expr check_span(const Span& span, const Interval& interval);
  Flow block(const Actions& actions);
  Flow lower(const Action& action);
  Flow lower_any(const Action& action);
  // What `act` gives for the object that `who` stands for, or for each of `a[*]`. `if_gone` is for a reference to an
  // object that is gone; without it that is a fault, as null is.
  Flow for_objects(const syntax::Ast& who, const std::function<Flow(Instance&)>& act,
                   const std::optional<Flow>& if_gone = std::nullopt);
  // What `act` gives once the owner of `target` is known.
  Flow for_target(const syntax::Ast& target, const std::function<Flow()>& act);
  Flow assign(const syntax::Ast& target, const model::Term& source, const syntax::Ast& source_ast);
  Flow lower_message(const Action& action, const Instance& receiver);
  Flow lower_restart(const Action& action);
  Flow lower_new(const Action& action);
  Flow lower_takes(const Action& action);
  Flow suspension(const std::string& text, const Pause& wait);

  System& system_;
  Builder& builder_;
  Instance& self_;
  Messenger& messenger_;
};

} // namespace uml_time::translation
