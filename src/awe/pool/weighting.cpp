#include "awe/pool/weighting.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace legible::awe {

namespace {

// Rows' worth of the variance of all outcomes that is added to a rule's own.
constexpr double kWeakPrior = 0.3;
constexpr double kStrongPrior = 10.0;
// Keeps some weight for a rule whose mean is the baseline's.
constexpr double kLeastSurprise = 0.1;

}  // namespace

TraitReader::TraitReader(Outcome outcome, const double* root) : outcome_(outcome) {
  const double count = outcome.count(root);
  variance_ = outcome.squares(root) / count;
  if (!(variance_ > 0.0)) variance_ = 1.0;
  for (std::size_t k = 0; k < outcome.dimensions(); ++k) {
    means_.push_back(outcome.mean(root, count, k));
    rarities_.push_back(outcome.regression() ? 1.0 / std::sqrt(variance_) : -means_[k] / variance_);
  }
}

double TraitReader::evidence(const double* stats, const double* parent) const {
  const double count = outcome_.count(stats);
  const double all = outcome_.count(parent);
  const double variance = outcome_.squares(parent) / all;
  if (!(all - count > 1e-9 * all && variance > 1e-12 * variance_)) return 0.0;
  double distance = 0.0;
  for (std::size_t k = 0; k < means_.size(); ++k) {
    const double shift = outcome_.mean(stats, count, k) - outcome_.mean(parent, all, k);
    distance += shift * shift;
  }
  return distance / variance * count * (all / (all - count));
}

Traits TraitReader::read(const double* stats, double evidence, const Provenance& provenance) const {
  const double count = outcome_.count(stats);
  const double squares = outcome_.squares(stats) / variance_;
  double distance = 0.0;
  double direction = 0.0;
  for (std::size_t k = 0; k < means_.size(); ++k) {
    const double shift = outcome_.mean(stats, count, k) - means_[k];
    distance += shift * shift;
    direction += shift * rarities_[k];
  }
  const auto spread = [&](double prior) { return std::log((squares + prior) / (count + prior)); };
  Traits traits{};
  traits[kRows] = std::log(count);
  traits[kSpread] = spread(kWeakPrior);
  traits[kShrunkSpread] = spread(kStrongPrior);
  traits[kSurprise] = std::log(distance / variance_ + kLeastSurprise);
  traits[kEvidence] = std::log1p(evidence);
  traits[kDirection] = direction / std::sqrt(1.0 + std::abs(direction));
  std::copy(provenance.begin(), provenance.end(), traits.begin() + kCountedTraits);
  return traits;
}

double exp_of_powers(const Traits& powers, const Traits& traits) {
  constexpr double kFarthest = 200.0;
  const double sum = std::inner_product(powers.begin(), powers.end(), traits.begin(), 0.0);
  return std::exp(std::clamp(sum, -kFarthest, kFarthest));
}

std::vector<double> weigh_rules(const Pool& pool, Span<double> votes, const Weighting& weighting) {
  const TraitReader reader(pool.outcome, pool.stats_of(0));
  std::vector<double> weights(pool.size(), 0.0);
  for (std::size_t rule = 0; rule < pool.size(); ++rule) {
    const double* const stats = pool.stats_of(rule);
    const double count = pool.outcome.count(stats);
    if (rule > 0 && (votes[rule] == 0.0 || !has_enough(count, weighting.min_rows))) continue;
    const double evidence = reader.evidence(stats, pool.stats_of(pool.parent[rule]));
    const Traits traits = reader.read(stats, evidence);
    double tilt = 0.0;
    for (std::size_t k = 0; k < weighting.tilts.size(); ++k) {
      const double share = stats[k] / count;
      if (share > 0.0) tilt += weighting.tilts[k] * (share / (share + reader.rate(k)));
    }
    weights[rule] = votes[rule] * exp_of_powers(weighting.powers, traits) * std::exp(tilt);
  }
  return weights;
}

}  // namespace legible::awe
