#ifndef LEGIBLE_FIT_EQUIVALENT_VALUES_H
#define LEGIBLE_FIT_EQUIVALENT_VALUES_H

#include "fit/equation_fitter.h"

namespace legible {

// Of the values of a template's named constants that fit as well as `solution`, takes those that
// people expect. A constant that others can stand in for stays at its start, signs are those of the
// starts, and a phase is within one period. The fitter must have the equation loaded.
void prefer_expected_values(const Template& pattern, EquationFitter& fitter, Solution& solution);

}  // namespace legible

#endif
