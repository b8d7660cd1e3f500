#ifndef LEGIBLE_ADMIT_RULES_H
#define LEGIBLE_ADMIT_RULES_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "admit/dimension.h"
#include "admit/shapes.h"
#include "formula/op.h"

namespace legible {

// What a formula may be.
struct Rules {
  int max_size = 0;
  OpSet operators;
  bool avoid_poles = false;
  Shapes shapes;
  Units units;
  std::vector<std::vector<std::size_t>> uses;  // From each list, some column must appear.
  // A template may pass through infinity where a column ends at 0, as 1 / (1 + k / dose) does.
  bool may_diverge_at_zero = false;
  // Interval arithmetic cannot follow a template's ifelse().
  bool is_piecewise = false;
  // A formula that leaves only rounding is the law, and is allowed more.
  struct {
    int max_size = 0;
    bool allows_poles = false;
    bool allows_inverse_sines = false;
  } of_law{};
};

// How what a search is fitting relates to the linear predictor.
struct TargetScale {
  double power = 1.0;      // 0 for the logarithm.
  double direction = 1.0;  // -1 if it falls as the predictor rises.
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
  kSpike,
  kShape,
  kUnits,
  kUnused
};

}  // namespace legible

#endif
