#ifndef LEGIBLE_AWE_GRAPH_PREDICT_H
#define LEGIBLE_AWE_GRAPH_PREDICT_H

#include <vector>

#include "awe/graph/model.h"
#include "awe/job.h"

namespace legible::awe {

// For each row in turn, the weighted average of each class's frequency (not yet divided by their
// sum) or, in regression, the mean and the variance of the weighted mixture.
std::vector<double> predict(const GraphModel& model, const Table& table, Job& job);

}  // namespace legible::awe

#endif
