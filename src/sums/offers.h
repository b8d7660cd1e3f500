#ifndef LEGIBLE_SUMS_OFFERS_H
#define LEGIBLE_SUMS_OFFERS_H

#include "sums/design.h"

namespace legible::sums {

// Bins a numeric predictor, and lists the factors of it that the rules allow and that have no pole
// in its range.
void make_offers(const Design& design, std::size_t index, Predictor& predictor);

}  // namespace legible::sums

#endif
