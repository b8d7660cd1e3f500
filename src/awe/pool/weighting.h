#ifndef LEGIBLE_AWE_POOL_WEIGHTING_H
#define LEGIBLE_AWE_POOL_WEIGHTING_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "awe/pool/pool.h"

namespace legible::awe {

// What tells how far to trust a rule. The first traits follow from its counts and its parent's.
// The others, from kRunnerUp on, are its provenance, which streaming does not change.
enum Trait : std::uint8_t {
  kRows,          // How many rows it has.
  kSpread,        // How far their outcomes differ.
  kShrunkSpread,  // The same, under a stronger prior.
  kSurprise,      // How far its mean lies from the baseline.
  kEvidence,      // How clearly it differs from its parent.
  kDirection,     // Whether it lies above the baseline or, with classes, towards the rare ones.
  kRunnerUp,      // How often its split was not the best.
  kRandomCuts,    // How often it came from a tree that cuts almost at random.
  kLength,        // How many conditions it has.
  kTraits
};
using Traits = std::array<double, kTraits>;
constexpr std::size_t kCountedTraits = kRunnerUp;
using Provenance = std::array<double, kTraits - kCountedTraits>;

// A rule's weight is its votes times exp(powers . traits). Fits of format 2 also have `tilts`,
// which give a factor for a rule's mix of classes.
struct Weighting {
  Traits powers{};
  std::vector<double> tilts;  // For each class.
  double min_rows = 5.0;
};

// Reads traits off statistics, relative to those of all rows.
class TraitReader {
 public:
  TraitReader(Outcome outcome, const double* root);

  // The chi-squared statistic, for each dimension, of a rule against the rest of its parent.
  double evidence(const double* stats, const double* parent) const;
  Traits read(const double* stats, double evidence, const Provenance& provenance = {}) const;
  double rate(std::size_t k) const { return means_[k]; }

 private:
  Outcome outcome_;
  std::vector<double> means_;
  std::vector<double> rarities_;
  double variance_;
};

// The weight of each rule, whose votes allow for its provenance. The baseline has a little, so that
// every row has a prediction.
std::vector<double> weigh_rules(const Pool& pool, Span<double> votes, const Weighting& weighting);

double exp_of_powers(const Traits& powers, const Traits& traits);

}  // namespace legible::awe

#endif
