#ifndef LEGIBLE_ODE_BEHAVIOUR_H
#define LEGIBLE_ODE_BEHAVIOUR_H

#include "ode/shooting.h"

namespace legible::ode {

// What a system's behaviour beyond the data adds to its description, in nats: for blowing up, for
// a rate that is infinite where a positive state is 0, and for taking such a state below 0. It is
// infinite if the user forbade that.
double price_of_behaviour(const Data& data, const Form& form, const Fit& fit);

// Whether the state's rate is never negative where the state is 0, at probes far around the data.
bool stays_positive(const Data& data, const Form& form, const System& system, std::size_t state);

}  // namespace legible::ode

#endif
