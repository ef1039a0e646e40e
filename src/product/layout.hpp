// Where each location and variable lies in a packed discrete state. No field crosses a word.
#pragma once

#include <cstdint>
#include <vector>

#include "product/step.hpp"

namespace product {

struct Field {
  std::uint32_t word = 0;
  std::uint32_t shift = 0;
  Word mask = 0;        // Not shifted.
  std::int64_t min = 0; // The value that zero bits stand for.

  [[nodiscard]] Word bits(const Word* state) const { return (state[word] >> shift) & mask; }
  [[nodiscard]] std::int64_t get(const Word* state) const {
    return static_cast<std::int64_t>(bits(state) + static_cast<Word>(min));
  }
  [[nodiscard]] Word encode(std::int64_t value) const {
    return (static_cast<Word>(value) - static_cast<Word>(min)) << shift;
  }
  void set(Word* state, std::int64_t value) const { state[word] = (state[word] & ~(mask << shift)) | encode(value); }
};

// Some bits of one word of a state, with values for them: a test or an assignment.
struct Bits {
  std::uint32_t word = 0;
  Word mask = 0;
  Word value = 0;

  [[nodiscard]] bool match(const Word* state) const { return (state[word] & mask) == value; }
  // Takes in the other's bits if they lie in the same word and apart from its own.
  bool merge(const Bits& other) {
    if (mask != 0 && (word != other.word || (mask & other.mask) != 0)) {
      return false;
    }
    *this = {other.word, mask | other.mask, value | other.value};
    return true;
  }
  void write(Word* state) const { state[word] = (state[word] & ~mask) | value; }
};

[[nodiscard]] inline Bits bits_of(const Field& field, std::int64_t value) {
  return {field.word, field.mask << field.shift, field.encode(value)};
}

class Layout {
public:
  explicit Layout(const model::Network& network);

  [[nodiscard]] std::size_t words() const { return free_bits_.size(); }

  [[nodiscard]] const Field& field(model::ProcessId process) const { return processes_[process]; }
  // Requires Storage::State.
  [[nodiscard]] const Field& field(model::VariableId slot) const { return variables_[slot]; }
  [[nodiscard]] const Field& fault_field() const { return fault_; }

  [[nodiscard]] model::LocationId location(State state, model::ProcessId process) const {
    return static_cast<model::LocationId>(field(process).bits(state.data()));
  }
  [[nodiscard]] std::int64_t value(State state, model::VariableId slot) const { return field(slot).get(state.data()); }
  // A faulted state ends its run: it has no steps, no invariant and no delay, and is no deadlock or timelock.
  [[nodiscard]] model::FaultKind fault(State state) const {
    return static_cast<model::FaultKind>(fault_.bits(state.data()));
  }

private:
  Field place(std::int64_t min, std::int64_t max);

  std::vector<std::uint32_t> free_bits_; // For each word.
  Field fault_;
  base::IdVector<model::ProcessId, Field> processes_;
  base::IdVector<model::VariableId, Field> variables_;
};

} // namespace product
