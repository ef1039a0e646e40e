// An integer that depends on the data: one BDD for each bit, in two's complement, and a range that says how many bits
// it needs. A constant has no bits, so arithmetic on explicit data costs no BDD operation.
// Invariant: the bits are right for all data that keep their own ranges and have met no fault. Others never occur.
#pragma once

#include <optional>

#include "model/expr.hpp"
#include "symbolic/bdd.hpp"

namespace symbolic {

class Number {
public:
  using Wide = __int128;

  Number(std::int64_t value = 0) : min_{value}, max_{value} {}
  explicit Number(const Bdd& truth) : Number{0, 1, {truth}} {}
  // Requires width(min, max) bits, the least significant first.
  Number(Wide min, Wide max, std::vector<Bdd> bits);

  // It has a sign bit only if it can be negative.
  [[nodiscard]] static std::size_t width(Wide min, Wide max);

  [[nodiscard]] Wide min() const { return min_; }
  [[nodiscard]] Wide max() const { return max_; }
  [[nodiscard]] std::optional<std::int64_t> constant() const {
    return bits_ ? std::nullopt : std::optional{static_cast<std::int64_t>(min_)};
  }
  [[nodiscard]] std::span<const Bdd> bits() const { return bits_ ? *bits_ : std::span<const Bdd>{}; }
  // Of any significance.
  [[nodiscard]] Bdd bit(std::size_t i) const;

  [[nodiscard]] Bdd truth() const;
  [[nodiscard]] Bdd outside(Wide min, Wide max) const;
  // The same number wherever it is not outside.
  [[nodiscard]] Number within(Wide min, Wide max) const;

  // The values that it takes in `data`, each with the part in which it does. Nothing if there are more than `most`.
  using Cases = std::vector<std::pair<std::int64_t, Bdd>>;
  [[nodiscard]] std::optional<Cases> cases(const Bdd& data, std::size_t most) const;
  // Its greatest or least value in `data`, which must not be empty, and the part in which it has that value.
  [[nodiscard]] std::pair<std::int64_t, Bdd> extreme(Bdd data, bool greatest) const;

private:
  [[nodiscard]] Wide weight(std::size_t i) const;

  Wide min_;
  Wide max_;
  std::shared_ptr<const std::vector<Bdd>> bits_;
};

[[nodiscard]] Number choose(const Bdd& condition, const Number& then, const Number& otherwise);
[[nodiscard]] Bdd equal(const Number& a, const Number& b);

struct Outcome {
  Number value;
  Bdd faults;
};

// As model::apply. Nothing if the result is too large to build, as products of wide numbers are.
[[nodiscard]] std::optional<Outcome> apply(model::Op op, const Number& a, const Number& b);

} // namespace symbolic
