#ifndef LEGIBLE_FIT_TEMPLATE_FINISHER_H
#define LEGIBLE_FIT_TEMPLATE_FINISHER_H

#include <vector>

#include "fit/report.h"
#include "formula/template.h"
#include "support/cancellation.h"
#include "support/workers.h"

namespace legible {

// The columns that a template or its holes may read.
std::vector<std::size_t> columns_of(const Template& pattern);

// As finish_formulas(), for fillings on the raw scale. With `as_given` each stays as it is, and
// gives a candidate whose `start` is its position from 1.
std::vector<Candidate> finish_fillings(const Problem& problem, const Template& pattern,
                                       const Dataset<float>& rough, const Table& validation,
                                       const std::vector<Filling>& found, bool as_given,
                                       Workers& workers, Cancellation& deadline);

}  // namespace legible

#endif
