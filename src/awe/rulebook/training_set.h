#ifndef LEGIBLE_AWE_RULEBOOK_TRAINING_SET_H
#define LEGIBLE_AWE_RULEBOOK_TRAINING_SET_H

#include <cstddef>
#include <vector>

#include "awe/job.h"
#include "awe/pool/distil.h"

namespace legible::awe {

// The rows that a rulebook is fitted to.
//
// A few dozen rules that are chosen freely would fit the noise in a small sample. So its rows are
// joined by synthetic ones, whose targets are a teacher's predictions. Synthetic rows help to
// choose rules and weights. They are never part of a rule's mean or of its count.
class TrainingSet {
 public:
  // `effort`, up to 1, scales the pool and the number of synthetic rows.
  TrainingSet(Sample sample, double effort, Job& job);

  const Sample& sample() const { return sample_; }
  // The sample's rows come first.
  std::size_t rows() const { return loss_weights_.size(); }
  const Bin* column(std::size_t feature) const { return &columns_[feature * rows()]; }
  // The weight of a row in a rule's mean, and in the error.
  double count(std::size_t row) const { return row < sample_.rows() ? sample_.weight(row) : 0.0; }
  double loss_weight(std::size_t row) const { return loss_weights_[row]; }
  // The real rows' share of the loss.
  double real_share() const { return real_share_; }
  std::size_t dimensions() const { return dimensions_; }
  const double* target(std::size_t row) const { return &targets_[row * dimensions_]; }

 private:
  void set_row(std::size_t row, Span<Bin> bins);
  void add_synthetic_rows(const Examples& examples, double share);

  Sample sample_;
  std::size_t dimensions_;
  double real_share_ = 0.0;
  std::vector<Bin> columns_;
  std::vector<double> loss_weights_;
  std::vector<double> targets_;
};

}  // namespace legible::awe

#endif
