#include "evidence/exact.hpp"

#include <limits>
#include <numeric>

#include <boost/multiprecision/cpp_int.hpp>

#include "base/errors.hpp"

namespace evidence {

using boost::multiprecision::cpp_int;
using boost::multiprecision::cpp_rational;

struct Exact::Big {
  cpp_rational value;
};

namespace {

constexpr std::size_t max_digits = 1000;

template <class Integer>
bool fits(const Integer& value) {
  constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
  return value >= -largest && value <= largest;
}

std::optional<Exact> parse_whole(std::string_view digits) {
  if (digits.empty() || digits.size() > max_digits || digits.find_first_not_of("0123456789") != digits.npos) {
    return std::nullopt;
  }
  Exact value;
  for (const char digit : digits) {
    value = value * 10 + (digit - '0');
  }
  return value;
}

} // namespace

Exact::Exact(const Big& value) {
  const cpp_int top = numerator(value.value);
  const cpp_int bottom = denominator(value.value);
  if (fits(top) && fits(bottom)) {
    numerator_ = top.convert_to<std::int64_t>();
    denominator_ = bottom.convert_to<std::int64_t>();
  } else {
    big_ = std::make_shared<const Big>(value);
  }
}

Exact::Big Exact::widened() const {
  return big_ ? *big_ : Big{cpp_rational{cpp_int{numerator_}, cpp_int{denominator_}}};
}

Exact Exact::fraction(Wide numerator, Wide denominator) {
  if (!fits(numerator) || !fits(denominator)) {
    const auto widen = [](Wide value) -> cpp_int {
      return cpp_int{static_cast<std::int64_t>(value >> 64)} * (cpp_int{1} << 64) + static_cast<std::uint64_t>(value);
    };
    return Exact{Big{cpp_rational{widen(numerator), widen(denominator)}}};
  }
  Exact result{static_cast<std::int64_t>(numerator)};
  if (denominator != 1) {
    const std::int64_t divisor = std::gcd(result.numerator_, static_cast<std::int64_t>(denominator));
    result.numerator_ /= divisor;
    result.denominator_ = static_cast<std::int64_t>(denominator) / divisor;
  }
  return result;
}

std::optional<Exact> Exact::parse(std::string_view text) {
  const std::size_t split = text.find_first_of("./");
  std::optional<Exact> before = parse_whole(text.substr(0, split));
  if (!before || split == std::string_view::npos) {
    return before;
  }
  const std::string_view rest = text.substr(split + 1);
  const std::optional<Exact> after = parse_whole(rest);
  if (text[split] == '/') {
    return after && *after != 0 ? std::optional{*before / *after} : std::nullopt;
  }
  const std::optional<Exact> scale = parse_whole("1" + std::string(rest.size(), '0'));
  return after && scale ? std::optional{*before + *after / *scale} : std::nullopt;
}

Exact Exact::floor() const {
  const Exact toward_zero = big_ ? Exact{Big{cpp_rational{cpp_int{numerator(big_->value) / denominator(big_->value)}}}}
                                 : Exact{numerator_ / denominator_};
  return toward_zero > *this ? toward_zero - 1 : toward_zero;
}

std::string Exact::to_string() const {
  if (big_) {
    return big_->value.str();
  }
  return denominator_ == 1 ? std::to_string(numerator_) : to_rational().to_string();
}

base::Rational Exact::to_rational() const {
  if (big_) {
    throw base::Unsupported{"a time needs more than 64 bits"};
  }
  return {numerator_, denominator_};
}

Exact operator+(const Exact& a, const Exact& b) {
  if (a.big_ || b.big_) {
    return Exact{Exact::Big{a.widened().value + b.widened().value}};
  }
  return Exact::fraction(Wide{a.numerator_} * b.denominator_ + Wide{b.numerator_} * a.denominator_,
                         Wide{a.denominator_} * b.denominator_);
}

Exact operator-(const Exact& a, const Exact& b) {
  return a + b * -1;
}

Exact operator*(const Exact& a, const Exact& b) {
  if (a.big_ || b.big_) {
    return Exact{Exact::Big{a.widened().value * b.widened().value}};
  }
  return Exact::fraction(Wide{a.numerator_} * b.numerator_, Wide{a.denominator_} * b.denominator_);
}

Exact operator/(const Exact& a, const Exact& b) {
  if (a.big_ || b.big_) {
    return Exact{Exact::Big{a.widened().value / b.widened().value}};
  }
  const Wide sign = b.numerator_ < 0 ? -1 : 1;
  return Exact::fraction(sign * a.numerator_ * b.denominator_, sign * a.denominator_ * b.numerator_);
}

std::strong_ordering operator<=>(const Exact& a, const Exact& b) {
  if (a.big_ || b.big_) {
    return a.widened().value.compare(b.widened().value) <=> 0;
  }
  return Wide{a.numerator_} * b.denominator_ <=> Wide{b.numerator_} * a.denominator_;
}

} // namespace evidence
