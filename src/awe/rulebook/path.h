#ifndef LEGIBLE_AWE_RULEBOOK_PATH_H
#define LEGIBLE_AWE_RULEBOOK_PATH_H

#include <vector>

#include "awe/rulebook/selector.h"

namespace legible::awe {

// Mean errors for each size, in the sample's units.
struct Errors {
  std::vector<double> squared;
  std::vector<double> absolute;
  std::vector<double> loss;  // The log loss for classes, and otherwise the squared error.
};

// The rulebooks of every size, in one pool on bins.
struct RulebookPath {
  Pool pool;
  // For each size from none: its rules with the baseline first, and their weights.
  std::vector<std::vector<int>> rules;
  std::vector<std::vector<double>> weights;
  std::vector<std::vector<MonotonePartition>> partitions;
  std::vector<double> fitted_loss;  // On the real and synthetic rows together.
  Errors train;
  Errors held;  // Of rulebooks that were fitted without those rows.
};

RulebookPath fit_rulebook_path(const Sample& sample, const RulebookSettings& settings, Job& job);

}  // namespace legible::awe

#endif
