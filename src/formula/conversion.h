#ifndef LEGIBLE_FORMULA_CONVERSION_H
#define LEGIBLE_FORMULA_CONVERSION_H

#include "data/scaling.h"
#include "formula/template.h"

namespace legible {

// Whether converting this formula to the core scale brings in constants.
bool is_rescaled(const Scaling& scaling, const Tree& on_search_scale);

// These convert the variables, and leave coefficients and intercept as they are.
void search_to_core(const Scaling& scaling, const TermSum& sum, TermSum& out);
void core_to_raw(const Scaling& scaling, const TermSum& sum, TermSum& out);
void core_to_search(const Scaling& scaling, const TermSum& sum, TermSum& out);
void raw_to_search(const Scaling& scaling, const TermSum& sum, TermSum& out);

// Of every hole.
Filling on_core_scale(const Scaling& scaling, const Filling& on_search_scale);

}  // namespace legible

#endif
