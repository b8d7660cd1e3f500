#include "awe/pool/teacher.h"

#include <algorithm>
#include <cmath>

#include "awe/pool/learn_weighting.h"
#include "awe/pool/rows_of_rules.h"

namespace legible::awe {

namespace {

double row_distance(const Sample& sample, std::size_t a, std::size_t b) {
  double sum = 0.0;
  for (std::size_t j = 0; j < sample.features(); ++j) {
    const int apart = std::abs(sample.row(a)[j] - sample.row(b)[j]);
    sum +=
        sample.numeric(j) ? apart / static_cast<double>(sample.bins(j)) : std::min(apart, 1) / 2.0;
  }
  return sum;
}

// For each rule, the mean of each dimension of the `values` of the sample's first `rows`.
std::vector<double> means_in_rules(const Pool& pool, const Sample& sample, std::size_t rows,
                                   const std::vector<double>& values, Job& job) {
  const std::size_t dimensions = pool.outcome.dimensions();
  std::vector<double> means(pool.size() * dimensions, 0.0);
  visit_rows_of_rules(pool, sample, rows, job, [&](int rule, Span<int> meeting) {
    const double count = pool.outcome.count(pool.stats_of(rule));
    for (std::size_t k = 0; k < pool.outcome.free_dimensions() && count > 0.0; ++k) {
      double sum = 0.0;
      for (const int row : meeting) sum += sample.weight(row) * values[row * dimensions + k];
      means[rule * dimensions + k] = sum / count;
    }
    if (pool.outcome.classes == 2) means[rule * dimensions + 1] = 1.0 - means[rule * dimensions];
  });
  return means;
}

}  // namespace

Teacher::Teacher(const Sample& sample, const Pool& forest, const HeldOut& held,
                 const Weighting& weighting, Job& job)
    : outcome_(sample.outcome()), additive_(sample, job), class_factors_(outcome_.classes, 1.0) {
  const std::size_t dimensions = outcome_.dimensions();
  const TraitReader reader(outcome_, forest.stats_of(0));
  for (std::size_t k = 0; k < dimensions; ++k) baseline_.push_back(reader.rate(k));
  std::vector<double> additive(held.counted * dimensions);
  for (std::size_t row = 0; row < held.counted; ++row)
    additive_.predict_held_out(sample, row, &additive[row * dimensions]);
  const std::vector<double> means = means_in_rules(forest, sample, held.counted, additive, job);
  std::vector<int> places;
  pool_ = without_unused(forest, places);
  for (const int rule : places)
    additive_means_.insert(additive_means_.end(), &means[rule * dimensions],
                           means.data() + (rule + 1) * dimensions);

  std::vector<Steps> moves;
  std::vector<double> shares;
  for (const HeldOut::Row& row : held.rows) {
    share_out(row, reader, weighting, shares);
    for (std::size_t k = 0; k < dimensions; ++k) {
      const double own = additive[row.row * dimensions + k];
      double average = 0.0;
      double bias = 0.0;
      for (std::size_t m = 0; m < shares.size(); ++m) {
        const int rule = row.matches[m].rule;
        const double count = outcome_.count(forest.stats_of(rule));
        average += shares[m] * row.means[m * dimensions + k];
        // The last factor takes the row out of the mean.
        bias += shares[m] * (own - means[rule * dimensions + k]) * count /
                (count - sample.copy_weight(row.row));
      }
      held_out_.push_back(average);
      moves.push_back({own - average, bias});
    }
  }
  fit_steps(sample, held, moves);
  fit_sharpness(sample, held);
  for (std::size_t at = 0; at < held_out_.size(); at += dimensions) calibrate(&held_out_[at]);
}

// Least squares by coordinate descent, under a prior that few rows cannot overrule.
void Teacher::fit_steps(const Sample& sample, const HeldOut& held,
                        const std::vector<Steps>& moves) {
  constexpr Steps kUsual = {0.25, 0.25};
  constexpr double kPriorPrecision = 50.0;
  constexpr int kSweeps = 50;
  const std::size_t dimensions = outcome_.dimensions();
  double rows = 0.0;
  double misses = 1e-12;
  double cross = 0.0;
  Steps products{};
  Steps squares{};
  for (std::size_t at = 0; at < moves.size(); ++at) {
    const std::size_t row = held.rows[at / dimensions].row;
    const double weight = sample.weight(row);
    const double miss = sample.target(row, at % dimensions) - held_out_[at];
    rows += weight / static_cast<double>(dimensions);
    misses += weight * miss * miss;
    cross += weight * moves[at][0] * moves[at][1];
    for (std::size_t s = 0; s < 2; ++s) {
      products[s] += weight * miss * moves[at][s];
      squares[s] += weight * moves[at][s] * moves[at][s];
    }
  }
  const double prior = kPriorPrecision * misses / std::max(rows, 1.0);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (std::size_t s = 0; s < 2; ++s) {
      const double best =
          (products[s] - cross * steps_[1 - s] + prior * kUsual[s]) / (squares[s] + prior);
      steps_[s] = std::clamp(best, 0.0, 1.0);
    }
  }
  for (std::size_t at = 0; at < moves.size(); ++at)
    held_out_[at] += steps_[0] * moves[at][0] + steps_[1] * moves[at][1];
}

