#ifndef LEGIBLE_FIT_TEMPLATE_REPORT_H
#define LEGIBLE_FIT_TEMPLATE_REPORT_H

#include "fit/equation_fitter.h"
#include "fit/report.h"
#include "formula/model.h"

namespace legible {

// Reporter's counterpart for templates and groups. `fitter` holds every training row and the
// model's equation, and `solution` the model's values.
Candidate report_template(const Problem& problem, const Template& pattern, const Model& model,
                          const Solution& solution, EquationFitter& fitter,
                          const SegmentedRows& validation);

}  // namespace legible

#endif
