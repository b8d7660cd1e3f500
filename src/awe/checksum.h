#ifndef LEGIBLE_AWE_CHECKSUM_H
#define LEGIBLE_AWE_CHECKSUM_H

#include <cstdint>
#include <cstring>

#include "awe/span.h"
#include "support/random.h"

namespace legible::awe {

inline std::uint64_t bits_of(int value) { return static_cast<std::uint32_t>(value); }

inline std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits ^ (bits >> 32U);
}

// The terms do not wait for each other, so this runs at the speed of memory.
template <typename T>
std::uint64_t absorb(std::uint64_t hash, Span<T> values) {
  std::uint64_t sum = values.size();
  std::uint64_t odd_factor = kGoldenGamma;
  for (const T value : values) sum += bits_of(value) * (odd_factor += 2 * kGoldenGamma);
  return hash_combine(hash, sum);
}

// A double holds this exactly.
inline double as_checksum(std::uint64_t hash) { return static_cast<double>(hash >> 12U); }

}  // namespace legible::awe

#endif
