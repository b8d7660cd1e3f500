#ifndef LEGIBLE_SUPPORT_RANDOM_H
#define LEGIBLE_SUPPORT_RANDOM_H

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace legible {

// The SplitMix64 finaliser: every input bit reaches every output bit.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31U);
}

constexpr std::uint64_t kGoldenGamma = 0x9E3779B97F4A7C15ULL;

constexpr std::uint64_t hash_combine(std::uint64_t hash, std::uint64_t value) {
  return scramble(hash * kGoldenGamma + value + 1U);
}

// A random stream that is cheap to open, so each unit of work can own one and scheduling cannot
// alter a result. The distributions are ours because standard libraries disagree on theirs.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stage = 0, std::uint64_t unit = 0)
      : state_(hash_combine(hash_combine(seed, stage), unit)) {}

  std::uint64_t bits() { return scramble(state_ += kGoldenGamma); }

  // Uniform on 0, ..., count - 1, for a count below 2^32.
  std::size_t below(std::size_t count) { return ((bits() >> 32U) * count) >> 32U; }

  // Uniform on [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  bool chance(double probability) { return uniform() < probability; }

  // Bell-shaped with unit variance. It avoids libm, whose last digit differs between systems.
  double bell() { return (uniform() + uniform() + uniform() - 1.5) * 2.0; }

  template <typename T>
  const T& pick(const std::vector<T>& items) {
    return items[below(items.size())];
  }

  template <typename T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  std::uint64_t state_;
};

}  // namespace legible

#endif
