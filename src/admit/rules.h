#ifndef LEGIBLE_ADMIT_RULES_H
#define LEGIBLE_ADMIT_RULES_H

#include <cstdint>

#include "formula/op.h"

namespace legible {

// What a formula may be.
struct Rules {
  int max_size = 0;
  OpSet operators;
  bool avoid_poles = false;
};

// Why the gate refuses a formula.
enum class Objection : std::uint8_t {
  kNone,
  kTooLarge,
  kOperator,
  kPole,
  kUndefined,
  kConstant,
  kWave,
  kSpike
};

}  // namespace legible

#endif
