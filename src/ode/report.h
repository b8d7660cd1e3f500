#ifndef LEGIBLE_ODE_REPORT_H
#define LEGIBLE_ODE_REPORT_H

#include <vector>

#include "ode/search.h"

namespace legible::ode {

// A finished system. Its rates are written for reading, and its numbers are theirs.
struct Reported {
  Fit fit;
  std::vector<Tree> rates;
  std::vector<double> numbers;  // A row for each series.
  std::vector<bool> differs;
  std::vector<double> information;  // As Shooter::information().
  double length = kUnfit;
  double misses = 0.0;       // The part of the length that is for the residuals.
  double correlation = 0.0;  // Of consecutive residuals.
  // The last fifth of each series, from a fit to the rest. It is NaN before that, and infinite if
  // the system blew up.
  std::vector<double> forecast;
  std::vector<bool> stays_positive;
};

// Polishes the best system and its nearest rivals, and returns them shortest description first.
// If it fits exactly, its numbers are rounded.
std::vector<Reported> report_systems(const Task& task, Findings& findings, Workers& workers,
                                     Cancellation& cancellation);

}  // namespace legible::ode

#endif
