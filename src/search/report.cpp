#include "search/report.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "formula/printer.h"
#include "search/polisher.h"

namespace legible {

namespace {

constexpr std::size_t kBlockRows = 256;
constexpr std::size_t kRowsForDigits = 1024;

using ColumnSet = std::set<std::size_t>;

template <typename ViewOf>
Dataset<double> gather(const Table& table, const ColumnSet& columns, const Settings& settings,
                       const ViewOf& view_of) {
  Dataset<double> data = make_dataset<double>(table, {}, settings.instruction_set);
  for (const std::size_t column : columns) add_view(data, column, table, view_of(column));
  return data;
}

// The weighted mean squared error of a whole formula on the first rows, up to their total weight.
double squared_error(const Dataset<double>& data, const Tree& formula, std::size_t rows) {
  Evaluator<double> evaluator(data, kBlockRows);
  AlignedBuffer<double> buffer;
  buffer.make_room(kBlockRows);
  double* const residual = buffer.data();
  evaluator.load(formula);
  double total = 0.0;
  rows = padded(std::min(rows, data.rows));
  for (std::size_t first = 0; first < rows; first += kBlockRows) {
    const std::size_t count = std::min(kBlockRows, rows - first);
    evaluator.forward(first, count);
    data.kernels().weigh(residual, evaluator.values(formula.size() - 1), 0.0,
                         data.root_weights.data() + first, count);
    data.kernels().add_scaled(residual, -1.0, data.target.data() + first, count);
    data.kernels().dots(&total, residual, &residual, 1, count);
  }
  return std::isfinite(total) ? total : kUnfit;
}

// Rounding may cost half a percent of the error, and must not make a factor look like 1.
int digits_to_show(const Dataset<double>& data, const Tree& formula, double variance) {
  const double share = std::min(1.0, kRowsForDigits / static_cast<double>(data.rows));
  const double allowed =
      1.005 * squared_error(data, formula, kRowsForDigits) + 1e-9 * variance * share;
  constexpr int kMostDigits = 15;
  for (int digits = variance > 0 ? 2 : kMostDigits; digits < kMostDigits; ++digits) {
    Tree rounded = formula;
    bool misleading = false;
    for (Node& node : rounded) {
      if (node.op != Op::kConstant || std::abs(node.value) == 1.0) continue;
      node.value = round_to_digits(node.value, digits);
      misleading = misleading || (std::abs(node.value) == 1.0 && digits < 5);
    }
    if (!misleading && squared_error(data, rounded, kRowsForDigits) <= allowed) return digits;
  }
  return kMostDigits;
}

class Reporter {
 public:
  Reporter(const Problem& problem, std::vector<TermSum> finalists, Workers& workers,
           Cancellation& hurry)
      : problem_(problem), sums_(std::move(finalists)), workers_(workers), hurry_(hurry) {
    for (const TermSum& sum : sums_) {
      for (const Node& node : sum.nodes) {
        if (node.op != Op::kVariable) continue;
        views_.insert(node.variable);
        columns_.insert(problem.units.search_views()[node.variable].column);
      }
    }
  }

  std::vector<Candidate> run(const Table& validation) {
    if (problem_.settings.paper) {
      for (TermSum& sum : sums_) problem_.units.search_to_core(TermSum(sum), sum);
    } else if (!columns_.empty()) {
      polish();
    }
    const auto raw = [](std::size_t column) { return View{column}; };
    const Dataset<double> training = gather(problem_.training, columns_, problem_.settings, raw);
    const Dataset<double> held_out = gather(validation, columns_, problem_.settings, raw);
    const double sd = problem_.units.outcome_view().scale;
    std::vector<Candidate> candidates(sums_.size());
    for_each_formula([&](std::size_t index) {
      Candidate& candidate = candidates[index] = write_out(sums_[index], training);
      candidate.training_error = squared_error(training, candidate.formula, training.rows);
      candidate.validation_error = squared_error(held_out, candidate.formula, held_out.rows);
      candidate.digits = digits_to_show(training, candidate.formula, sd * sd);
    });
    return candidates;
  }

 private:
  // The most accurate formulas go first, in case time runs short.
  template <typename Task>
  void for_each_formula(const Task& task) {
    Cancellation never;
    workers_.for_each(sums_.size(), never, [&](std::size_t index, std::size_t /*worker*/) {
      task(sums_.size() - 1 - index);
    });
  }

  void polish() {
    const Units& units = problem_.units;
    Dataset<double> search_data = make_dataset<double>(problem_.sample, units.outcome_view(),
                                                       problem_.settings.instruction_set);
    for (const std::size_t view : views_) {
      add_view(search_data, view, problem_.sample, units.search_views()[view]);
    }
    const Dataset<double> core_data =
        gather(problem_.sample, columns_, problem_.settings,
               [&](std::size_t column) { return units.core_view(column); });
    for_each_formula([&](std::size_t index) {
      sums_[index] = Polisher(problem_, search_data, core_data, hurry_).polish(sums_[index]);
    });
  }

  // Solves the coefficients on every training row.
  void solve(TermSum& raw, const Dataset<double>& training) {
    Tuner<double> tuner(training, kBlockRows);
    const bool paper = problem_.settings.paper;
    if (paper) {
      raw.intercept = problem_.units.outcome_view().shift;
      for (TermSum::Term& term : raw.terms) term.coefficient = 0.0;
    }
    if (paper || (problem_.is_sampled() && !hurry_.requested())) {
      tuner.tune(raw, {training.rows, 0, 0.0, kUnfit, true});
    }
    if (!paper && !raw.terms.empty() && !hurry_.requested()) {
      Polisher::round_coefficients(raw, tuner, problem_);
    }
  }

  Candidate write_out(TermSum& sum, const Dataset<double>& training) {
    TermSum raw;
    problem_.units.core_to_raw(sum, raw);
    if (raw.terms.empty()) {
      raw.intercept = summarise(problem_.training.outcome, problem_.training.rows).mean;
    } else {
      solve(raw, training);
    }
    for (std::size_t term = 0; term < sum.terms.size(); ++term) {
      sum.terms[term].coefficient = raw.terms[term].coefficient;
    }
    Candidate candidate;
    write_formula(raw, candidate.formula);
    write_core(sum, candidate.core);
    if (problem_.settings.paper && !sum.terms.empty()) candidate.core = sum.nodes;
    candidate.features = FeatureCounter().count(candidate.core);
    return candidate;
  }

  const Problem& problem_;
  std::vector<TermSum> sums_;
  Workers& workers_;
  Cancellation& hurry_;
  ColumnSet views_;
  ColumnSet columns_;
};

}  // namespace

std::vector<Candidate> report(const Problem& problem, const Table& validation,
                              std::vector<TermSum> finalists, Workers& workers,
                              Cancellation& hurry) {
  return Reporter(problem, std::move(finalists), workers, hurry).run(validation);
}

}  // namespace legible
