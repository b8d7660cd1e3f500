#ifndef LEGIBLE_SEARCH_TUNED_TRANSFORM_H
#define LEGIBLE_SEARCH_TUNED_TRANSFORM_H

#include <string_view>
#include <vector>

#include "fit/problem.h"
#include "formula/term_sum.h"

namespace legible {

// A transformation of the outcome for an exploring population to fit. A product is a sum after a
// logarithm.
class Transform {
 public:
  enum class Kind : std::uint8_t { kIdentity, kLog };
  static constexpr std::string_view kLogName = "log_outcome";  // As a proposer.

  // The identity, and then the logarithm if it suits the outcome and the operators can undo it.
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
