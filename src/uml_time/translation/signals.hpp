// Which signals and calls each class knows, who sends them, and which are inputs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "uml_time/translation/names.hpp"

namespace uml_time::translation {

// Within a class.
enum class SignalId : std::uint32_t {};

struct KnownSignal {
  std::string name;
  std::vector<Values> parameters;
  std::vector<std::string> parameter_names; // As declared.
  syntax::Position where;                   // Of its first mention.
  std::vector<VertexId> ignored_in;
  const syntax::Ast* gap = nullptr;
  bool triggers = false;
  bool is_deferred = false; // By some state.
  bool is_sent = false;     // Or called, by any action, to any object of the class.

  [[nodiscard]] bool is_input() const { return triggers && !is_sent; }
  [[nodiscard]] bool carries_references() const;
  [[nodiscard]] std::vector<std::vector<std::string>> literals() const;
};

// The signals that a class's machine mentions.
class Signals {
public:
  // Throws InputError if a trigger has the wrong number of parameters.
  Signals(const Design& design, const Class& type, Scope& scope);

  [[nodiscard]] const base::IdVector<SignalId, KnownSignal>& all() const { return signals_; }
  const KnownSignal& operator[](SignalId signal) const { return signals_[signal]; }
  // Requires that the machine mentions it.
  [[nodiscard]] SignalId id(const std::string& name) const { return ids_.at(name); }

  // Notes that a Send or a Call goes to `receiver`, an object of this class.
  // Throws InputError if the machine never mentions the signal, or the arguments do not fit.
  SignalId receive(const Action& action, const std::string& receiver);

  // For each position, a range that holds 0 and the argument of every signal.
  [[nodiscard]] std::vector<model::Domain> argument_ranges() const;

private:
  base::IdVector<SignalId, KnownSignal> signals_;
  std::map<std::string, SignalId> ids_;
};

} // namespace uml_time::translation
