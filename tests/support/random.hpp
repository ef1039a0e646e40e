// Seeded randomness for tests. GNOMON_SOAK=n multiplies the rounds of every randomised test by n.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <random>

namespace support {

[[nodiscard]] inline int rounds(int usual) {
  const char* factor = std::getenv("GNOMON_SOAK");
  return factor == nullptr ? usual : usual * std::atoi(factor);
}

// The same seed gives the same draws with every standard library.
class Random {
public:
  explicit Random(std::uint64_t seed) : engine_{seed} {}

  // Both ends are included.
  template <class Integer>
  Integer between(Integer low, Integer high) {
    return static_cast<Integer>(low + static_cast<Integer>(engine_() % (static_cast<std::uint64_t>(high - low) + 1)));
  }

  bool percent(int chance) { return between(0, 99) < chance; }

  template <class Items>
  auto pick(const Items& items) {
    return items[between<std::size_t>(0, std::size(items) - 1)];
  }

private:
  std::mt19937_64 engine_;
};

} // namespace support
