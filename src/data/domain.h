#ifndef LEGIBLE_DATA_DOMAIN_H
#define LEGIBLE_DATA_DOMAIN_H

#include <cstddef>
#include <vector>

#include "data/interval.h"

namespace legible {

// Where a formula has to behave.
struct Domain {
  // One variable is always at least `slope` times another, plus `gap`.
  struct Order {
    std::size_t lesser;
    std::size_t greater;
    double slope;
    double gap;
  };

  std::vector<Interval> ranges;  // Of each variable.
  std::vector<Order> orders = {};
};

}  // namespace legible

#endif
