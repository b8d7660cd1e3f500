#ifndef LEGIBLE_AWE_RULE_LIMIT_H
#define LEGIBLE_AWE_RULE_LIMIT_H

#include <cstddef>
#include <vector>

#include "awe/rule_finder.h"

namespace legible::awe {

// Leaves weight to at most `most` rules, or to all if that is 0.
//
// It keeps the heaviest rule and then, each time, the one whose weight times its distance from
// those kept is largest. Every other rule hands its weight to the kept one nearest in value, so
// the evidence for and against keeps its balance and the average hardly moves.
void limit_rules(std::vector<Rule>& rules, std::size_t most, Outcome outcome);

}  // namespace legible::awe

#endif
