#include "fit/sensitivity.h"

#include <algorithm>
#include <cmath>

#include "formula/conversion.h"

namespace legible {

namespace {

constexpr std::size_t kMostRows = 2048;
constexpr double kLeastShareLeft = 1e-13;  // Of a column's sum of squares.

}  // namespace

Measurements measurements_of(const Problem& problem, const TermSum& sum, double error,
                             const Sensitivity& sensitivity) {
  const double null_error = problem.final_null_error();
  TermSum on_search_scale;
  core_to_search(problem.scaling, sum, on_search_scale);
  Measurements fit;
  fit.error = error;
  if (error > 0) fit.optimism += sensitivity.leave_one_out / null_error / error;
  fit.excursion = excursion(on_search_scale, problem.probes);
  if (sum.has_intercept) fit.importances.push_back(1.0);
  for (const Sensitivity::Number& number : sensitivity.numbers)
    fit.importances.push_back(number.importance / null_error);
  return fit;
}

SensitivityMeter::SensitivityMeter(const Dataset<double>& data, const Target& target,
                                   double counted_rows)
    : data_(data),
      kernels_(kernels_of(data)),
      fitter_(data, target, kMostRows),
      rows_(std::min(kMostRows, padded(data.rows))),
      weight_(dot(data.root_weights.data(), data.root_weights.data())),
      counted_rows_(counted_rows) {}

double SensitivityMeter::dot(const double* first, const double* second) const {
  double sum = 0.0;
  kernels_.dots(&sum, first, &second, 1, rows_);
  return sum;
}

// Gram-Schmidt, which also builds the inverse of its triangle.
void SensitivityMeter::orthogonalise(const std::vector<const double*>& columns) {
  const std::size_t count = columns.size();
  basis_.assign(count * rows_, 0.0);
  inverse_.assign(count * count, 0.0);
  for (std::size_t index = 0; index < count; ++index) {
    if (columns[index] == nullptr) continue;
    double* const vector = basis(index);
    double* const recipe = &inverse_[index * count];
    std::copy_n(columns[index], rows_, vector);
    recipe[index] = 1.0;
    const double whole = dot(vector, vector);
    for (std::size_t earlier = 0; earlier < index; ++earlier) {
      const double along = dot(vector, basis(earlier));
      kernels_.add_scaled(vector, -along, basis(earlier), rows_);
      for (std::size_t at = 0; at <= earlier; ++at)
        recipe[at] -= along * inverse_[earlier * count + at];
    }
    const double left = dot(vector, vector);
    const double scale = left > kLeastShareLeft * whole ? 1.0 / std::sqrt(left) : 0.0;
    const auto normalise = [&](double value) { return scale > 0 ? value * scale : 0.0; };
    std::transform(vector, vector + rows_, vector, normalise);
    std::transform(recipe, recipe + count, recipe, normalise);
  }
}

// A column's sum of squares, less what the intercept and one other column explain.
double SensitivityMeter::left_after(const double* column, std::size_t other, bool centred) const {
  const auto product = [&](const double* a, const double* b) {
    return dot(a, b) - (centred ? dot(a, basis_.data()) * dot(b, basis_.data()) : 0.0);
  };
  const double own = product(column, column);
  const double others = other == 0 ? 0.0 : product(columns_[other], columns_[other]);
  const double shared = others > 0 ? product(column, columns_[other]) : 0.0;
  return std::max(0.0, own - (others > 0 ? shared / others * shared : 0.0));
}

// A row that stands for several counted rows loses only one of them.
double SensitivityMeter::leave_one_out(const double* residual, std::size_t count) {
  double rise = 0.0;
  for (std::size_t row = 0; row < std::min(rows_, data_.rows); ++row) {
    double leverage = 0.0;
    for (std::size_t index = 0; index < count; ++index) leverage += std::pow(basis(index)[row], 2);
    const double repeats = std::pow(data_.root_weights.data()[row], 2) * counted_rows_;
    const double kept = std::max(1e-6, 1.0 - leverage * weight_ / std::max(1.0, repeats));
    rise += residual[row] * residual[row] * (1.0 / (kept * kept) - 1.0);
  }
  return rise;
}

Sensitivity SensitivityMeter::measure(TermSum sum) {
  Sensitivity found;
  const TermSum given = sum;
  Tuner<double>& tuner = fitter_.approximate(sum, rows_);
  if (!tuner.linearise(sum)) return found;
  std::vector<double> factors;  // From a column to the slope by its number.
  for (std::size_t term = 0; term < sum.terms.size(); ++term) {
    found.numbers.push_back({term, 0, false, 0.0, 0.0, false});
    factors.push_back(1.0);
  }
  for (std::size_t node = 0, term = 0; node < sum.nodes.size(); ++node) {
    if (node > sum.terms[term].root) ++term;
    if (!is_free(sum.nodes[node])) continue;
    factors.push_back(tuner.slope_factor(factors.size() - sum.terms.size()) *
                      given.terms[term].coefficient);
    found.numbers.push_back({term, node, true, 0.0, 0.0, false});
  }

  const std::size_t count = 1 + found.numbers.size();
  columns_.assign(1, sum.has_intercept ? tuner.column(0) : nullptr);
  for (std::size_t index = 1; index < count; ++index) columns_.push_back(tuner.column(index));
  orthogonalise(columns_);
  const double rate = fitter_.rate() / weight_;
  for (std::size_t index = 1; index < count; ++index) {
    Sensitivity::Number& number = found.numbers[index - 1];
    const double factor = factors[index - 1];
    const double value =
        number.is_inner ? sum.nodes[number.node].value : given.terms[number.term].coefficient;
    double variance = 0.0;
    for (std::size_t row = index; row < count; ++row)
      variance += std::pow(inverse_[row * count + index], 2);
    const double squares =
        left_after(columns_[index], number.is_inner ? 1 + number.term : 0, sum.has_intercept);
    number.is_redundant = variance == 0.0 || factor == 0.0;
    number.importance = rate * std::pow(value * factor * std::sqrt(squares), 2);
    number.curvature = number.is_redundant ? 0.0 : rate * factor * factor / variance;
  }
  found.leave_one_out = rate * leave_one_out(tuner.column(count), count);
  return found;
}

}  // namespace legible
