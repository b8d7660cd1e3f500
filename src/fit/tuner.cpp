#include "fit/tuner.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace legible {

namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();
constexpr double kDampingFall = 10.0;
constexpr double kDampingRise = 30.0;
constexpr double kDampingAfterFailure = 1e-3;

// Inner products are good to a few units in the last place, and the ridge has to cover that.
template <typename T>
constexpr double kRidge = 10.0 * std::numeric_limits<T>::epsilon();

}  // namespace

template <typename T>
void Tuner<T>::find_constants(const TermSum& sum, bool tunable, std::size_t focus) {
  const Tree& nodes = sum.nodes;
  pass_.constants.clear();
  wanted_.resize(nodes.size());
  std::size_t term = 0;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (node > sum.terms[term].root) ++term;
    const bool free = tunable && is_free(nodes[node]);
    if (free) pass_.constants.push_back({node, term, 0.0});
    const bool above_wanted =
        !is_leaf(nodes[node].op) && (wanted_[node - 1] != 0 || wanted_[left_of(nodes, node)] != 0);
    wanted_[node] = static_cast<std::uint8_t>(free || above_wanted || node == focus);
  }
  needs_slopes_ = !pass_.constants.empty() || focus != kNoFocus;
}

// The columns are: the intercept, the terms, the slopes of the constants, and the residual. Terms
// are taken about their first value, which keeps the products of their small variations accurate.
template <typename T>
void Tuner<T>::fill_columns(const TermSum& sum, std::size_t first, std::size_t rows) {
  const std::size_t stride = evaluator_.block_rows() + kRowMultiple;
  const T* const weights = target_.root_weights + first;
  buffers_.make_room((sum.terms.size() + 1) * stride);
  T* const residual = buffers_.data();
  evaluator_.forward(first, rows);
  pass_.shifts.resize(sum.terms.size());
  std::copy_n(target_.target + first, rows, residual);
  columns_.assign(1, weights);
  double level = sum.intercept;
  for (std::size_t term = 0; term < sum.terms.size(); ++term) {
    const auto [root, coefficient] = sum.terms[term];
    const Operand<T> values = evaluator_.values(root);
    if (first == 0) pass_.shifts[term] = target_.centred && sum.has_intercept ? values.data[0] : 0;
    T* const column = buffers_.data() + (term + 1) * stride;
    kernels_.weigh(column, values, static_cast<T>(pass_.shifts[term]), weights, rows);
    columns_.push_back(column);
    if (coefficient == 0.0) continue;
    kernels_.add_scaled(residual, static_cast<T>(-coefficient), column, rows);
    level += coefficient * pass_.shifts[term];
  }
  if (level != 0.0) kernels_.add_scaled(residual, static_cast<T>(-level), weights, rows);
  if (needs_slopes_) evaluator_.backward(wanted_, weights);
  for (Constant& constant : pass_.constants) {
    const auto slope = evaluator_.slope(constant.node);
    constant.slope_factor = slope.factor;
    columns_.push_back(slope.values);
  }
  columns_.push_back(residual);
}

template <typename T>
typename Tuner<T>::Result Tuner<T>::solve(TermSum& sum, std::size_t rows, bool warm,
                                          double damping) {
  if (!warm || !sum.has_intercept) sum.intercept = 0.0;
  if (!warm) {
    for (TermSum::Term& term : sum.terms) term.coefficient = 0.0;
  }
  NormalEquations& equations = pass_.equations;
  const std::size_t linear = 1 + sum.terms.size();
  const std::size_t unknowns = linear + pass_.constants.size();
  equations.reset(unknowns, linear);
  evaluator_.load(sum.nodes);
  rows = padded(rows);
  for (std::size_t first = 0; first < rows; first += evaluator_.block_rows()) {
    const std::size_t count = std::min(evaluator_.block_rows(), rows - first);
    fill_columns(sum, first, count);
    for (std::size_t index = 0; index <= unknowns; ++index) {
      kernels_.dots(equations.products(index), columns_[index], columns_.data(), index + 1, count);
    }
  }

  const double weight = target_.total_weight > 0 ? target_.total_weight : equations.square(0);
  pass_.weight = weight;
  if (!sum.has_intercept) equations.ignore(0);
  for (std::size_t term = 0; term < sum.terms.size(); ++term) {
    if (!std::isfinite(equations.square(term + 1))) return {kInfinite, kInfinite};
    // A term that varies only by rounding would fit the rounding.
    const double rounding = 20.0 * kRidge<T> * pass_.shifts[term];
    const double least = rounding * rounding + 1e9 * std::numeric_limits<T>::min();
    if (equations.square(term + 1) <= least * weight) equations.ignore(term + 1);
  }
  if (pins_ != nullptr && !pins_->require(equations, sum, pass_.shifts, wanted_)) {
    return {kInfinite, kInfinite};
  }
  if (!std::isfinite(equations.square(unknowns)) || !equations.factorise(kRidge<T>, damping)) {
    return {kInfinite, kInfinite};
  }
  const std::vector<double>& change = equations.solve(linear);
  sum.intercept += change[0];
  for (std::size_t term = 0; term < sum.terms.size(); ++term) {
    sum.terms[term].coefficient += change[term + 1];
    sum.intercept -= change[term + 1] * pass_.shifts[term];
  }
  return {equations.remaining(linear) / weight, equations.remaining(unknowns) / weight};
}