// Newton's method on the held-out likelihood. The classes' factors keep each at its rate.
void Teacher::fit_sharpness(const Sample& sample, const HeldOut& held) {
  constexpr int kSteps = 8;
  constexpr double kMostSharpness = 2.0;
  constexpr double kPriorPrecision = 2.0;
  const std::size_t dimensions = outcome_.dimensions();
  std::vector<double> means(dimensions);
  for (int step = 0; step < kSteps; ++step) {
    double gradient = 0.0;
    double curvature = 0.0;
    double rows = 0.0;
    double squares = 1e-12;
    std::vector<double> observed(dimensions, 1.0);
    std::vector<double> expected(dimensions, 1.0);
    for (std::size_t at = 0; at < held.rows.size(); ++at) {
      const std::size_t row = held.rows[at].row;
      const double weight = sample.weight(row);
      const double* const raw = &held_out_[at * dimensions];
      std::copy_n(raw, dimensions, means.begin());
      calibrate(means.data());
      double mean_shift = 0.0;
      for (std::size_t k = 0; k < dimensions; ++k) {
        const double shift =
            outcome_.regression() ? raw[k] - baseline_[k] : std::log(ratio(raw[k], k));
        const double miss = sample.target(row, k) - means[k];
        const double share = outcome_.regression() ? 1.0 : means[k];
        gradient += weight * miss * shift;
        curvature += weight * share * shift * shift;
        squares += weight * miss * miss;
        if (!outcome_.regression()) mean_shift += share * shift;
        observed[k] += weight * baseline_[k];
        expected[k] += weight * means[k];
      }
      curvature -= weight * mean_shift * mean_shift;
      rows += weight;
    }
    const double prior =
        kPriorPrecision * (outcome_.regression() ? squares / std::max(rows, 1.0) : 1.0);
    const double move = (gradient - prior * (sharpness_ - 1.0)) / (curvature + prior);
    sharpness_ = std::clamp(sharpness_ + std::clamp(move, -0.5, 0.5), 0.0, kMostSharpness);
    for (std::size_t k = 0; k < outcome_.classes; ++k)
      class_factors_[k] *= observed[k] / expected[k];
  }
}

void Teacher::calibrate(double* means) const {
  if (outcome_.regression()) {
    means[0] = baseline_[0] + sharpness_ * (means[0] - baseline_[0]);
    return;
  }
  double total = 0.0;
  for (std::size_t k = 0; k < outcome_.classes; ++k) {
    total += means[k] = class_factors_[k] * baseline_[k] * std::pow(ratio(means[k], k), sharpness_);
  }
  for (std::size_t k = 0; k < outcome_.classes; ++k) means[k] /= total;
}

// A probability over its class's rate, kept from zero by a share of the baseline.
double Teacher::ratio(double probability, std::size_t k) const {
  constexpr double kBaselineShare = 0.01;
  return baseline_[k] > 0.0 ? std::max(probability, 0.0) / baseline_[k] + kBaselineShare : 1.0;
}

void Teacher::predict(Span<Bin> bins, Span<int> met, double* means) const {
  const std::size_t dimensions = outcome_.dimensions();
  std::vector<double> additive(dimensions);
  additive_.predict(bins, additive.data());
  average_rules(pool_, met, means);
  double total = 0.0;
  for (const int rule : met) total += pool_.weight[rule];
  for (std::size_t k = 0; k < dimensions; ++k) {
    double sum = 0.0;
    for (const int rule : met) sum += pool_.weight[rule] * additive_means_[rule * dimensions + k];
    means[k] += steps_[0] * (additive[k] - means[k]) + steps_[1] * (additive[k] - sum / total);
  }
  calibrate(means);
}

void average_rules(const Pool& pool, Span<int> met, double* means) {
  const std::size_t dimensions = pool.outcome.dimensions();
  std::fill_n(means, dimensions, 0.0);
  double total = 0.0;
  for (const int rule : met) {
    const double weight = pool.weight[rule];
    if (weight == 0.0) continue;
    const double* const stats = pool.stats_of(rule);
    const double count = pool.outcome.count(stats);
    for (std::size_t k = 0; k < dimensions; ++k)
      means[k] += weight * pool.outcome.mean(stats, count, k);
    total += weight;
  }
  for (std::size_t k = 0; k < dimensions; ++k) means[k] /= total;
}

void mix_row(const Sample& sample, std::size_t row, Random& random, Bin* bins) {
  constexpr int kTries = 6;
  constexpr double kMix = 0.5;
  std::size_t partner = row;
  double nearest = kInfinity;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const std::size_t other = random.below(sample.rows());
    const double apart = row_distance(sample, row, other);
    if (apart == 0.0 || apart >= nearest) continue;
    partner = other;
    nearest = apart;
  }
  for (std::size_t j = 0; j < sample.features(); ++j)
    bins[j] = sample.row(random.chance(kMix) ? partner : row)[j];
}

}  // namespace legible::awe
