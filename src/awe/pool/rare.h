#ifndef LEGIBLE_AWE_POOL_RARE_H
#define LEGIBLE_AWE_POOL_RARE_H

#include "awe/pool/train.h"

namespace legible::awe {

// Trees see only a sample of many rows, and keep to broad rules there. This looks at all rows, and
// gives a rule of its own to each rare level or bin whose rows the model clearly gets wrong.
void add_rare_rules(Trained& trained, const Sample& sample, const Directions& directions, Job& job);

}  // namespace legible::awe

#endif
