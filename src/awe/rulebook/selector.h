#ifndef LEGIBLE_AWE_RULEBOOK_SELECTOR_H
#define LEGIBLE_AWE_RULEBOOK_SELECTOR_H

#include <cstddef>
#include <vector>

#include "awe/job.h"
#include "awe/pool/partition.h"
#include "awe/rulebook/rulebook.h"

namespace legible::awe {

// A rulebook of one size, whose entries no longer list their rows.
using RuleSet = std::vector<Entry>;

// The rulebook of each size, from the baseline alone up to the most, or to where no rule gains.
// Rules are added one at a time. All weights are refitted each time, and now and then each rule is
// reconsidered in the light of the others. A directed feature enters only through monotone
// partitions, and the sizes that one skips repeat the size before.
std::vector<RuleSet> select_rules(const TrainingSet& training, const RulebookSettings& settings,
                                  Job& job);

}  // namespace legible::awe

#endif
