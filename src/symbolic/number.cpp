#include "symbolic/number.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "model/arithmetic.hpp"

namespace symbolic {
namespace {

using model::Op;
using Wide = Number::Wide;
using Limits = std::numeric_limits<std::int64_t>;

constexpr std::size_t most_nodes = 200'000;
constexpr std::int64_t max_shift = 62;

struct TooLarge {};

Number affordable(Number number) {
  Table::poll();
  if (Bdd::nodes(number.bits()) > most_nodes) {
    throw TooLarge{};
  }
  return number;
}

// `bit` is asked for each in turn, the least significant first.
template <class Bit>
Number from_bits(Wide min, Wide max, Bit bit) {
  std::vector<Bdd> bits(Number::width(min, max));
  for (std::size_t i = 0; i < bits.size(); ++i) {
    bits[i] = bit(i);
  }
  return {min, max, std::move(bits)};
}

std::size_t common_width(const Number& a, const Number& b) {
  return Number::width(std::min(a.min(), b.min()), std::max(a.max(), b.max()));
}

Bdd less(const Number& a, const Number& b) {
  if (a.max() < b.min() || a.min() >= b.max()) {
    return Bdd::constant(a.max() < b.min());
  }
  const std::size_t width = common_width(a, b);
  const bool is_signed = std::min(a.min(), b.min()) < 0;
  Bdd result;
  for (std::size_t i = 0; i < width; ++i) {
    result = (a.bit(i) ^ b.bit(i)).choose(is_signed && i + 1 == width ? a.bit(i) : b.bit(i), result);
  }
  return result;
}

Number add(const Number& a, const Number& b, bool subtracts = false) {
  Bdd carry = Bdd::constant(subtracts);
  return from_bits(subtracts ? a.min() - b.max() : a.min() + b.min(), subtracts ? a.max() - b.min() : a.max() + b.max(),
                   [&](std::size_t i) {
                     const Bdd half = a.bit(i) ^ (subtracts ? !b.bit(i) : b.bit(i));
                     return half ^ std::exchange(carry, half.choose(carry, a.bit(i)));
                   });
}

Number negated_where(const Bdd& condition, const Number& a) {
  return condition.is_false() ? a : choose(condition, add(0, a, true), a);
}

Number magnitude(const Number& a) {
  return negated_where(less(a, 0), a).within(std::max<Wide>({0, a.min(), -a.max()}), std::max(a.max(), -a.min()));
}

Number shifted_left(const Number& a, std::size_t by) {
  const Wide factor = Wide{1} << by;
  return from_bits(a.min() * factor, a.max() * factor, [&](std::size_t i) { return i < by ? Bdd{} : a.bit(i - by); });
}

Number shifted_right(const Number& a, std::size_t by) {
  return from_bits(a.min() >> by, a.max() >> by, [&](std::size_t i) { return a.bit(i + by); });
}

Number multiply(const Number& a, const Number& b) {
  if (a.bits().size() < b.bits().size()) {
    return multiply(b, a);
  }
  const Number times = magnitude(b);
  Number sum;
  for (std::size_t i = 0; i < Number::width(0, times.max()); ++i) {
    if (!times.bit(i).is_false()) {
      sum = affordable(add(sum, choose(times.bit(i), shifted_left(a, i), 0)));
    }
    // The rows' ranges add up to more than the product's, and could pass what Wide holds.
    sum = sum.within(std::min<Wide>(a.min(), 0) * times.max(), std::max<Wide>(a.max(), 0) * times.max());
  }
  const auto [min, max] = std::minmax({a.min() * b.min(), a.min() * b.max(), a.max() * b.min(), a.max() * b.max()});
  return negated_where(less(b, 0), sum).within(min, max);
}

// Long division of a >= 0 by b > 0: the quotient and the remainder.
std::pair<Number, Number> divide(const Number& a, const Number& b) {
  if (b.min() == b.max() && std::has_single_bit(static_cast<std::uint64_t>(b.min()))) {
    return {shifted_right(a, Number::width(0, b.min()) - 1),
            from_bits(0, std::min(a.max(), b.min() - 1), [&](std::size_t i) { return a.bit(i); })};
  }
  std::vector<Bdd> quotient(Number::width(0, a.max()));
  Number rest;
  for (std::size_t i = quotient.size(); i-- > 0;) {
    rest = add(shifted_left(rest, 1), Number{a.bit(i)});
    quotient[i] = !less(rest, b);
    rest = affordable(choose(quotient[i], add(rest, b, true), rest).within(0, b.max() - 1));
  }
  return {Number{0, a.max(), std::move(quotient)}.within(0, a.max() / b.min()), rest.within(0, a.max())};
}

Outcome divide_signed(Op op, const Number& a, const Number& b) {
  const auto [quotient, rest] = divide(magnitude(a), magnitude(b).within(1, Wide{1} << 63U));
  return {op == Op::Divide ? negated_where(less(a, 0) ^ less(b, 0), quotient) : negated_where(less(a, 0), rest),
          !b.truth()};
}

Outcome shift(Op op, Number a, const Number& b) {
  const Number by = b.within(0, max_shift);
  for (std::size_t i = 0; i < Number::width(0, by.max()); ++i) {
    if (!by.bit(i).is_false()) {
      const std::size_t step = std::size_t{1} << i;
      a = affordable(choose(by.bit(i), op == Op::ShiftLeft ? shifted_left(a, step) : shifted_right(a, step), a));
    }
  }
  return {a, b.outside(0, max_shift)};
}

Number bitwise(Op op, const Number& a, const Number& b) {
  const bool is_signed = std::min(a.min(), b.min()) < 0;
  const Wide size = Wide{1} << (common_width(a, b) - (is_signed ? 1 : 0));
  Wide min = is_signed ? -size : 0;
  Wide max = size - 1;
  for (const Number* mask : {&a, &b}) {
    if (op == Op::BitAnd && mask->min() >= 0) {
      min = 0;
      max = std::min(max, mask->max());
    }
  }
  return from_bits(min, max, [&](std::size_t i) {
    return op == Op::BitAnd ? a.bit(i) & b.bit(i) : op == Op::BitOr ? a.bit(i) | b.bit(i) : a.bit(i) ^ b.bit(i);
  });
}

// The result may not fit 64 bits.
Outcome compute(Op op, const Number& a, const Number& b) {
  switch (op) {
  case Op::Add:
  case Op::Subtract:
    return {add(a, b, op == Op::Subtract)};
  case Op::Multiply:
    return {multiply(a, b)};
  case Op::Divide:
  case Op::Modulo:
    return divide_signed(op, a, b);
  case Op::Min:
    return {choose(less(a, b), a, b).within(std::min(a.min(), b.min()), std::min(a.max(), b.max()))};
  case Op::Max:
    return {choose(less(a, b), b, a).within(std::max(a.min(), b.min()), std::max(a.max(), b.max()))};
  case Op::ShiftLeft:
  case Op::ShiftRight:
    return shift(op, a, b);
  case Op::Equal:
    return {Number{equal(a, b)}};
  case Op::NotEqual:
    return {Number{!equal(a, b)}};
  case Op::Less:
    return {Number{less(a, b)}};
  case Op::LessEqual:
    return {Number{!less(b, a)}};
  case Op::Greater:
    return {Number{less(b, a)}};
  case Op::GreaterEqual:
    return {Number{!less(a, b)}};
  default:
    return {bitwise(op, a, b)};
  }
}

} // namespace

Number::Number(Wide min, Wide max, std::vector<Bdd> bits) : min_{min}, max_{max} {
  if (min == max) {
    return;
  }
  if (!std::ranges::all_of(bits, &Bdd::is_constant)) {
    bits_ = std::make_shared<const std::vector<Bdd>>(std::move(bits));
    return;
  }
  Wide value = 0;
  for (std::size_t i = 0; i < bits.size(); ++i) {
    value += bits[i].is_true() ? weight(i) : 0;
  }
  min_ = max_ = std::clamp(value, min, max);
}

std::size_t Number::width(Wide min, Wide max) {
  const auto largest = static_cast<__uint128_t>(std::max<Wide>({0, max, ~min}));
  const auto high = static_cast<std::uint64_t>(largest >> 64U);
  const std::size_t digits =
      high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<std::uint64_t>(largest));
  return digits + (min < 0 ? 1 : 0);
}

