// The constants of a model: exact fractions of 64-bit integers, cheap enough for every header.
// Arithmetic never wraps: it throws Unsupported. Times along a trace use cpp_rational instead.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace base {

class Rational {
public:
  constexpr Rational() = default;
  constexpr Rational(std::int64_t whole) : numerator_{whole} {}
  // Requires denominator != 0.
  Rational(std::int64_t numerator, std::int64_t denominator);

  // Reads "17", "-17.5" or "7/3". Nothing if the text is malformed or does not fit.
  [[nodiscard]] static std::optional<Rational> parse(std::string_view text);

  [[nodiscard]] constexpr std::int64_t numerator() const { return numerator_; }
  [[nodiscard]] constexpr std::int64_t denominator() const { return denominator_; }
  [[nodiscard]] constexpr bool is_integer() const { return denominator_ == 1; }

  // A decimal where one is exact ("17.5"), else a fraction ("7/3").
  [[nodiscard]] std::string to_string() const;

  friend Rational operator+(Rational a, Rational b);
  friend Rational operator-(Rational a, Rational b);
  friend Rational operator*(Rational a, Rational b);
  // Requires b != 0.
  friend Rational operator/(Rational a, Rational b);
  friend Rational operator-(Rational a) { return Rational{} - a; }
  friend constexpr bool operator==(Rational a, Rational b) = default;
  friend std::strong_ordering operator<=>(Rational a, Rational b);

private:
  std::int64_t numerator_ = 0;
  std::int64_t denominator_ = 1; // Positive, and coprime to the numerator.
};

// The largest rational of which both are whole multiples; gcd(0, b) is |b|.
[[nodiscard]] Rational gcd(Rational a, Rational b);

} // namespace base
