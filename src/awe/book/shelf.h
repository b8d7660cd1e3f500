#ifndef LEGIBLE_AWE_BOOK_SHELF_H
#define LEGIBLE_AWE_BOOK_SHELF_H

#include <vector>

#include "awe/book/author.h"

namespace legible::awe {

// The rulebooks of every size, in one pool on bins.
struct Shelf {
  Pool pool;
  // For each size from none: its rules with the baseline first, and their weights.
  std::vector<std::vector<int>> rules;
  std::vector<std::vector<double>> weights;
  // Mean squared errors in the sample's units. The held-out ones are of books that were written
  // without those rows.
  std::vector<double> train_errors;
  std::vector<double> held_errors;
};

Shelf fill_shelf(const Sample& sample, const BookSettings& settings, Job& job);

}  // namespace legible::awe

#endif
