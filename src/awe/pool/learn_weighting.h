#ifndef LEGIBLE_AWE_POOL_LEARN_WEIGHTING_H
#define LEGIBLE_AWE_POOL_LEARN_WEIGHTING_H

#include "awe/pool/held_out.h"

namespace legible::awe {

// Fits the powers to the squared error of the held-out rows. A prior keeps them near their usual
// values when rows are few.
Traits learn_powers(const HeldOut& held, const Sample& sample, Job& job);

// Each match's share of the row's weight.
void share_out(const HeldOut::Row& row, const Traits& powers, std::vector<double>& shares);

}  // namespace legible::awe

#endif
