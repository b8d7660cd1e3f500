#ifndef LEGIBLE_DATA_DOMAIN_H
#define LEGIBLE_DATA_DOMAIN_H

#include <vector>

#include "data/interval.h"

namespace legible {

// Where a formula has to behave.
struct Domain {
  std::vector<Interval> ranges;  // Of each variable.
};

}  // namespace legible

#endif
