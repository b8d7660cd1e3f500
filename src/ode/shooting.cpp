#include "ode/shooting.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "formula/model.h"

namespace legible::ode {

namespace {

// In units of chi-square.
constexpr double kLeastFall = 0.02;
constexpr double kLeastPreciseFall = 1e-8;
constexpr double kLeastDamping = 1e-13;
constexpr double kSdPerMad = 1.48;
constexpr std::size_t kFewSteps = 80;  // Of the integrator, for one piece.

// Within a factor of 5, so that it keeps its sign.
double near_in_ratio(double from, double to) {
  return from == 0.0 ? to : from * std::clamp(to / from, 0.2, 5.0);
}

}  // namespace

Shooter::Shooter(const Context& at, const System& system)
    : at_(at),
      integrator_(at.data, at.form, system, true),
      numbers_(system.count_numbers()),
      side_(at.data.states + numbers_ + 1) {
  for_each_number(system, [&](const Number& number, Role /*role*/) {
    (number.differs() ? own_ : shared_).push_back(keeps_sign_.size());
    keeps_sign_.push_back(number.keeps_sign);
  });
}

bool Shooter::evaluate(Point& point, double expected_error, double allowed_steps) {
  const Data& data = at_.data;
  const std::size_t size = integrator_.size();
  integrator_.set_tolerance(tolerance_for(is_precise_ ? 0.0 : expected_error));
  integrator_.allow_steps(allowed_steps);
  point.solutions.resize(data.rows() * size);
  point.error = kUnfit;
  std::vector<double> squares(data.states);
  std::vector<double> counts(data.states);
  const double* initial = point.initial.data();
  for (const Piece& piece : *pieces_) {
    integrator_.start(piece, initial, point.numbers.data() + piece.series * numbers_);
    initial += data.states;
    if (!integrator_.solve(&data.times[piece.first], piece.end - piece.first,
                           &point.solutions[piece.first * size])) {
      return false;
    }
    for (std::size_t row = piece.first; row < piece.end; ++row) {
      for (std::size_t state = 0; state < data.states; ++state) {
        const std::size_t cell = row * data.states + state;
        if (at_.noise.root_weights[cell] == 0.0) continue;
        const double residual = at_.noise.root_weights[cell] *
                                (data.measured[cell] - point.solutions[row * size + state]);
        squares[state] += residual * residual;
        ++counts[state];
      }
    }
  }
  point.steps = integrator_.steps();
  observations_ = std::accumulate(counts.begin(), counts.end(), 0.0);
  point.variances.assign(data.states, 1.0);
  double logs = 0.0;
  for (std::size_t state = 0; state < data.states; ++state) {
    if (counts[state] == 0) continue;
    const double share = squares[state] / at_.noise.totals[state] + kExactShare;
    point.variances[state] = share * at_.noise.totals[state] / counts[state];
    logs += counts[state] * std::log(share);
  }
  if (std::isfinite(logs)) point.error = std::exp(logs / observations_);
  return std::isfinite(logs);
}

void Shooter::add_products() {
  const Data& data = at_.data;
  products_.assign(pieces_->size() * side_ * side_, 0.0);
  std::vector<double> columns(side_);
  double* matrix = products_.data();
  for (const Piece& piece : *pieces_) {
    for (std::size_t cell = piece.first * data.states; cell < piece.end * data.states; ++cell) {
      const std::size_t state = cell % data.states;
      const double root = at_.noise.root_weights[cell];
      if (root == 0.0) continue;
      const double* const solution = &present_.solutions[cell / data.states * integrator_.size()];
      std::copy_n(solution + data.states + state * (side_ - 1), side_ - 1, columns.begin());
      columns.back() = data.measured[cell] - solution[state];
      for (std::size_t row = 0; row + 1 < side_; ++row) {
        const double factor = columns[row] * root * root / present_.variances[state];
        for (std::size_t column = row; column < side_; ++column)
          matrix[row * side_ + column] += factor * columns[column];
      }
    }
    matrix += side_ * side_;
  }
  work_ += observations_ * static_cast<double>(side_ * side_) / 2;
}

// Eliminates a piece's initial states, and adds what is left to its series' equations.
void Shooter::reduce_piece(std::size_t piece, double damping) {
  const std::size_t states = at_.data.states;
  double* const matrix = &reduced_[piece * side_ * side_];
  for (std::size_t pivot = 0; pivot < states; ++pivot) {
    double* const row = matrix + pivot * side_;
    const double whole = products_[(piece * side_ + pivot) * side_ + pivot];
    // A positive state that presses against 0 stays there.
    const bool is_held =
        at_.data.positivity[pivot] != Positivity::kNone &&
        row[side_ - 1] < -100 * row[pivot] * present_.initial[piece * states + pivot];
    row[pivot] = row[pivot] > 1e-14 * whole && !is_held ? row[pivot] + damping * whole : 0.0;
    if (row[pivot] == 0.0) continue;
    for (std::size_t below = pivot + 1; below + 1 < side_; ++below) {
      const double factor = row[below] / row[pivot];
      for (std::size_t column = below; column < side_; ++column)
        matrix[below * side_ + column] -= factor * row[column];
    }
    fall_ += row[side_ - 1] * row[side_ - 1] / row[pivot];
  }
  for (std::size_t column = 0; column <= numbers_; ++column) {
    double* const sums = equations_.products((*pieces_)[piece].series, column);
    for (std::size_t row = 0; row <= column; ++row)
      sums[row] += matrix[(states + row) * side_ + states + column];
  }
}

// A number that presses against its limit stays there. For one that keeps its sign, that is where
// it is too near 0 to matter.
void Shooter::hold_at_limit(std::size_t number) {
  const bool is_named = number < at_.form.named.size();
  if (!is_named && !keeps_sign_[number]) return;
  const std::size_t series = at_.data.series.size();
  const bool differs = std::count(own_.begin(), own_.end(), number) > 0;
  double total_pull = 0.0;
  double total_square = 0.0;
  for (std::size_t one = 0; one < series; ++one) {
    total_pull += equations_.pull(one, number);
    total_square += equations_.products(one, number)[number];
  }
  for (std::size_t one = 0; one < series; ++one) {
    const double value = present_.numbers[one * numbers_ + number];
    const double pull = differs ? equations_.pull(one, number) : total_pull;
    const double square = differs ? equations_.products(one, number)[number] : total_square;
    const bool is_held = is_named ? value == (pull < 0 ? at_.form.named[number].limits.low
                                                       : at_.form.named[number].limits.high)
                                  : pull * value < 0 && value * value * square < kLeastFall;
    if (is_held) equations_.ignore(one, number);
  }
}

// Puts the damped step in `trial_`, and returns the fall in chi-square that it promises.
double Shooter::propose(double damping) {
  const std::size_t series = at_.data.series.size();
  reduced_ = products_;
  fall_ = 0.0;
  equations_.reset(series, numbers_);
  for (std::size_t piece = 0; piece < pieces_->size(); ++piece) reduce_piece(piece, damping);
  for (std::size_t number = 0; number < numbers_; ++number) hold_at_limit(number);
  std::vector<double> steps;
  fall_ += equations_.solve(own_, shared_, std::vector<double>(numbers_, damping), steps);
  move_numbers(steps);
  move_initial_states();
  work_ += static_cast<double>(pieces_->size() * side_ * side_ * side_) + 500;
  return fall_;
}

void Shooter::move_numbers(const std::vector<double>& steps) {
  trial_.numbers = present_.numbers;
  for (std::size_t cell = 0; cell < steps.size(); ++cell) {
    const std::size_t number = cell % numbers_;
    double moved = present_.numbers[cell] + steps[cell];
    if (keeps_sign_[number]) moved = near_in_ratio(present_.numbers[cell], moved);
    if (number < at_.form.named.size()) {
      const Interval limits = at_.form.named[number].limits;
      moved = std::clamp(moved, limits.low, limits.high);
    }
    trial_.numbers[cell] = moved;
  }
}

void Shooter::move_initial_states() {
  const std::size_t states = at_.data.states;
  trial_.initial = present_.initial;
  std::vector<double> steps(side_ - 1);
  for (std::size_t piece = 0; piece < pieces_->size(); ++piece) {
    const std::size_t first = (*pieces_)[piece].series * numbers_;
    for (std::size_t number = 0; number < numbers_; ++number)
      steps[states + number] = trial_.numbers[first + number] - present_.numbers[first + number];
    for (std::size_t state = states; state-- > 0;) {
      const double* const row = &reduced_[(piece * side_ + state) * side_];
      const double rest = row[side_ - 1] - std::inner_product(row + state + 1, row + side_ - 1,
                                                              steps.data() + state + 1, 0.0);
      double& value = trial_.initial[piece * states + state];
      steps[state] = row[state] > 0 ? rest / row[state] : 0.0;
      if (at_.data.positivity[state] != Positivity::kNone)
        steps[state] = std::max(steps[state], -0.95 * value);
      value += steps[state];
    }
  }
}

bool Shooter::measure(Fit& fit, const Pieces& pieces) { return improve(fit, pieces, 0); }

bool Shooter::improve(Fit& fit, const Pieces& pieces, int steps, const Verdict& is_hopeless) {
  const Data& data = at_.data;
  pieces_ = &pieces;
  present_.numbers.clear();
  present_.initial.clear();
  for (const Piece& series : data.series) {
    for (const double value : values_of(fit.system, series.series))
      present_.numbers.push_back(value);
  }
  for (const Piece& piece : pieces) {
    const double* const row = &fit.path[piece.first * data.states];
    present_.initial.insert(present_.initial.end(), row, row + data.states);
  }
  const auto few_steps = static_cast<double>(kFewSteps * pieces.size() + 2 * data.rows());
  if (!evaluate(present_, fit.error, refuses_stiff_starts_ ? few_steps : HUGE_VAL)) return false;
  const double least_fall = is_precise_ ? kLeastPreciseFall : kLeastFall;
  double damping = 1e-7;
  int stalls = 0;
  bool has_moved = true;
  for (int step = 0; step < steps && stalls < 2 && damping < 1e4; ++step) {
    if (at_.cancellation.requested()) break;
    if (has_moved) {
      add_products();
      const double fall = propose(kLeastDamping);
      if (fall < least_fall) break;
      const double reach = present_.error * std::max(0.0, 1 - 1.2 * fall / observations_);
      if (step > 0 && is_hopeless && is_hopeless(reach)) return false;
    }
    const double promised = propose(damping);
    const double expected = present_.error * std::max(1e-3, 1 - promised / observations_);
    // A step that makes the system much stiffer is too long.
    has_moved = evaluate(trial_, expected, 4 * present_.steps + few_steps / 2) &&
                trial_.error < present_.error;
    damping = has_moved ? std::max(damping / 10, kLeastDamping) : std::max(damping * 30, 1e-9);
    if (!has_moved) continue;
    const double gain = observations_ * std::log(present_.error / trial_.error);
    stalls = gain < least_fall ? stalls + 1 : 0;
    std::swap(present_, trial_);
  }
  store(fit);
  if (steps > 0) store_precisions(fit);
  return true;
}

void Shooter::store(Fit& fit) const {
  const std::size_t states = at_.data.states;
  const std::vector<double> typical = typical_values(present_.numbers, at_.data.series.size());
  std::size_t index = 0;
  for_each_number(fit.system, [&](Number& number, Role /*role*/) {
    for (std::size_t series = 0; series < number.by_series.size(); ++series)
      number.by_series[series] = present_.numbers[series * numbers_ + index];
    number.value = typical[index++];
  });
  for (const Piece& piece : *pieces_) {
    for (std::size_t row = piece.first; row < piece.end; ++row)
      std::copy_n(&present_.solutions[row * integrator_.size()], states, &fit.path[row * states]);
  }
  fit.error = present_.error;
  fit.variances = present_.variances;
}

// Each is given the earlier unknowns, so that their product is the determinant of the information.
void Shooter::store_precisions(Fit& fit) {
  add_products();
  propose(kLeastDamping);
  const double unit = present_.error / observations_;
  fit.importances.clear();
  for (std::size_t piece = 0; piece < pieces_->size(); ++piece) {
    for (std::size_t state = 0; state < at_.data.states; ++state) {
      const double pivot = reduced_[(piece * side_ + state) * side_ + state];
      fit.importances.push_back(unit * pivot * std::pow(at_.data.scales[state], 2));
    }
  }
  for (std::size_t shared = 0; shared < shared_.size(); ++shared) {
    fit.importances.push_back(unit * equations_.shared_pivot(own_.size(), shared) *
                              std::pow(present_.numbers[shared_[shared]], 2));
  }
  // As under a Cauchy distribution, a wild value costs much, but does not make the others dearer.
  const std::size_t series = at_.data.series.size();
  const std::vector<double> medians = typical_values(present_.numbers, series);
  std::vector<double> distances = present_.numbers;
  for (std::size_t cell = 0; cell < distances.size(); ++cell)
    distances[cell] = std::abs(distances[cell] - medians[cell % numbers_]);
  const std::vector<double> usual = typical_values(distances, series);
  fit.spreads.assign(own_.size(), {});
  for (std::size_t own = 0; own < own_.size(); ++own) {
    for (std::size_t one = 0; one < series; ++one) {
      const double sd = kSdPerMad * usual[own_[own]];
      const double distance = distances[one * numbers_ + own_[own]];
      const double spread = sd > 0 ? std::max(sd, distance * distance / (2 * sd)) : distance;
      fit.spreads[own].push_back(unit * spread * spread * equations_.pivot(one, own));
    }
  }
}

std::vector<double> Shooter::information() {
  add_products();
  std::vector<double> cells;
  for (std::size_t piece = 0; piece < pieces_->size(); ++piece) {
    for (std::size_t row = 0; row + 1 < side_; ++row) {
      for (std::size_t column = 0; column + 1 < side_; ++column) {
        cells.push_back(
            products_[(piece * side_ + std::min(row, column)) * side_ + std::max(row, column)]);
      }
    }
  }
  return cells;
}

}  // namespace legible::ode
