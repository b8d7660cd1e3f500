#include "awe/pool/gaussian_process.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "support/cholesky.h"

namespace legible::awe {

GaussianProcess::GaussianProcess(const Sample& sample, Span<double> relevance,
                                 std::vector<double> baseline, double noise, Job& job)
    : blocks_((sample.rows() + Block().size() - 1) / Block().size()),
      baseline_(std::move(baseline)) {
  const double total = std::accumulate(relevance.begin(), relevance.end(), 1e-300);
  for (std::size_t j = 0; j < sample.features(); ++j) add_feature(sample, j, relevance[j] / total);
  const std::size_t rows = sample.rows();
  std::vector<double> matrix(rows * rows);
  job.for_each(rows, [&](std::size_t row, std::size_t) {
    std::copy_n(covariances(sample.row(row)).begin(), row + 1, &matrix[row * rows]);
    matrix[row * rows + row] += noise / std::min(sample.weight(row), 1e6);
  });
  const Cholesky factor(std::move(matrix), rows);
  const std::vector<double> diagonal = factor.inverse_diagonal();
  for (std::size_t k = 0; k < baseline_.size(); ++k) {
    std::vector<double> targets;
    for (std::size_t row = 0; row < rows; ++row)
      targets.push_back(sample.target(row, k) - baseline_[k]);
    const std::vector<double>& solved = coefficients_.emplace_back(factor.solve(targets));
    std::vector<double>& held = held_out_.emplace_back(rows, baseline_[k]);
    for (std::size_t row = 0; row < solved.size(); ++row)
      held[row] += targets[row] - solved[row] / diagonal[row];
  }
}

// Scales the feature so that it adds about `share` to the squared distance between two rows.
void GaussianProcess::add_feature(const Sample& sample, std::size_t feature, double share) {
  const std::vector<double> counts = count_in_bins(sample, feature, sample.rows());
  const std::vector<double> scores = normal_scores(counts);
  const auto distance = [&](std::size_t a, std::size_t b) {
    if (!sample.numeric(feature)) return a == b ? 0.0 : 1.0;
    return (scores[a] - scores[b]) * (scores[a] - scores[b]);
  };
  // The floor keeps a rare flag from setting its rows far apart.
  double usual = 0.02;
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
      usual += sample.weight(row) / sample.total() * counts[bin] / total *
               distance(bin, sample.row(row)[feature]);
    }
  }
  std::vector<Block>& table = distances_.emplace_back(counts.size() * blocks_);
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    for (std::size_t row = 0; row < sample.rows(); ++row) {
      table[bin * blocks_ + row / Block().size()][row % Block().size()] =
          share / usual * distance(bin, sample.row(row)[feature]);
    }
  }
}

std::vector<double> GaussianProcess::covariances(Span<Bin> bins) const {
  std::vector<const Block*> tables;
  for (std::size_t j = 0; j < bins.size(); ++j) tables.push_back(&distances_[j][bins[j] * blocks_]);
  std::vector<double> found(blocks_ * Block().size());
  for (std::size_t block = 0; block < blocks_; ++block) {
    Block sums{};
    for (const Block* const table : tables) {
      for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += table[block][lane];
    }
    for (std::size_t lane = 0; lane < sums.size(); ++lane)
      found[block * sums.size() + lane] = 1.0 / (1.0 + sums[lane]);
  }
  return found;
}

void GaussianProcess::predict(Span<Bin> bins, double* means) const {
  const std::vector<double> near = covariances(bins);
  for (std::size_t k = 0; k < baseline_.size(); ++k)
    means[k] = baseline_[k] + dot(near.data(), coefficients_[k].data(), coefficients_[k].size());
}

}  // namespace legible::awe
