#ifndef LEGIBLE_AWE_BOOK_SHELF_H
#define LEGIBLE_AWE_BOOK_SHELF_H

#include <vector>

#include "awe/book/author.h"

namespace legible::awe {

// Mean errors for each size, in the sample's units.
struct Errors {
  std::vector<double> squared;
  std::vector<double> absolute;
};

// The rulebooks of every size, in one pool on bins.
struct Shelf {
  Pool pool;
  // For each size from none: its rules with the baseline first, and their weights.
  std::vector<std::vector<int>> rules;
  std::vector<std::vector<double>> weights;
  Errors train;
  Errors held;  // Of books that were written without those rows.
};

Shelf fill_shelf(const Sample& sample, const BookSettings& settings, Job& job);

}  // namespace legible::awe

#endif
