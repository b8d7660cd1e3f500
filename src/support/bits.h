#ifndef LEGIBLE_SUPPORT_BITS_H
#define LEGIBLE_SUPPORT_BITS_H

#include <cstdint>
#include <cstring>

namespace legible {

inline std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

}  // namespace legible

#endif
