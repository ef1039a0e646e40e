// How signals and calls travel: from an action, over a link, into a queue and out of it, and back as an answer.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "uml_time/translation/system.hpp"

namespace uml_time::translation {

// Speaks for one object.
class Messenger {
public:
  Messenger(System& system, Instance& self) : system_{system}, builder_{system.builder()}, self_{self} {}

  // The arguments are in range. A call also makes the object wait for its callee.
  [[nodiscard]] Flow send(const Route& route, const Action& action, const std::vector<Expr>& arguments);

  // Moves the message at `position`, which is `signal`, from the queue into Instance::arguments and Instance::call.
  [[nodiscard]] Expr take(SignalId signal, const Expr& position);
  // Puts an input into the queue.
  [[nodiscard]] Expr hold(SignalId signal, const std::vector<Expr>& arguments) const;

  [[nodiscard]] Expr answer(const Expr& value, const syntax::Position& where);
  // Releases the caller that is being served, if there is one.
  [[nodiscard]] Expr end_call();
  // Empties the queue, and releases the callers in it.
  [[nodiscard]] Expr flush();

  // The oldest message on a link with latency arrives.
  [[nodiscard]] Option arrival(const Route& route);

  [[nodiscard]] Expr tell(model::NoteKind kind, SignalId signal, std::vector<Expr> arguments);

private:
  [[nodiscard]] Expr deliver(Instance& receiver, const Message& message, const syntax::Position& where);
  // A Dropped note that names the object as its own peer, which marks the drop as intended.
  [[nodiscard]] Expr tell_overflow(SignalId signal, std::vector<Expr> arguments);
  // Discards the oldest event that takes room in the queue.
  [[nodiscard]] Expr make_room();
  [[nodiscard]] model::Note note(model::NoteKind kind, const Route& route, SignalId signal);

  System& system_;
  Builder& builder_;
  Instance& self_;
  std::optional<Expr> end_call_;
  std::optional<Expr> flush_;
};

} // namespace uml_time::translation
