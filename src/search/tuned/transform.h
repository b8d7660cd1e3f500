#ifndef LEGIBLE_SEARCH_TUNED_TRANSFORM_H
#define LEGIBLE_SEARCH_TUNED_TRANSFORM_H

#include <array>
#include <string_view>
#include <vector>

#include "fit/problem.h"
#include "formula/term_sum.h"

namespace legible {

// A transformation of the outcome for an exploring population to fit. A product is a sum after a
// logarithm, and a sum under a root or a fraction bar is one that least squares can solve.
class Transform {
 public:
  enum class Kind : std::uint8_t { kIdentity, kLog, kReciprocal, kSquare };
  // As proposers, of all but the identity.
  static constexpr std::array<std::string_view, 3> kNames = {"log_outcome", "reciprocal_outcome",
                                                             "squared_outcome"};

  // The identity, and then those that suit the outcome and that the operators can undo.
  static std::vector<Transform> all_for(const Problem& problem);

  Kind kind() const { return kind_; }
  const Target& target() const { return target_; }
  // Makes the transformed outcome that of `data`.
  template <typename T>
  void apply_to(Dataset<T>& data) const;
  // Adds formulas for the outcome itself, made from one for the transformed outcome.
  void undo(const TermSum& fitted, std::vector<TermSum>& out) const;

 private:
  Transform(Kind kind, const Problem& problem, double unit);
  Table table() const;

  Kind kind_;
  std::vector<WeightedRow> places_;  // The rows of the sample, numbered from 0.
  std::vector<double> values_;
  Target target_;
};

}  // namespace legible

#endif
