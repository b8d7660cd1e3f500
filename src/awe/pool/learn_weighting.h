#ifndef LEGIBLE_AWE_POOL_LEARN_WEIGHTING_H
#define LEGIBLE_AWE_POOL_LEARN_WEIGHTING_H

#include "awe/pool/held_out.h"

namespace legible::awe {

// Fits the powers to the squared error of the held-out rows. A prior keeps them near their usual
// values when rows are few.
Traits learn_powers(const HeldOut& held, const Sample& sample, Job& job);

// Tilts under which each class's mean probability is its rate.
std::vector<double> learn_tilts(const HeldOut& held, const Sample& sample,
                                const TraitReader& reader, const Traits& powers);

// Each match's share of the row's weight.
void share_out(const HeldOut::Row& row, const TraitReader& reader, const Weighting& weighting,
               std::vector<double>& shares);

}  // namespace legible::awe

#endif
