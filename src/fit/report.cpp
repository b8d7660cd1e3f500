#include "fit/report.h"

#include <algorithm>
#include <cmath>

#include "fit/fitter.h"
#include "fit/sensitivity.h"
#include "formula/printer.h"

namespace legible {

namespace {

constexpr std::size_t kReportRows = 256;
constexpr std::size_t kRowsForDigits = 1024;
constexpr int kMostDigits = 15;

Dataset<double> gather(const Problem& problem, const Table& table, const ColumnSet& columns) {
  Dataset<double> data =
      target_data<double>(table, problem.final_target, problem.spec.instruction_set);
  for (const std::size_t column : columns) add_view(data, column, table, {column});
  return data;
}

// The weighted mean squared error of a whole formula on the first rows, up to their total weight.
double squared_error(const Dataset<double>& data, const Tree& formula, std::size_t rows) {
  Evaluator<double> evaluator(data, kReportRows);
  AlignedBuffer<double> buffer;
  buffer.make_room(kReportRows);
  double* const residual = buffer.data();
  evaluator.load(formula);
  double total = 0.0;
  rows = padded(std::min(rows, data.rows));
  for (std::size_t first = 0; first < rows; first += kReportRows) {
    const std::size_t count = std::min(kReportRows, rows - first);
    evaluator.forward(first, count);
    kernels_of(data).weigh(residual, evaluator.values(formula.size() - 1), 0.0,
                           data.root_weights.data() + first, count);
    kernels_of(data).add_scaled(residual, -1.0, data.target.data() + first, count);
    kernels_of(data).dots(&total, residual, &residual, 1, count);
  }
  return std::isfinite(total) ? total : kUnfit;
}

// People write b - a rather than -a + b.
void avoid_leading_minus(TermSum& sum) {
  if (sum.intercept != 0.0) return;
  const auto positive =
      std::find_if(sum.terms.begin(), sum.terms.end(),
                   [](const TermSum::Term& term) { return term.coefficient > 0; });
  if (positive != sum.terms.end()) std::rotate(sum.terms.begin(), positive, positive + 1);
}

}  // namespace

ColumnSet columns_of(const std::vector<TermSum>& sums) {
  ColumnSet columns;
  for (const TermSum& sum : sums) {
    for (const Node& node : sum.nodes) {
      if (node.op == Op::kVariable) columns.insert(node.variable);
    }
  }
  return columns;
}

Reporter::Reporter(const Problem& problem, const Table& validation, const ColumnSet& columns)
    : problem_(problem),
      training_(gather(problem, problem.training, columns)),
      validation_(gather(problem, validation, columns)) {}

double Reporter::error_of(const Dataset<double>& data, const Tree& formula,
                          std::size_t rows) const {
  if (problem_.spec.family.is_least_squares()) return squared_error(data, formula, rows);
  return Fitter<double>(data, problem_.final_target).error_of(as_one_term(formula), rows);
}

Errors Reporter::errors_of(const Dataset<double>& data, const Tree& formula) const {
  if (data.rows == 0) return {};
  const Family& family = problem_.spec.family;
  const double error = error_of(data, formula, data.rows);
  const double squared =
      family.is_least_squares()
          ? error
          : Fitter<double>(data, problem_.final_target).squared_error(as_one_term(formula));
  const double unit = problem_.final_target.view.scale;
  const double null_error = problem_.final_null_error();
  return {null_error > 0 ? error / null_error : error,
          family.is_additive() ? error * unit * unit : error, squared * unit * unit};
}

int digits_to_show(const std::function<double(int)>& error_at, double error, double slack) {
  int digits = 3;
  while (digits < kMostDigits && !(error_at(digits) <= 1.005 * error + slack)) ++digits;
  return digits;
}

// Rounding must not make a factor look like 1.
int Reporter::digits_of(const Tree& formula) const {
  const double null_error = problem_.final_null_error();
  if (!(null_error > 0)) return kMostDigits;
  const auto error_at = [&](int digits) {
    Tree rounded = formula;
    for (Node& node : rounded) {
      if (node.op != Op::kConstant || std::abs(node.value) == 1.0) continue;
      node.value = round_to_digits(node.value, digits);
      if (std::abs(node.value) == 1.0 && digits < 5) return kUnfit;
    }
    return error_of(training_, rounded, kRowsForDigits);
  };
  const double share = std::min(1.0, kRowsForDigits / static_cast<double>(training_.rows));
  return digits_to_show(error_at, error_of(training_, formula, kRowsForDigits),
                        1e-9 * null_error * share);
}

// Rounded for display it cannot hit a point exactly, but it keeps every other shape.
void judge_as_printed(const Rules& rules, Candidate& candidate) {
  constexpr double kMissOnDisplay = 1e-3;
  candidate.is_admitted = check_printed(rules, candidate.formula) == Objection::kNone;
  for (; candidate.is_admitted && rules.shapes.any() && candidate.digits < 17; ++candidate.digits) {
    Tree rounded = candidate.formula;
    for (Node& node : rounded) node.value = round_to_digits(node.value, candidate.digits);
    if (check_printed(rules, rounded, kMissOnDisplay) == Objection::kNone) return;
  }
}

Candidate Reporter::score(TermSum raw, Tree core) const {
  Candidate candidate;
  if (problem_.spec.family.traits.has_own_level) {
    raw.has_intercept = false;
    raw.intercept = 0.0;
  }
  avoid_leading_minus(raw);
  write_formula(raw, candidate.formula);
  candidate.training = errors_of(training_, candidate.formula);
  candidate.validation = errors_of(validation_, candidate.formula);
  candidate.digits = digits_of(candidate.formula);
  if (const double unit = problem_.final_target.view.scale; unit != 1.0) {
    raw.intercept = round_to_digits(raw.intercept * unit, 15);
    for (TermSum::Term& term : raw.terms) {
      term.coefficient = round_to_digits(term.coefficient * unit, 15);
    }
    write_formula(raw, candidate.formula);
  }
  judge_as_printed(problem_.spec.rules, candidate);
  candidate.model = model_of(raw);
  candidate.core = std::move(core);
  candidate.features = FeatureCounter().count(candidate.core);
  return candidate;
}

Candidate Reporter::constant() const {
  TermSum sum;
  sum.has_intercept = problem_.spec.family.intercept;
  if (sum.has_intercept) sum.intercept = problem_.final_target.null_intercept;
  Target target = problem_.final_target;
  target.shapes = nullptr;
  if (!problem_.spec.family.is_least_squares() && problem_.target.varies()) {
    Fitter<double>(training_, target).fit_fully(sum, true);
  }
  // With one number to set, points and bounds can be met exactly.
  const Shapes& shapes = problem_.spec.rules.shapes;
  if (sum.has_intercept && shapes.limits_values()) {
    sum.intercept = shapes.points.empty()
                        ? std::clamp(sum.intercept, target.view.of(shapes.bounds.low),
                                     target.view.of(shapes.bounds.high))
                        : target.view.of(shapes.points.front().value);
  }
  Candidate candidate = score(sum, {Node{}});
  // With nothing to search there is no polishing, which would measure this.
  if (problem_.is_trivial() && target.varies() && candidate.training.share > 0) {
    const double rise = SensitivityMeter(training_, target, problem_.spec.family.counted_rows)
                            .measure(sum)
                            .leave_one_out;
    candidate.optimism += rise / problem_.final_null_error() / candidate.training.share;
  }
  return candidate;
}

}  // namespace legible
