#include "sums/design.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fit/prior.h"
#include "formula/evaluator.h"
#include "sums/offers.h"

namespace legible::sums {

namespace {

constexpr std::size_t kEvaluationRows = 512;
// A term that is about zero elsewhere must rest on this many observations, or more in a large
// table. A level needs fewer, as the search did not choose where it ends.
constexpr double kLeastSupport = 6.0;
constexpr double kLeastSupportOfLevel = 2.0;

void bin_levels(const Table& sample, Predictor& predictor) {
  // The last bin is for the levels that have no indicator.
  predictor.n_bins = predictor.columns.size() + 1;
  const int* const codes = sample.columns[predictor.columns.front()].codes;
  const auto level_of = [&](std::size_t column) { return sample.columns[column].level; };
  for (const WeightedRow& row : sample.rows) {
    const int code = codes[row.index];
    const auto found = std::partition_point(predictor.columns.begin(), predictor.columns.end(),
                                            [&](std::size_t one) { return level_of(one) < code; });
    const bool is_known = found != predictor.columns.end() && level_of(*found) == code;
    predictor.bins.push_back(static_cast<std::uint16_t>(
        (is_known ? found : predictor.columns.end()) - predictor.columns.begin()));
  }
}

bool is_nearly_constant(const double* values, std::size_t count) {
  constexpr double kLeastVariation = 0.1;
  const double sum = std::accumulate(values, values + count, 0.0);
  return std::inner_product(values, values + count, values, 0.0) * static_cast<double>(count) <
         (1 + kLeastVariation * kLeastVariation) * sum * sum;
}

}  // namespace

Design::Design(const Problem& problem, Workers& workers)
    : problem_(problem),
      score_(problem),
      data_(make_dataset<double>(problem.sample, problem.final_target.view,
                                 problem.spec.instruction_set)),
      clusters_(problem.sample) {
  add_outcome(data_, problem.sample, problem.final_target.view);
  const Sources& sources = score_.sources();
  for (std::size_t column = 0; column < sources.size(); ++column) {
    predictors_.resize(sources[column].predictor + 1);
    predictors_.back().columns.push_back(column);
    predictors_.back().is_factor = sources[column].levels > 0;
    predictors_.back().is_ordered = sources[column].is_ordered;
    if (sources[column].levels == 0) {
      add_view(data_, column, problem.sample, problem.scaling.core_view(column));
    }
  }
  Cancellation never;
  workers.for_each(predictors_.size(), never, [&](std::size_t index, std::size_t /*worker*/) {
    Predictor& predictor = predictors_[index];
    if (predictor.is_factor) return bin_levels(problem.sample, predictor);
    if (problem.scaling.first_view(predictor.columns.front())) make_offers(*this, index, predictor);
  });
}

void Design::multiply(const Factor& factor, double* values) const {
  if (factor.basis == Basis::kLevels) {
    const Predictor& predictor = predictors_[factor.predictor];
    std::vector<double> is_in(predictor.n_bins, 0.0);
    for (const Node& node : factor.tree) {
      if (node.op == Op::kVariable) is_in[node.variable - predictor.columns.front()] = 1.0;
    }
    for (std::size_t row = 0; row < data_.rows; ++row) values[row] *= is_in[predictor.bins[row]];
    return;
  }
  Evaluator<double> evaluator(data_, std::min(kEvaluationRows, rows()));
  evaluator.load(factor.tree);
  for (std::size_t first = 0; first < rows(); first += evaluator.block_rows()) {
    const std::size_t count = std::min(evaluator.block_rows(), rows() - first);
    evaluator.forward(first, count);
    kernels().weigh(values + first, evaluator.values(factor.tree.size() - 1), 0.0, values + first,
                    count);
  }
}

bool Design::evaluate(Term& term) const {
  if (term.values) return true;
  auto buffer = std::make_shared<AlignedBuffer<double>>();
  buffer->make_room(rows());
  double* const values = buffer->data();
  std::fill_n(values, data_.rows, 1.0);
  double least = 0.0;
  term.mimicked = 0;
  for (const Factor& factor : term.factors) {
    // Sets of levels come last.
    if (factor.basis == Basis::kLevels && term.factors.front().basis != Basis::kLevels &&
        (term.mimicked != 0 || is_nearly_constant(values, data_.rows))) {
      term.mimicked += factor.hash;
    }
    multiply(factor, values);
    if (factor.basis == Basis::kLevels) least = std::max(least, kLeastSupportOfLevel);
    if (factor.basis != Basis::kLevels && factor.is_local()) {
      least = std::max(kLeastSupport, std::sqrt(static_cast<double>(data_.rows)) / 2);
    }
  }
  double largest = 0.0;
  double check = 0.0;
  for (std::size_t row = 0; row < data_.rows; ++row) {
    largest = std::max(largest, std::abs(values[row]));
    check += values[row] * 0.0;
  }
  if (check != 0.0 || !(largest > 1e-300)) return false;
  const double inverse = 1.0 / largest;
  std::transform(values, values + rows(), values, [&](double value) { return value * inverse; });
  double sizes = 0.0;
  double squares = 0.0;
  for (std::size_t row = 0; row < data_.rows; ++row) {
    const double weighted = data_.root_weights.data()[row] * values[row];
    sizes += data_.root_weights.data()[row] * std::abs(weighted);
    squares += weighted * weighted;
  }
  double support = sizes * sizes / squares;
  // A condition's other side needs rows too.
  if (term.factors.size() == 1 && term.factors.front().basis >= Basis::kAbove) {
    support = std::min(support, 1.0 - support);
  }
  if (support * problem_.spec.observations < least - 0.5) return false;
  term.scale = largest;
  if (has_prior(problem_.spec.family)) {
    term.departure = typical_departure(values, data_.root_weights.data(), data_.rows);
  }
  term.values = std::move(buffer);
  return true;
}

Factor Design::with_constant(const Factor& factor, double constant) const {
  const Predictor& predictor = predictors_[factor.predictor];
  return numeric_factor(factor.basis, factor.predictor, predictor.columns.front(), constant,
                        predictor.origin);
}

bool Design::uses(const Term& term, std::size_t predictor) const {
  return std::any_of(term.factors.begin(), term.factors.end(), [&](const Factor& factor) {
    return std::any_of(factor.tree.begin(), factor.tree.end(), [&](const Node& node) {
      return node.op == Op::kVariable && score_.sources()[node.variable].predictor == predictor;
    });
  });
}

int Design::occurrences(const Term& term) const {
  int count = 0;
  for (const Factor& factor : term.factors) {
    for (const Node& node : factor.tree) {
      count += node.op == Op::kVariable && factor.basis != Basis::kLevels ? 1 : 0;
    }
    count += factor.basis == Basis::kLevels ? 1 : 0;
  }
  return count;
}

}  // namespace legible::sums
