#ifndef LEGIBLE_FIT_ROUNDING_H
#define LEGIBLE_FIT_ROUNDING_H

#include <vector>

#include "fit/fitter.h"

namespace legible {

// The round numbers near `value`, roundest first: short decimals, simple fractions, and simple
// multiples of pi and 1 / pi.
std::vector<double> round_numbers_near(double value);

// Rounds those of a formula that fits exactly, wherever the error stays within `allowed`.
void round_coefficients(TermSum& sum, Fitter<double>& fitter, std::size_t rows, double allowed);

}  // namespace legible

#endif