Wide Number::weight(std::size_t i) const {
  const __uint128_t power = __uint128_t{1} << i;
  return static_cast<Wide>(min_ < 0 && i + 1 == width(min_, max_) ? -power : power);
}

Bdd Number::bit(std::size_t i) const {
  if (!bits_) {
    return Bdd::constant((min_ >> std::min<std::size_t>(i, 127) & 1) != 0);
  }
  return i < bits_->size() ? (*bits_)[i] : min_ < 0 ? bits_->back() : Bdd{};
}

Bdd Number::truth() const {
  Bdd result = Bdd::constant(min_ > 0 || max_ < 0);
  for (const Bdd& bit : bits()) {
    result |= bit;
  }
  return result;
}

Bdd Number::outside(Wide min, Wide max) const {
  return less(*this, {min, min, {}}) | less({max, max, {}}, *this);
}

Number Number::within(Wide min, Wide max) const {
  if (min <= min_ && max_ <= max) {
    return *this;
  }
  max = std::max(min, max);
  return from_bits(std::clamp(min_, min, max), std::clamp(max_, min, max), [&](std::size_t i) { return bit(i); });
}

std::optional<Number::Cases> Number::cases(const Bdd& data, std::size_t most) const {
  if (data.is_false()) {
    return Cases{};
  }
  Cases result{{constant().value_or(0), data}};
  for (std::size_t i = bits().size(); i-- > 0;) {
    Table::poll(std::ssize(result));
    Cases finer;
    for (const auto& [value, part] : result) {
      finer.emplace_back(value, part - bit(i));
      finer.emplace_back(static_cast<std::int64_t>(value + weight(i)), part & bit(i));
    }
    std::erase_if(finer, [&](const auto& each) {
      return each.second.is_false() || each.first > max_ || each.first + (Wide{1} << i) <= min_;
    });
    if (finer.size() > most) {
      return std::nullopt;
    }
    result = std::move(finer);
  }
  return result;
}

