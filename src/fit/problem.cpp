#include "fit/problem.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace legible {

namespace {

Table draw_sample(Table& training, const Specification& spec) {
  Table sample = merge_and_sample(training, spec.sample_rows, spec.seed);
  if (sample.rows.size() == training.rows.size()) {
    training.rows = sample.rows;
  } else if (summarise(sample.outcome, sample.rows).sd == 0.0) {
    sample.rows = training.rows;
  } else {
    include_rare_rows(training, sample);
  }
  return sample;
}

Target in_outcome_units(const Target& target) {
  const double decades = target.varies() ? std::round(std::log10(target.view.scale)) : 0.0;
  const double unit = std::abs(decades) > 6 ? std::pow(10.0, decades) : 1.0;
  const double intercept = target.null_intercept * target.view.scale + target.view.shift;
  return {target.family, {0, 0.0, unit}, intercept / unit, 1.0};
}

}  // namespace

Problem::Problem(Table training_rows, Specification specification)
    : spec(std::move(specification)),
      training(std::move(training_rows)),
      pattern(is_plain() ? Template::open(training.columns.size(), spec.rules.operators,
                                          spec.rules.max_size)
                         : spec.pattern),
      sample(draw_sample(training, spec)),
      scaling(training, sample, spec.scaling),
      probes(sample, scaling, spec.instruction_set),
      target(choose_target(spec.family, training, sample, spec.instruction_set)),
      final_target(in_outcome_units(target)) {
  spec.rules.may_diverge_at_zero = !pattern.is_open();
  spec.rules.is_piecewise = std::any_of(pattern.tree.begin(), pattern.tree.end(),
                                        [](const Node& node) { return node.op == Op::kWhen; });
  if (spec.rules.shapes.limits_values()) target.shapes = final_target.shapes = &spec.rules.shapes;
}

double Problem::final_null_error() const {
  const double ratio = target.view.scale / final_target.view.scale;
  return target.null_error * (spec.family.is_additive() ? ratio * ratio : 1.0);
}

double Problem::raw_null_error() const {
  const double unit = spec.family.is_additive() ? target.view.scale : 1.0;
  return target.null_error * unit * unit;
}

}  // namespace legible
