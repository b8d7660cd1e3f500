#ifndef LEGIBLE_FORMULA_PRINTER_H
#define LEGIBLE_FORMULA_PRINTER_H

#include <string>
#include <vector>

#include "formula/tree.h"

namespace legible {

// `digits` counts significant digits, from 1 to 17.
double round_to_digits(double value, int digits);

// R text that parses back to the same operations in the same order, with no spare parentheses.
// Each of `names` must bind as tightly as a symbol does.
std::string print_formula(const Tree& tree, const std::vector<std::string>& names, int digits = 17);

}  // namespace legible

#endif
