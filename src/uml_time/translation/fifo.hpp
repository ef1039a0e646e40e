// A bounded list of messages, oldest first: an object's queue, or what a link has in flight.
// Invariant: the messages fill the first slots and the other slots are 0, so equal contents are equal bytes.
// A ring would spare the shifting, but would give the same contents a state for each position of its head.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "uml_time/translation/signals.hpp"

namespace uml_time::translation {

struct Message {
  SignalId signal{};
  std::vector<Expr> arguments;
  std::int64_t call = 0; // Tells the receiver who waits for the answer; 0 for a signal.
};

class Fifo {
public:
  struct Shape {
    std::string name;
    std::uint32_t slots = 0;
    std::int64_t calls = 0; // The highest Message::call.
    bool is_timed = false;  // Each message has a clock, which tells its age.
  };

  // Always empty.
  Fifo() = default;
  Fifo(Builder& builder, const Shape& shape, const Signals& signals);

  [[nodiscard]] std::uint32_t slots() const { return slots_; }
  [[nodiscard]] const Expr& length() const { return length_; }
  [[nodiscard]] Expr has_message() const { return negation(equals(length_, 0)); }
  [[nodiscard]] model::ClockId oldest_clock() const { return *clocks_; }

  // These require a position below slots(). An empty slot has code 0.
  [[nodiscard]] static std::int64_t code_of(SignalId signal) { return static_cast<std::int64_t>(signal) + 1; }
  [[nodiscard]] Expr code(const Expr& position) const { return cell(codes_, position); }
  [[nodiscard]] Expr call(const Expr& position) const;
  [[nodiscard]] std::vector<Expr> arguments(const Expr& position, std::size_t count) const;

  // Requires a free slot.
  [[nodiscard]] Expr push(const Message& message) const;
  // Requires a message at `position`.
  [[nodiscard]] Expr remove(const Expr& position) const { return model::call(remove_, {position}); }

private:
  [[nodiscard]] Expr cell(model::VariableId column, const Expr& position) const;
  [[nodiscard]] Expr clock(const Expr& position) const { return model::clock(*clocks_, slots_, position); }
  void define_remove(Builder& builder, const std::string& name);

  std::uint32_t slots_ = 0;
  Expr length_ = constant(0);
  model::VariableId codes_{};
  std::optional<model::VariableId> calls_;
  std::vector<model::VariableId> arguments_;
  std::optional<model::ClockId> clocks_;
  model::FunctionId remove_{};
};

} // namespace uml_time::translation
