// Numbers packed keys in the order of their arrival.
// Open addressing; a slot holds a key's number in its low bits and part of the key's hash in the rest.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/paged_array.hpp"
#include "product/step.hpp"

namespace product {

enum class StateId : std::uint32_t {};

class StateTable {
public:
  explicit StateTable(std::size_t words) : words_{words}, keys_{words}, slots_(initial_slots) {}

  [[nodiscard]] std::size_t size() const { return keys_.size(); }

  // Stays valid as the table grows.
  [[nodiscard]] State operator[](StateId id) const { return {keys_.row(base::index(id)), words_}; }

  [[nodiscard]] static std::uint64_t hash(State key) {
    std::uint64_t result = 0;
    for (const Word word : key) {
      const __uint128_t product = static_cast<__uint128_t>(result ^ word ^ 0x2D358DCCAA6C78A5) * 0x9E3779B97F4A7C15;
      result = static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
    }
    return result;
  }

  void prefetch(std::uint64_t key_hash) const { __builtin_prefetch(&slots_[key_hash & mask_]); }

  [[nodiscard]] std::optional<StateId> find(State key) const {
    const std::uint32_t slot = slots_[probe(key, hash(key))];
    return slot == 0 ? std::nullopt : std::optional{id_in(slot)};
  }

  // The key's number, and whether it is new.
  std::pair<StateId, bool> insert(State key) { return insert(key, hash(key)); }
  std::pair<StateId, bool> insert(State key, std::uint64_t key_hash) {
    const std::size_t position = probe(key, key_hash);
    if (slots_[position] != 0) {
      return {id_in(slots_[position]), false};
    }
    return {add(key, key_hash, position), true};
  }

private:
  static constexpr std::uint32_t initial_slots = 256;

  [[nodiscard]] std::uint32_t tag(std::uint64_t key_hash) const {
    return static_cast<std::uint32_t>(key_hash >> 32U) & ~mask_;
  }
  [[nodiscard]] StateId id_in(std::uint32_t slot) const { return StateId{(slot & mask_) - 1}; }

  [[nodiscard]] bool holds(std::uint32_t slot, State key) const {
    const Word* stored = keys_.row(base::index(id_in(slot)));
    Word difference = 0;
    for (std::size_t i = 0; i < key.size(); ++i) {
      difference |= stored[i] ^ key[i];
    }
    return difference == 0;
  }

  [[nodiscard]] std::size_t probe(State key, std::uint64_t key_hash) const {
    const std::uint32_t wanted = tag(key_hash);
    std::size_t position = key_hash & mask_;
    while (slots_[position] != 0 && ((slots_[position] & ~mask_) != wanted || !holds(slots_[position], key))) {
      position = (position + 1) & mask_;
    }
    return position;
  }

  StateId add(State key, std::uint64_t key_hash, std::size_t position);
  void grow();

  std::size_t words_;
  base::PagedArray<Word> keys_;
  std::vector<std::uint32_t> slots_; // 0 is empty.
  std::uint32_t mask_ = initial_slots - 1;
};

} // namespace product
