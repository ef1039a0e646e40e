// Exact times: fractions of any size. Those that fit in 64 bits are held as such; the rest are Boost's cpp_rational.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/rational.hpp"

namespace evidence {

__extension__ using Wide = __int128;

class Exact {
public:
  Exact(std::int64_t whole = 0) : numerator_{whole} {}
  Exact(base::Rational value) : numerator_{value.numerator()}, denominator_{value.denominator()} {}

  // Requires denominator > 0.
  [[nodiscard]] static Exact fraction(Wide numerator, Wide denominator = 1);
  // Reads "17", "17.5" or "7/3": no sign.
  [[nodiscard]] static std::optional<Exact> parse(std::string_view text);

  [[nodiscard]] Exact floor() const;
  // "17.5" or "7/3".
  [[nodiscard]] std::string to_string() const;
  // Throws base::Unsupported if it does not fit.
  [[nodiscard]] base::Rational to_rational() const;

  friend Exact operator+(const Exact& a, const Exact& b);
  friend Exact operator-(const Exact& a, const Exact& b);
  friend Exact operator*(const Exact& a, const Exact& b);
  // Requires b != 0.
  friend Exact operator/(const Exact& a, const Exact& b);
  friend Exact operator-(const Exact& a) { return Exact{} - a; }
  friend std::strong_ordering operator<=>(const Exact& a, const Exact& b);
  friend bool operator==(const Exact& a, const Exact& b) { return std::is_eq(a <=> b); }

private:
  struct Big;

  explicit Exact(const Big& value);
  [[nodiscard]] Big widened() const;

  std::int64_t numerator_ = 0;
  std::int64_t denominator_ = 1;   // Positive, and coprime to the numerator.
  std::shared_ptr<const Big> big_; // If set, it is the value.
};

} // namespace evidence