std::pair<std::int64_t, Bdd> Number::extreme(Bdd data, bool greatest) const {
  Wide value = constant().value_or(0);
  for (std::size_t i = bits().size(); i-- > 0;) {
    const bool wants_one = greatest == (weight(i) > 0);
    const Bdd wanted = wants_one ? data & bit(i) : data - bit(i);
    value += wants_one != wanted.is_false() ? weight(i) : 0;
    data = wanted.is_false() ? data : wanted;
  }
  return {static_cast<std::int64_t>(value), data};
}

Number choose(const Bdd& condition, const Number& then, const Number& otherwise) {
  if (condition.is_constant() || (!then.bits().empty() && then.bits().data() == otherwise.bits().data())) {
    return condition.is_false() ? otherwise : then;
  }
  return from_bits(std::min(then.min(), otherwise.min()), std::max(then.max(), otherwise.max()),
                   [&](std::size_t i) { return condition.choose(then.bit(i), otherwise.bit(i)); });
}

Bdd equal(const Number& a, const Number& b) {
  Bdd result = Bdd::constant(a.min() <= b.max() && b.min() <= a.max());
  for (std::size_t i = 0; i < common_width(a, b) && !result.is_false(); ++i) {
    result -= a.bit(i) ^ b.bit(i);
  }
  return result;
}

std::optional<Outcome> apply(Op op, const Number& a, const Number& b) {
  if (a.constant() && b.constant()) {
    const std::optional<std::int64_t> value = model::apply(op, *a.constant(), *b.constant());
    return Outcome{value.value_or(0), Bdd::constant(!value)};
  }
  try {
    const auto [value, faults] = compute(op, a, b);
    return Outcome{value.within(Limits::min(), Limits::max()), faults | value.outside(Limits::min(), Limits::max())};
  } catch (const TooLarge&) {
    return std::nullopt;
  }
}

} // namespace symbolic
