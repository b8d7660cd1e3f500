#include "ode/integrator.h"

#include <algorithm>
#include <array>

namespace legible::ode {

namespace {

constexpr std::size_t kStages = 7;
using StageWeights = std::array<double, kStages>;

constexpr StageWeights kStageTimes = {0.0, 0.2, 0.3, 0.8, 8.0 / 9, 1.0, 1.0};
constexpr std::array<StageWeights, kStages> kTableau = {{
    {},
    {0.2},
    {3.0 / 40, 9.0 / 40},
    {44.0 / 45, -56.0 / 15, 32.0 / 9},
    {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
    {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
    {35.0 / 384, 0.0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84},
}};
constexpr StageWeights kErrorWeights = {71.0 / 57600,      0.0,        -71.0 / 16695, 71.0 / 1920,
                                        -17253.0 / 339200, 22.0 / 525, -1.0 / 40};
// The term that lifts a cubic Hermite interpolant to order 4.
constexpr StageWeights kDenseWeights = {-12715105075.0 / 11282082432,  0.0,
                                        87487479700.0 / 32700410799,   -10690763975.0 / 1880347072,
                                        701980252875.0 / 199316789632, -1453857185.0 / 822651844,
                                        69997945.0 / 29380423};

constexpr std::size_t kStepsPerTime = 4;
// A system that the user gave may be stiffer than any that is worth searching through.
constexpr std::size_t kSpareSteps = 200;
constexpr std::size_t kSpareStepsIfKnown = 5000;
constexpr double kBlowUp = 1e12;

// out = start + the stages, weighted.
void combine(double* out, const double* start, const double* stages, const StageWeights& weights,
             double step, std::size_t count, std::size_t size) {
  for (std::size_t index = 0; index < size; ++index) {
    double sum = 0.0;
    for (std::size_t stage = 0; stage < count; ++stage)
      sum += weights[stage] * stages[stage * size + index];
    out[index] = start[index] + step * sum;
  }
}

}  // namespace

Integrator::Integrator(const Data& data, const Form& form, const System& system, bool has_slopes)
    : data_(data),
      form_(form),
      numbers_(system.count_numbers()),
      size_(data.states * (has_slopes ? 1 + data.states + numbers_ : 1)),
      rates_(write_rates(form, system), form.columns + numbers_),
      initial_(form.initial, form.columns + numbers_),
      spare_steps_(form.holes.empty() ? kSpareStepsIfKnown : kSpareSteps),
      present_(size_),
      next_(size_),
      stages_(kStages * size_),
      least_sizes_(data.states) {
  for (std::size_t input = data.states; input < form.columns; ++input)
    reads_inputs_ = reads_inputs_ || rates_.reads(input);
}

const double* Integrator::start(const Piece& piece, const double* states, const double* numbers) {
  const std::size_t count = data_.states;
  row_ = piece.first;
  last_row_ = data_.series[piece.series].end - 1;
  time_ = data_.times[row_];
  for (Rates* formulas : {&rates_, &initial_}) {
    for (std::size_t input = count; input < form_.columns; ++input)
      formulas->variables()[input] = data_.filled[input][row_];
    std::copy_n(numbers, numbers_, formulas->variables() + form_.columns);
  }
  std::fill(present_.begin(), present_.end(), 0.0);
  initial_.evaluate(present_.data());
  const double* const given_slopes = initial_.differentiate();
  for (std::size_t state = 0; state < count; ++state) {
    const bool is_given = !form_.initial[state].empty() && data_.starts_series(piece);
    if (!is_given) present_[state] = states[state];
    least_sizes_[state] = 1e-6 * data_.scales[state];
    if (size_ == count) continue;
    double* const slopes = &present_[count + state * (count + numbers_)];
    slopes[state] = is_given ? 0.0 : 1.0;
    if (is_given) {
      std::copy_n(given_slopes + state * (form_.columns + numbers_) + form_.columns, numbers_,
                  slopes + count);
    }
  }
  return present_.data();
}

void Integrator::derive(double time, const double* solution, double* out) {
  const std::size_t count = data_.states;
  std::copy_n(solution, count, rates_.variables());
  if (reads_inputs_) {
    const double within = row_ < last_row_ ? time : data_.times[row_];
    for (std::size_t input = count; input < form_.columns; ++input)
      rates_.variables()[input] = data_.between(input, row_, within);
  }
  rates_.evaluate(out);
  if (size_ == count) return;
  const std::size_t width = count + numbers_;
  const double* gradient = rates_.differentiate();
  for (std::size_t state = 0; state < count; ++state, gradient += form_.columns + numbers_) {
    double* const row = out + count + state * width;
    std::fill_n(row, count, 0.0);
    std::copy_n(gradient + form_.columns, numbers_, row + count);
    for (std::size_t other = 0; other < count; ++other) {
      const double slope = gradient[other];
      if (slope == 0.0) continue;
      const double* const source = solution + count + other * width;
      for (std::size_t column = 0; column < width; ++column) row[column] += slope * source[column];
    }
  }
}

// Puts one step's result in `next_`, and returns its error as a multiple of the tolerance.
double Integrator::attempt(double step) {
  for (std::size_t stage = 1; stage < kStages; ++stage) {
    combine(next_.data(), present_.data(), stages_.data(), kTableau[stage], step, stage, size_);
    derive(time_ + kStageTimes[stage] * step, next_.data(), &stages_[stage * size_]);
  }
  work_ += static_cast<double>(200 + 50 * rates_.operations() + 35 * size_);
  double worst = 0.0;
  for (std::size_t state = 0; state < data_.states; ++state) {
    double error = 0.0;
    for (std::size_t stage = 0; stage < kStages; ++stage)
      error += kErrorWeights[stage] * stages_[stage * size_ + state];
    const double size = std::max(std::abs(present_[state]), std::abs(next_[state]));
    error = std::abs(step * error) / (tolerance_ * (size + least_sizes_[state]));
    worst = std::isfinite(error + size) ? std::max(worst, error) : HUGE_VAL;
  }
  return worst;
}

void Integrator::interpolate(double step, double share, double* out) const {
  const double bend = share * (1 - share);
  StageWeights weights{};
  for (std::size_t stage = 0; stage < kStages; ++stage) {
    weights[stage] = kTableau.back()[stage] * (share + bend * (2 * share - 1)) +
                     kDenseWeights[stage] * bend * bend;
  }
  weights.front() += bend * (1 - share);
  weights.back() -= bend * share;
  combine(out, present_.data(), stages_.data(), weights, step, kStages, size_);
}

// An input has a kink at each row, which no step may cross.
double Integrator::next_stop(double end) {
  if (!reads_inputs_) return end;
  while (row_ < last_row_ && data_.times[row_ + 1] <= time_) ++row_;
  return row_ < last_row_ ? std::min(end, data_.times[row_ + 1]) : end;
}

bool Integrator::solve(const double* times, std::size_t count, double* out) {
  const double end = times[count - 1];
  const double least_step = 1e-10 * (end - time_);
  double wanted = (end - time_) / 12;
  std::size_t done = 0;
  for (; done < count && times[done] <= time_; ++done)
    std::copy(present_.begin(), present_.end(), out + done * size_);
  derive(time_, present_.data(), stages_.data());
  work_ += static_cast<double>(count * (20 + 5 * size_));
  const double most_steps = static_cast<double>(spare_steps_ + kStepsPerTime * count) *
                            std::pow(kLoosestTolerance / tolerance_, 0.2);
  for (int steps = 0; done < count; ++steps) {
    if (steps > most_steps || ++steps_ > allowed_steps_ || wanted < least_step) return false;
    const double after = std::min(time_ + wanted, next_stop(end));
    const double step = after - time_;
    const double error = attempt(step);
    const double growth = std::clamp(0.9 * std::pow(error, -0.2), 0.1, 5.0);
    wanted = growth > 1 ? std::max(wanted, step * growth) : step * growth;
    if (error > 1) continue;
    for (; done < count && times[done] <= after; ++done)
      interpolate(step, (times[done] - time_) / step, out + done * size_);
    time_ = after;
    present_.swap(next_);
    std::copy_n(&stages_[(kStages - 1) * size_], size_, stages_.begin());
    for (std::size_t state = 0; state < data_.states; ++state) {
      const double size = std::abs(present_[state]);
      if (data_.is_measured[state] && size > kBlowUp * data_.scales[state]) return false;
      least_sizes_[state] = std::max(least_sizes_[state], 1e-3 * size);
    }
  }
  return true;
}

}  // namespace legible::ode
