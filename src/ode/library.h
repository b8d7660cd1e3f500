#ifndef LEGIBLE_ODE_LIBRARY_H
#define LEGIBLE_ODE_LIBRARY_H

#include <vector>

#include "admit/rules.h"
#include "ode/series.h"
#include "ode/system.h"

namespace legible::ode {

// The terms that a regression may put into a hole: products of powers, curves of one column alone
// or times another, and products of waves. A curve with inner numbers comes at several of their
// values.
std::vector<Tree> term_library(const Data& data, const Form::Hole& hole, const Rules& rules);

}  // namespace legible::ode

#endif
