#ifndef LEGIBLE_SUMS_CLASSES_H
#define LEGIBLE_SUMS_CLASSES_H

#include <vector>

#include "sums/search.h"

namespace legible::sums {

struct ClassFindings {
  // Each candidate is the plain sum of the terms that any class uses, with the score of the whole.
  Findings terms;
  // For each candidate, class after class: the intercept, and the coefficient of each term.
  std::vector<std::vector<double>> coefficients;
  double null_deviance = 0.0;
};

// Searches for one sum of plain terms a class, under a softmax. Given the other classes' sums, one
// class's is a binomial problem with an offset, so the search for sums suggests its terms. A joint
// selection then decides which classes share which of them. The `problem` is a binomial one whose
// response has each row's class, and `evolved` has some formulas for each class.
ClassFindings find_class_sums(const Problem& problem, const std::vector<std::vector<Tree>>& evolved,
                              Workers& workers, Cancellation& cancellation);

}  // namespace legible::sums

#endif
