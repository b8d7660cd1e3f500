#ifndef LEGIBLE_FORMULA_COMPLEXITY_H
#define LEGIBLE_FORMULA_COMPLEXITY_H

#include <cstddef>
#include <vector>

#include "formula/tree.h"

namespace legible {

// The four features on which phi is scored.
struct Features {
  int size = 0;
  int n_ops = 0;
  int n_nonarith = 0;
  int n_nested = 0;
};

// Counts features over nodes given in postfix order.
class FeatureCounter {
 public:
  void add_leaf();
  void add_operation(std::size_t arity, bool arithmetic);
  Features finish();

  Features count(const Tree& tree);

 private:
  Features total_;
  std::vector<int> nesting_;
};

// The objective that is traded against error: a cost per unit of each feature.
struct Penalty {
  double size = 1.0;
  double n_ops = 0.0;
  double n_nonarith = 0.0;
  double n_nested = 0.0;

  double of(const Features& features) const {
    return size * features.size + n_ops * features.n_ops + n_nonarith * features.n_nonarith +
           n_nested * features.n_nested;
  }
};

}  // namespace legible

#endif