template <typename T>
void Tuner<T>::take_step(TermSum& sum, Pass& pass) {
  const std::size_t linear = 1 + sum.terms.size();
  const std::vector<double>& change = pass.equations.solve(linear + pass.constants.size());
  for (std::size_t index = 0; index < pass.constants.size(); ++index) {
    const Constant& constant = pass.constants[index];
    const double step =
        change[linear + index] / (constant.slope_factor * sum.terms[constant.term].coefficient);
    if (std::isfinite(step)) sum.nodes[constant.node].value += step;
  }
}

template <typename T>
typename Tuner<T>::Result Tuner<T>::tune(TermSum& sum, const Effort& effort) {
  find_constants(sum, effort.steps > 0, kNoFocus);
  double damping = effort.damping;
  Result best = solve(sum, effort.rows, effort.warm, damping);
  if (pass_.constants.empty()) return best;
  const std::size_t unknowns = 1 + sum.terms.size() + pass_.constants.size();
  bool improved = true;
  for (int step = 0; step < effort.steps && std::isfinite(best.error); ++step) {
    if (best.predicted > effort.useless_above) break;
    if (best.error - best.predicted <= effort.tolerance * best.error) break;
    if (improved) {
      best_ = sum;
      best_pass_ = pass_;
    }
    take_step(sum, best_pass_);
    const Result trial = solve(sum, effort.rows, true, damping / kDampingFall);
    improved = trial.error < best.error;
    if (improved) {
      best = trial;
      damping /= kDampingFall;
    } else {
      sum = best_;
      damping = std::max(damping * kDampingRise, kDampingAfterFailure);
      if (!best_pass_.equations.factorise(kRidge<T>, damping)) break;
      best.predicted = best_pass_.equations.remaining(unknowns) / best_pass_.weight;
    }
  }
  return best;
}

template <typename T>
double Tuner<T>::error_of(const TermSum& sum, std::size_t rows) {
  find_constants(sum, false, kNoFocus);
  evaluator_.load(sum.nodes);
  double squares = 0.0;
  double weight = 0.0;
  rows = padded(rows);
  for (std::size_t first = 0; first < rows; first += evaluator_.block_rows()) {
    const std::size_t count = std::min(evaluator_.block_rows(), rows - first);
    fill_columns(sum, first, count);
    kernels_.dots(&squares, columns_.back(), &columns_.back(), 1, count);
    kernels_.dots(&weight, columns_.front(), columns_.data(), 1, count);
  }
  return std::isfinite(squares) ? squares / weight : kInfinite;
}

template <typename T>
bool Tuner<T>::linearise(TermSum& sum, std::size_t focus) {
  find_constants(sum, true, focus);
  const bool finite = std::isfinite(solve(sum, evaluator_.block_rows(), true, kFirstDamping).error);
  columns_.push_back(nullptr);
  return finite;
}

template <typename T>
NormalEquations::Gain Tuner<T>::gain(const T* column) {
  columns_.back() = column;
  products_.assign(columns_.size(), 0.0);
  kernels_.dots(products_.data(), column, columns_.data(), columns_.size(),
                evaluator_.block_rows());
  return pass_.equations.gain(products_.data(), 10.0 * kRidge<T>);
}

template class Tuner<float>;
template class Tuner<double>;

}  // namespace legible
