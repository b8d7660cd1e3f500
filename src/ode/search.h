#ifndef LEGIBLE_ODE_SEARCH_H
#define LEGIBLE_ODE_SEARCH_H

#include <vector>

#include "fit/problem.h"
#include "ode/shooting.h"
#include "search/settings.h"
#include "support/workers.h"

namespace legible::ode {

// What is to be found.
struct Task {
  Data data;
  Form form;
  std::vector<NoiseKind> noise;
  Specification spec;
  Settings settings;
};

struct Findings {
  std::vector<Fit> fits;  // Shortest description first. Empty if nothing could be integrated.
  Pieces pieces;
  Noise noise;
  std::vector<bool> ambiguous;  // As in ambiguous_constants().
  double evidence;              // The share of the measurements that count as independent.
};

// A best-first search over systems, on ever longer pieces of the series.
Findings find_systems(const Task& task, Workers& workers, Cancellation& cancellation);

}  // namespace legible::ode

#endif
