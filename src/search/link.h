#ifndef LEGIBLE_SEARCH_LINK_H
#define LEGIBLE_SEARCH_LINK_H

#include <cstdint>
#include <vector>

#include "search/problem.h"

namespace legible {

// A transformation of the outcome for an exploring population to fit. A product is a sum after a
// logarithm, and a sum under a root or a fraction bar is one that least squares can solve.
class Link {
 public:
  enum class Kind : std::uint8_t { kIdentity, kLog, kReciprocal, kSquare };

  // The identity, and then those that suit the outcome and that the operators can undo.
  static std::vector<Link> all_for(const Problem& problem);

  Kind kind() const { return kind_; }

  // Makes the transformed outcome, with mean 0 and variance 1, the target of `data`.
  void aim(Dataset<float>& data) const;

  // Adds formulas for the outcome itself, made from one for the transformed outcome.
  void undo(const TermSum& fitted, std::vector<TermSum>& out) const;

 private:
  Link(Kind kind, const Table& sample, double unit);

  Kind kind_;
  std::vector<double> values_;  // For each row of the sample.
  View standardised_;
};

}  // namespace legible

#endif
