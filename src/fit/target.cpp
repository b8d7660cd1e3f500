#include "fit/target.h"

#include <algorithm>
#include <cmath>

#include "fit/fitter.h"

namespace legible {

namespace {

double median_of(std::vector<double>& values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// The median and the median distance from it, which wild values do not move.
View resistant_view(const Table& sample, bool centred, double fallback) {
  std::vector<double> values;
  values.reserve(sample.rows.size());
  for (const WeightedRow& row : sample.rows) values.push_back(sample.outcome[row.index]);
  const double centre = centred ? median_of(values) : 0.0;
  for (double& value : values) value = std::abs(value - centre);
  const double spread = median_of(values);
  return {0, centre, spread > 0 ? spread : fallback};
}

// Halfway between the extremes, in decades, so that single precision holds as many as it can.
View proportional_view(const Table& sample) {
  Interval sizes{kUnfit, 0.0};
  for (const WeightedRow& row : sample.rows) {
    const double size = std::abs(sample.outcome[row.index]);
    sizes = hull(sizes, {size, size});
  }
  return {0, 0.0, std::sqrt(sizes.low) * std::sqrt(sizes.high)};
}

View choose_view(const Family& family, const Summary& outcome, const Table& sample) {
  const View moments = family.intercept ? View{0, outcome.mean, outcome.sd}
                                        : View{0, 0.0, std::hypot(outcome.mean, outcome.sd)};
  if (family.is_least_squares()) return moments;
  if (family.is_additive()) return resistant_view(sample, family.intercept, moments.scale);
  return family.traits.is_relative ? proportional_view(sample) : View{};
}

}  // namespace

Target choose_target(const Family& family, const Table& table, const Table& sample,
                     InstructionSet instruction_set) {
  const Summary outcome = summarise(table.outcome, table.rows);
  Target target{family, choose_view(family, outcome, sample)};
  if (family.is_least_squares() || !target.varies()) return target;
  const Dataset<double> data = target_data<double>(sample, target, instruction_set);
  TermSum constant;
  // Zero may be out of the family's range, so the yardstick has an intercept in any case.
  target.family.intercept = true;
  const double error = Fitter<double>(data, target).fit_fully(constant, false);
  target.family.intercept = family.intercept;
  target.null_intercept = constant.intercept;
  const bool is_flat = outcome.sd == 0.0 && table.offset == nullptr && family.intercept;
  target.null_error = is_flat ? 0.0 : error > 0 && std::isfinite(error) ? error : 1.0;
  return target;
}

}  // namespace legible
