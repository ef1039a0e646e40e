#include "base/rational.hpp"

#include <algorithm>
#include <cassert>
#include <charconv>
#include <limits>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "base/errors.hpp"

namespace base {
namespace {

using Wide = __int128;

Wide wide_gcd(Wide a, Wide b) {
  while (b != 0) {
    a = std::exchange(b, a % b);
  }
  return a < 0 ? -a : a;
}

std::pair<std::int64_t, std::int64_t> lowest_terms(Wide numerator, Wide denominator) {
  assert(denominator != 0);
  const Wide divisor = denominator < 0 ? -wide_gcd(numerator, denominator) : wide_gcd(numerator, denominator);
  numerator /= divisor;
  denominator /= divisor;
  using Limits = std::numeric_limits<std::int64_t>;
  if (numerator < Limits::min() || numerator > Limits::max() || denominator > Limits::max()) {
    throw Unsupported{"a constant needs more than 64 bits; use time constants that lie closer together"};
  }
  return {static_cast<std::int64_t>(numerator), static_cast<std::int64_t>(denominator)};
}

Rational fraction(Wide numerator, Wide denominator) {
  const auto [top, bottom] = lowest_terms(numerator, denominator);
  return {top, bottom};
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional{value} : std::nullopt;
}

} // namespace

Rational::Rational(std::int64_t numerator, std::int64_t denominator) {
  std::tie(numerator_, denominator_) = lowest_terms(numerator, denominator);
}

std::optional<Rational> Rational::parse(std::string_view text) {
  std::string top{text};
  std::string bottom = "1";
  if (const auto slash = text.find('/'); slash != std::string_view::npos) {
    top = text.substr(0, slash);
    bottom = text.substr(slash + 1);
  } else if (const auto point = text.find('.'); point != std::string_view::npos) {
    top.erase(std::max(top.find_last_not_of('0') + 1, std::min(point + 2, top.size())));
    top.erase(point, 1);
    bottom.append(top.size() - point, '0');
  }
  const auto numerator = parse_integer(top);
  const auto denominator = parse_integer(bottom);
  if (!numerator || !denominator || *denominator <= 0) {
    return std::nullopt;
  }
  return Rational{*numerator, *denominator};
}

std::string Rational::to_string() const {
  std::int64_t odd_part = denominator_;
  for (const int prime : {2, 5}) {
    while (odd_part % prime == 0) {
      odd_part /= prime;
    }
  }
  if (odd_part != 1) {
    return fmt::format("{}/{}", numerator_, denominator_);
  }
  const Wide magnitude = numerator_ < 0 ? -Wide{numerator_} : Wide{numerator_};
  std::string text = fmt::format("{}{}{}", numerator_ < 0 ? "-" : "",
                                 static_cast<std::uint64_t>(magnitude / denominator_), is_integer() ? "" : ".");
  for (Wide rest = magnitude % denominator_; rest != 0; rest = rest * 10 % denominator_) {
    text += static_cast<char>('0' + rest * 10 / denominator_);
  }
  return text;
}

Rational operator+(Rational a, Rational b) {
  return fraction(Wide{a.numerator_} * b.denominator_ + Wide{b.numerator_} * a.denominator_,
                  Wide{a.denominator_} * b.denominator_);
}

Rational operator-(Rational a, Rational b) {
  return fraction(Wide{a.numerator_} * b.denominator_ - Wide{b.numerator_} * a.denominator_,
                  Wide{a.denominator_} * b.denominator_);
}

Rational operator*(Rational a, Rational b) {
  return fraction(Wide{a.numerator_} * b.numerator_, Wide{a.denominator_} * b.denominator_);
}

Rational operator/(Rational a, Rational b) {
  return fraction(Wide{a.numerator_} * b.denominator_, Wide{a.denominator_} * b.numerator_);
}

std::strong_ordering operator<=>(Rational a, Rational b) {
  return Wide{a.numerator_} * b.denominator_ <=> Wide{b.numerator_} * a.denominator_;
}

Rational gcd(Rational a, Rational b) {
  return fraction(wide_gcd(Wide{a.numerator()} * b.denominator(), Wide{b.numerator()} * a.denominator()),
                  Wide{a.denominator()} * b.denominator());
}

} // namespace base
