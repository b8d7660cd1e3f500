#include "awe/graph/heuristic.h"

#include <algorithm>
#include <cmath>

namespace legible::awe {

namespace {

// Differences in probability below this are rounding.
double gap_between(double a, double b) { return std::abs(a - b) < 1e-12 ? 0.0 : std::abs(a - b); }

}  // namespace

double HeuristicWeigher::trust(double count) const {
  const GraphWeighting& weighting = model_.weighting;
  if (count >= weighting.trust_rows) return 1.0;
  return std::pow(count / weighting.trust_rows, weighting.count_exponent);
}

// The inverse variance of class k, capped as if a few of the rows were noise.
double HeuristicWeigher::certainty(double probability, double count, std::size_t k) const {
  const GraphWeighting& weighting = model_.weighting;
  const double noise = weighting.noise_rows / count;
  const bool tilted = weighting.imbalance && !weighting.gentle;
  constexpr double kLeast = 1e-15;  // A class that is absent or alone has no cap of its own.
  const double low = std::clamp(noise * (tilted ? 1.0 - base_rates_[k] : 1.0), kLeast, 0.5);
  const double high = 1.0 - std::clamp(noise * (tilted ? base_rates_[k] : 1.0), kLeast, 0.5);
  const double q = std::clamp(probability, low, high);
  if (!weighting.gentle) return 1.0 / (q * (1.0 - q));
  return std::abs(q - 0.5) < 1e-6 ? 4.0 : std::log(q / (1.0 - q)) / (q - 0.5);
}

void HeuristicWeigher::score_edge(const Trace& trace, std::size_t parent, int edge) {
  const Usefulness kind = model_.weighting.usefulness;
  const double* const before = &estimates_[parent * classes_];
  const double* const after = &estimates_[trace.child(edge) * classes_];
  const double count = trace.step(trace.child(edge)).count;
  double usefulness = kind == Usefulness::kNone ? 1.0 : 0.0;
  for (std::size_t k = 0; kind == Usefulness::kSimple && k < classes_; ++k) {
    const double gap = gap_between(after[k], before[k]);
    if (gap > 0.0) usefulness += gap / (after[k] + before[k]);
  }
  const double trusted = trust(count);
  for (std::size_t k = 0; k < classes_; ++k) {
    const double certain = certainty(after[k], count, k);
    if (kind == Usefulness::kScaled && gap_between(after[k], before[k]) > 0.0) {
      usefulness = gap_between(certain * (after[k] - 0.5),
                               certainty(before[k], count, k) * (before[k] - 0.5));
    } else if (kind == Usefulness::kScaled) {
      usefulness = 0.0;
    }
    passed_[edge * classes_ + k] = certain * usefulness * trusted;
  }
}

void HeuristicWeigher::update(const Trace& trace, std::size_t s) {
  const Step& step = trace.step(s);
  double largest = 0.0;
  for (int edge = step.first_edge; edge < step.last_edge; ++edge) {
    score_edge(trace, s, edge);
    largest = std::max(largest, trace.step(trace.child(edge)).count);
  }
  const double handed = std::min(1.0, trust(largest) / trust(step.count));
  for (std::size_t k = 0; k < classes_; ++k) {
    double total = 0.0;
    for (int edge = step.first_edge; edge < step.last_edge; ++edge) {
      total += passed_[edge * classes_ + k];
    }
    if (!(total > 0.0)) continue;
    double& estimate = estimates_[s * classes_ + k];
    estimate *= kept_[s * classes_ + k] = 1.0 - handed;
    for (int edge = step.first_edge; edge < step.last_edge; ++edge) {
      const double share = passed_[edge * classes_ + k] *= handed / total;
      estimate += share * estimates_[trace.child(edge) * classes_ + k];
    }
  }
}

void HeuristicWeigher::weigh(const Trace& trace, double* weights) {
  estimates_.resize(trace.size() * classes_);
  kept_.assign(trace.size() * classes_, 1.0);
  passed_.resize((trace.edges() + 1) * classes_);
  for (std::size_t s = 0; s < trace.size(); ++s) {
    const Step& step = trace.step(s);
    for (std::size_t k = 0; k < classes_; ++k) {
      estimates_[s * classes_ + k] = step.stats[k] / step.count;
    }
  }
  base_rates_.assign(estimates_.data(), estimates_.data() + classes_);
  for (std::size_t s = trace.size(); s-- > 0;) {
    if (trace.step(s).first_edge < trace.step(s).last_edge) update(trace, s);
  }
  for (std::size_t pass = 0; pass < model_.passes(); ++pass) {
    trace.flatten(&kept_[pass], &passed_[pass], classes_, weights + pass * trace.size());
  }
}

}  // namespace legible::awe
