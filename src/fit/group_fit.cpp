#include "fit/group_fit.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {

// A group whose error is this many times a typical one's may be at a local optimum.
constexpr double kSuspectRatio = 4.0;

double quantile_of(std::vector<double> values, double share) {
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace

SeparateFit::SeparateFit(EquationFitter& fitter)
    : fitter_(fitter),
      equation_(fitter.equation()),
      count_(equation_.values.size()),
      is_suggested_(fitter.rows().segments.size()),
      errors_(is_suggested_.size(), kUnfit) {
  all_.segments = errors_.size();
  all_.values.resize(all_.segments * count_);
  all_.differs.assign(count_, all_.segments > 1);
  suggest(0, equation_.values);
}

void SeparateFit::suggest(std::size_t segment, const std::vector<double>& values) {
  std::copy(values.begin(), values.end(), all_.values.data() + segment * count_);
  is_suggested_[segment] = true;
}

// Keeps the result if its error is under `margin` times the best so far.
double SeparateFit::try_from(std::size_t segment, const double* start,
                             const EquationFitter::Effort& effort, double margin) {
  one_.first = segment;
  one_.values.assign(start, start + count_);
  const double error = fitter_.fit(one_, effort);
  if (error < margin * errors_[segment] || !std::isfinite(errors_[segment])) {
    errors_[segment] = error;
    std::copy(one_.values.begin(), one_.values.end(), all_.values.data() + segment * count_);
  }
  return errors_[segment];
}

double SeparateFit::fit_first(const EquationFitter::Effort& effort) {
  return try_from(0, all_.values.data(), effort, 1.0);
}

// The first `known` segments have values to start from.
void SeparateFit::retry(std::size_t segment, std::size_t known, double good_enough,
                        const Effort& effort, Random& random) {
  const std::vector<bool>& is_linear = fitter_.is_linear();
  if (std::find(is_linear.begin(), is_linear.end(), false) == is_linear.end()) return;
  std::vector<double> start(count_);
  for (int tries = 0; tries < effort.retries && !(errors_[segment] <= good_enough); ++tries) {
    std::copy_n(all_.values.data() + random.below(known) * count_, count_, start.begin());
    for (std::size_t value = 0; value < count_ && tries % 3 != 0; ++value) {
      const Interval limits = equation_.limits[value];
      start[value] =
          std::clamp(start[value] * std::exp(0.7 * random.bell()), limits.low, limits.high);
    }
    try_from(segment, start.data(), {effort.steps, effort.tolerance, true}, 0.9);
  }
}

double SeparateFit::fit_others(const Effort& effort, Random& random) {
  const std::vector<SegmentedRows::Segment>& segments = fitter_.rows().segments;
  double total = segments.front().weight * errors_.front();
  double seen = segments.front().weight;
  for (std::size_t segment = 1; segment < segments.size(); ++segment) {
    const double* const start =
        all_.values.data() + (is_suggested_[segment] ? segment * count_ : 0);
    try_from(segment, start, {effort.steps, effort.tolerance, true}, 1.0);
    retry(segment, segment, kSuspectRatio * std::min(errors_.front(), total / seen), effort,
          random);
    total += segments[segment].weight * errors_[segment];
    seen += segments[segment].weight;
    // The groups still to come are unlikely to be under a third as bad.
    if (!(total * (1.0 + (1.0 / seen - 1.0) / 3) < effort.useless_above)) return total / seen;
  }
  if (std::isfinite(effort.useless_above)) return total;
  const double good_enough = kSuspectRatio * quantile_of(errors_, 0.3);
  total = 0.0;
  for (std::size_t segment = 0; segment < segments.size(); ++segment) {
    retry(segment, segments.size(), good_enough, effort, random);
    total += segments[segment].weight * errors_[segment];
  }
  return total;
}

void SeparateFit::align(const Effort& effort) {
  const std::vector<double> typical = all_.typical();
  for (std::size_t segment = 0; segment < all_.segments && all_.segments > 1; ++segment) {
    try_from(segment, typical.data(), {effort.steps, effort.tolerance, true}, 1.02);
  }
}

}  // namespace legible
