#ifndef LEGIBLE_AWE_POOL_GAUSSIAN_PROCESS_H
#define LEGIBLE_AWE_POOL_GAUSSIAN_PROCESS_H

#include <array>
#include <cstddef>
#include <vector>

#include "awe/job.h"
#include "awe/pool/sample.h"

namespace legible::awe {

// Gaussian process regression on the ranks of the features, with a Cauchy kernel. It follows smooth
// interactions, and boundaries at a slant. Its time grows as the cube of the rows.
class GaussianProcess {
 public:
  // A feature counts in distances by its `relevance`. `baseline` is the prior mean of each
  // dimension, and `noise` the variance of the noise over that of the signal.
  GaussianProcess(const Sample& sample, Span<double> relevance, std::vector<double> baseline,
                  double noise, Job& job);

  // Writes a mean for every dimension of the outcome.
  void predict(Span<Bin> bins, double* means) const;
  // The prediction for one of the sample's rows from all the others.
  double held_out(std::size_t row, std::size_t dimension) const {
    return held_out_[dimension][row];
  }

 private:
  // Rows are taken a fixed number at a time, which compilers turn into vector instructions.
  using Block = std::array<double, 4>;

  void add_feature(const Sample& sample, std::size_t feature, double share);
  std::vector<double> covariances(Span<Bin> bins) const;

  std::size_t blocks_;
  std::vector<double> baseline_;
  // For each feature, the squared distance from each bin to each block of rows.
  std::vector<std::vector<Block>> distances_;
  std::vector<std::vector<double>> coefficients_;  // For each dimension, of each row.
  std::vector<std::vector<double>> held_out_;
};

}  // namespace legible::awe

#endif
