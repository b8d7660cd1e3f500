#ifndef LEGIBLE_FIT_TARGET_H
#define LEGIBLE_FIT_TARGET_H

#include "admit/rules.h"
#include "data/table.h"
#include "fit/family.h"

namespace legible {

// An outcome as a fit sees it.
struct Target {
  Family family;
  View view;  // Of the outcome. Under a link it changes nothing.
  // Of the best constant, in the view. Errors are shares of its error.
  double null_intercept = 0.0;
  double null_error = 1.0;
  TargetScale target_scale{};
  const Shapes* shapes = nullptr;  // If they hold points or bounds, which a fit must respect.

  // Whether a constant leaves anything to explain.
  bool varies() const { return view.scale > 0 && null_error > 0; }
};

// The view that suits the family, with the null model of the sample.
Target choose_target(const Family& family, const Table& table, const Table& sample,
                     InstructionSet instruction_set);

// The table's weights and outcome, as the target's family needs them.
template <typename T>
Dataset<T> target_data(const Table& table, const Target& target, InstructionSet instruction_set) {
  Dataset<T> data = make_dataset<T>(table, target.view, instruction_set);
  if (!target.family.is_least_squares()) add_outcome(data, table, target.view);
  return data;
}

}  // namespace legible

#endif
