#include "search/tuned/seeder.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace legible {

namespace {

// The rows that a scan for waves may evaluate. A wave in one of many variables is less likely, so
// they share less.
constexpr double kMostWaveWork = 1.2e7;
constexpr double kLeastShareOfWaveWork = 1.0 / 6;
constexpr std::size_t kMonomialRows = 1024;
constexpr double kStepsInPeriod = 3.0;

Tree function_of(std::size_t variable, Op op) {
  Tree term;
  if (op == Op::kDivide) push_constant(term, 1.0);
  push_variable(term, variable);
  if (op != Op::kVariable) push_op(term, op);
  return term;
}

Tree wave_of(std::size_t variable, Op op, double frequency, double shift) {
  Tree term;
  push_constant(term, frequency);
  push_variable(term, variable);
  push_constant(term, shift);
  push_op(term, Op::kAdd);
  push_op(term, Op::kMultiply);
  push_op(term, op);
  return term;
}

}  // namespace

Seeder::Seeder(const Dataset<float>& data, const Target& target, const OpSet& operators)
    : data_(data),
      operators_(operators),
      fitter_(data, target, data.rows),
      evaluator_(data, data.rows) {
  column_.make_room(evaluator_.block_rows());
}

bool Seeder::linearise(TermSum& sum) {
  if (!std::isfinite(fitter_.fit(sum, {data_.rows, 0, 1e-3, kUnfit, false}).error)) return false;
  tuner_ = &fitter_.approximate(sum, data_.rows);
  return tuner_->linearise(sum);
}

NormalEquations::Gain Seeder::gain_of(const Tree& term) {
  evaluator_.load(term);
  evaluator_.forward(0, evaluator_.block_rows());
  kernels_of(data_).weigh(column_.data(), evaluator_.values(term.size() - 1), 0.0F,
                          tuner_->root_weights(), evaluator_.block_rows());
  return tuner_->gain(column_.data());
}

void Seeder::extend(TermSum sum, Terms terms, std::size_t steps, std::vector<TermSum>& out) {
  std::vector<Op> functions{Op::kVariable};
  for (const Op op : {Op::kLog, Op::kSquare, Op::kSqrt, Op::kDivide}) {
    if (terms == Terms::kCurves && operators_.has(op)) functions.push_back(op);
  }
  for (; steps > 0 && linearise(sum); --steps) {
    Tree best;
    double best_gain = 0.0;
    for (std::size_t variable = 0; variable < data_.columns.size(); ++variable) {
      for (const Op op : functions) {
        const Tree term = function_of(variable, op);
        // A curve is longer, so it must gain more.
        const double gain = gain_of(term).error * (op == Op::kVariable ? 1.0 : 0.9);
        if (gain <= best_gain) continue;
        best_gain = gain;
        best = term;
      }
    }
    if (best.empty()) return;
    sum.add_term(best, best.size() - 1, 1.0);
    if (std::isfinite(fitter_.fit(sum, {data_.rows, 0, 1e-3, kUnfit, false}).error))
      out.push_back(sum);
  }
}

void Seeder::add_monomial(const std::vector<double>& outcome, std::vector<TermSum>& out) const {
  const std::size_t count = 1 + data_.columns.size();
  if (2 * count > std::min(data_.rows, kMonomialRows)) return;
  NormalEquations equations;
  equations.reset(count, count);
  std::vector<double> logs(count + 1, 1.0);
  std::vector<bool> has_negatives(count);
  for (std::size_t row = 0; row < std::min(data_.rows, kMonomialRows); ++row) {
    for (std::size_t index = 1; index < count; ++index) {
      const double value = data_.columns[index - 1].data()[row];
      logs[index] = std::log(std::abs(value));
      if (value < 0) has_negatives[index] = true;
    }
    logs[count] = std::log(std::abs(outcome[row]));
    for (std::size_t index = 0; index <= count; ++index) {
      for (std::size_t other = 0; other <= index; ++other)
        equations.products(index)[other] += logs[index] * logs[other];
    }
  }
  if (!std::isfinite(equations.square(count)) || !equations.factorise(1e-12, 0.0)) return;
  const std::vector<double>& exponents = equations.solve(count);
  for (const double parts : {1.0, 2.0}) {
    Tree product{Node{1.0}};
    for (std::size_t index = 1; index < count; ++index) {
      const double own = has_negatives[index] ? 1.0 : parts;
      const double exponent = std::clamp(std::round(own * exponents[index]) / own, -8.0, 8.0);
      if (exponent == 0.0) continue;
      push_variable(product, index - 1);
      push_fixed(product, exponent);
      push_op(product, Op::kPower);
      push_op(product, Op::kMultiply);
    }
    out.push_back(as_one_term(product));
  }
}

std::vector<Seeder::Wave> Seeder::scan_waves(std::size_t variable, Op op, double work) {
  const float* const values = data_.columns[variable].data();
  std::vector<float> sorted(values, values + data_.rows);
  std::sort(sorted.begin(), sorted.end());
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  const double step =
      2 * kPi / (static_cast<double>(sorted.back()) - sorted.front()) / kStepsInPeriod;
  const auto steps =
      static_cast<int>(std::min(kStepsInPeriod * static_cast<double>(sorted.size()) / 3.5,
                                work / static_cast<double>(data_.rows)));
  std::vector<Wave> peaks;
  double last_gain = 0.0;
  bool was_rising = false;
  for (int index = 4; index <= steps; ++index) {
    const double frequency = index * step;
    const auto sine = gain_of(wave_of(variable, op, frequency, 0.0));
    const auto quarter_on = gain_of(wave_of(variable, op, frequency, kPi / 2 / frequency));
    const double gain = sine.error + quarter_on.error;
    const bool is_rising = gain > std::exchange(last_gain, gain);
    if (is_rising) {
      if (was_rising) peaks.pop_back();
      const double phase = std::atan2(quarter_on.coefficient, sine.coefficient);
      peaks.push_back(Wave{frequency, phase / frequency, gain});
    }
    was_rising = is_rising;
  }
  std::stable_sort(peaks.begin(), peaks.end(),
                   [](const Wave& a, const Wave& b) { return a.gain > b.gain; });
  return peaks;
}

void Seeder::add_waves(TermSum sum, std::vector<TermSum>& out) {
  const Op op = operators_.has(Op::kSin) ? Op::kSin : Op::kCos;
  if (!operators_.has(op) || !linearise(sum)) return;
  const double share = 1.0 / static_cast<double>(data_.columns.size());
  for (std::size_t variable = 0; variable < data_.columns.size(); ++variable) {
    const std::vector<Wave> peaks =
        scan_waves(variable, op, kMostWaveWork * share * std::max(share, kLeastShareOfWaveWork));
    if (peaks.empty()) continue;
    const Tree wave = wave_of(variable, op, peaks.front().frequency, peaks.front().shift);
    out.emplace_back(sum).add_term(wave, wave.size() - 1, 1.0);
  }
}

std::vector<double> Seeder::strongest_frequencies(std::size_t variable, std::size_t count) {
  TermSum line = as_one_term(function_of(variable, Op::kVariable));
  std::vector<double> frequencies;
  if (!linearise(line)) return frequencies;
  for (const Wave& peak : scan_waves(variable, Op::kSin, kMostWaveWork)) {
    if (frequencies.size() < count) frequencies.push_back(peak.frequency);
  }
  return frequencies;
}

}  // namespace legible
