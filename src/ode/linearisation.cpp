#include "ode/linearisation.h"

#include <algorithm>
#include <utility>

#include "formula/evaluator.h"
#include "support/random.h"

namespace legible::ode {

namespace {

constexpr std::size_t kCellsAtOnce = 256;
constexpr double kRatioForLogarithm = 20.0;
// More rows are added together with random signs, which keeps their products on average.
constexpr std::size_t kMostRegressionRows = 2000;

using Square = std::vector<double>;

// out = factor * a * b, where a has `side` rows and columns.
void multiply(double* out, double factor, const double* a, const double* b, std::size_t side,
              std::size_t columns) {
  std::fill_n(out, side * columns, 0.0);
  for (std::size_t row = 0; row < side; ++row) {
    for (std::size_t inner = 0; inner < side; ++inner) {
      const double weight = factor * a[row * side + inner];
      for (std::size_t column = 0; column < columns; ++column)
        out[row * columns + column] += weight * b[inner * columns + column];
    }
  }
}

// Sets `growth` to exp(width * slopes) and `total` to its integral over the width, by a series for
// a short step that is then doubled.
void exponentiate(const Square& slopes, std::size_t side, double width, Square& growth,
                  Square& total) {
  double size = 0.0;
  for (std::size_t state = 0; state < side; ++state) {
    // The trace of the square does not depend on the states' units.
    for (std::size_t other = 0; other < side; ++other)
      size += std::abs(slopes[state * side + other] * slopes[other * side + state]);
  }
  int doublings = 0;
  for (; width * std::sqrt(size) > 0.3 && doublings < 30; ++doublings) width /= 2;
  Square term(side * side);
  Square next(side * side);
  for (std::size_t state = 0; state < side; ++state) term[state * (side + 1)] = 1.0;
  growth = term;
  total.assign(side * side, 0.0);
  for (int order = 1; order <= 5; ++order) {
    multiply(next.data(), width / order, slopes.data(), term.data(), side, side);
    for (std::size_t cell = 0; cell < term.size(); ++cell) {
      total[cell] += term[cell] * width / order;
      growth[cell] += next[cell];
    }
    term.swap(next);
  }
  for (; doublings > 0; --doublings) {
    multiply(next.data(), 1.0, growth.data(), total.data(), side, side);
    for (std::size_t cell = 0; cell < next.size(); ++cell) total[cell] += next[cell];
    multiply(next.data(), 1.0, growth.data(), growth.data(), side, side);
    growth.swap(next);
  }
}

}  // namespace

// The blocks' values at one cell after another, laid out as a row of the regression.
class Linearisation::Terms {
 public:
  Terms(const Linearisation& whole, const std::vector<Shape>& shapes, const Regression& regression)
      : shapes_(shapes),
        regression_(regression),
        data_(dataset_of(whole)),
        evaluator_(data_, kCellsAtOnce),
        values_(kCellsAtOnce * regression.stride) {}

  const double* at(std::size_t cell) {
    if (cell % kCellsAtOnce == 0) evaluate(cell);
    return &values_[cell % kCellsAtOnce * regression_.stride];
  }

 private:
  static Dataset<double> dataset_of(const Linearisation& whole) {
    const Table table = as_table(whole.points_, whole.widths_);
    Dataset<double> data = make_dataset<double>(table, {}, whole.instruction_set_);
    for (std::size_t column = 0; column < table.columns.size(); ++column)
      add_view(data, column, table, {column});
    return data;
  }

  void evaluate(std::size_t first) {
    const std::size_t count = std::min(kCellsAtOnce, data_.rows - first);
    const std::vector<double> ones(kCellsAtOnce, 1.0);
    for (std::size_t block = 0; block < shapes_.size(); ++block) {
      const Tree& tree = shapes_[block].tree;
      double* out = &values_[regression_.blocks[block].first];
      const auto write = [&](Operand<double> values, double factor) {
        for (std::size_t cell = 0; cell < count; ++cell)
          out[cell * regression_.stride] = factor * values.data[cell & values.mask];
        ++out;
      };
      evaluator_.load(tree);
      evaluator_.forward(first, padded(count));
      write(evaluator_.values(tree.size() - 1), 1.0);
      if (shapes_[block].width == 1) continue;
      evaluator_.backward(std::vector<std::uint8_t>(tree.size(), 1), ones.data());
      for (std::size_t node = 0; node < tree.size(); ++node) {
        if (is_free(tree[node]))
          write({evaluator_.slope(node).values}, evaluator_.slope(node).factor * tree[node].value);
      }
    }
  }

  const std::vector<Shape>& shapes_;
  const Regression& regression_;
  Dataset<double> data_;
  Evaluator<double> evaluator_;
  std::vector<double> values_;
};

Linearisation::Linearisation(const Context& at, const Fit& fit, const Pieces& pieces, About about,
                             InstructionSet instruction_set)
    : at_(at),
      fit_(fit),
      pieces_(pieces),
      about_(about),
      instruction_set_(instruction_set),
      kernels_(kernels_for(instruction_set).precise),
      numbers_(fit.system.count_numbers()),
      causes_(numbers_ + at.form.holes.size() + 1),
      side_(padded(at.data.states + numbers_ + 1)),
      cells_before_(at.data.rows()),
      points_(at.form.columns),
      couplings_(at.data.states * at.data.states) {
  for (std::size_t state = 0; state < at.data.states; ++state) {
    own_.push_back(state);
    const std::vector<double>& values = at.data.filled[state];
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    bool is_logged = about == About::kData && *low > 0 && *high > kRatioForLogarithm * *low;
    for (std::size_t cell = state; cell < fit.path.size(); cell += at.data.states)
      is_logged = is_logged && fit.path[cell] > 0;
    is_logged_.push_back(is_logged);
  }
  std::size_t column = at.data.states;
  for_each_number(fit.system, [&](const Number& number, Role /*role*/) {
    if (number.differs()) own_.push_back(column);
    ++column;
  });
  std::vector<double> middles;
  std::vector<double> paths;
  if (!place_cells(middles, paths)) return;
  linearise_cells(middles, paths);
  find_responses();
  work_ += static_cast<double>(widths_.size() * (300 + at.data.states * side_ * 20));
}

// Gives each cell's middle time, and the fit's states there.
bool Linearisation::place_cells(std::vector<double>& middles, std::vector<double>& paths) {
  const Data& data = at_.data;
  Integrator integrator(data, at_.form, fit_.system, false);
  integrator.set_tolerance(tolerance_for(fit_.error));
  for (const Piece& piece : pieces_) {
    const Piece& series = data.series[piece.series];
    const double usual =
        data.duration(series) /
        std::clamp(4.0 * static_cast<double>(series.end - series.first), 24.0, 300.0);
    const std::size_t first = middles.size();
    cells_before_[piece.first] = first;
    for (std::size_t row = piece.first + 1; row < piece.end; ++row) {
      const double gap = data.times[row] - data.times[row - 1];
      const int count = gap > 0 ? std::max(1, static_cast<int>(std::round(gap / usual))) : 0;
      for (int cell = 0; cell < count; ++cell) {
        middles.push_back(data.times[row - 1] + gap * (cell + 0.5) / count);
        widths_.push_back(gap / count);
      }
      cells_before_[row] = middles.size();
    }
    if (middles.size() == first) continue;
    paths.resize(middles.size() * data.states);
    integrator.start(piece, &fit_.path[piece.first * data.states],
                     values_of(fit_.system, piece.series).data());
    if (!integrator.solve(&middles[first], middles.size() - first, &paths[first * data.states]))
      return false;
  }
  work_ += integrator.work();
  return !middles.empty();
}

void Linearisation::linearise_cells(const std::vector<double>& middles,
                                    const std::vector<double>& paths) {
  const Data& data = at_.data;
  const std::size_t states = data.states;
  const std::size_t variables = data.columns() + causes_ - 1;
  Rates rates(write_rates(at_.form, fit_.system, Writing::kWithHoles), variables);
  double* const point = rates.variables();
  std::vector<double> on_path(states);
  std::vector<double> at_point(states);
  std::vector<double> causes(states * causes_);
  Square slopes(states * states);
  Square growth;
  Square total;
  forcings_.resize(middles.size() * causes.size());
  for (const Piece& piece : pieces_) {
    const std::vector<double> numbers = values_of(fit_.system, piece.series);
    std::copy(numbers.begin(), numbers.end(), point + data.columns());
    for (std::size_t row = piece.first; row + 1 < piece.end; ++row) {
      for (std::size_t cell = cells_before_[row]; cell < cells_before_[row + 1]; ++cell) {
        for (std::size_t column = 0; column < data.columns(); ++column) {
          point[column] = column < states ? paths[cell * states + column]
                                          : data.between(column, row, middles[cell]);
        }
        rates.evaluate(on_path.data());
        // The path and its residuals give the best interpolant of the data to hand.
        for (std::size_t state = 0; state < states && about_ == About::kData; ++state) {
          const double residual = residual_between(piece, row, state, middles[cell]);
          point[state] =
              is_logged_[state] ? point[state] * std::exp(residual) : point[state] + residual;
        }
        rates.evaluate(at_point.data());
        for (std::size_t column = 0; column < data.columns(); ++column)
          points_[column].push_back(point[column]);
        const double* gradient = rates.differentiate();
        for (std::size_t state = 0; state < states; ++state, gradient += variables) {
          const double unit = is_logged_[state] ? point[state] : 1.0;
          for (std::size_t cause = 0; cause + 1 < causes_; ++cause)
            causes[state * causes_ + cause] = gradient[data.columns() + cause] / unit;
          causes[(state + 1) * causes_ - 1] =
              on_path[state] / (is_logged_[state] ? paths[cell * states + state] : 1.0) -
              at_point[state] / unit;
          if (about_ == About::kPaths) std::copy_n(gradient, states, &slopes[state * states]);
        }
        for (std::size_t pair = 0; pair < slopes.size(); ++pair)
          couplings_[pair] = couplings_[pair] || slopes[pair] != 0.0;
        exponentiate(slopes, states, widths_[cell], growth, total);
        transitions_.insert(transitions_.end(), growth.begin(), growth.end());
        multiply(&forcings_[cell * causes.size()], 1.0, total.data(), causes.data(), states,
                 causes_);
      }
    }
  }
}

void Linearisation::advance(std::size_t cell, std::vector<double>& changes,
                            std::vector<double>& spare) const {
  if (about_ == About::kData) return;
  const std::size_t states = at_.data.states;
  const std::size_t width = changes.size() / states;
  spare.assign(changes.size(), 0.0);
  for (std::size_t pair = 0; pair < states * states; ++pair) {
    const double factor = transitions_[cell * states * states + pair];
    if (factor == 0.0) continue;
    kernels_.add_scaled(&spare[pair / states * width], factor, &changes[pair % states * width],
                        width);
  }
  changes.swap(spare);
}

double Linearisation::root_weight(std::size_t cell) const {
  const std::size_t state = cell % at_.data.states;
  return at_.noise.root_weights[cell] / std::sqrt(fit_.variances[state]) *
         (is_logged_[state] ? at_.data.filled[state][cell / at_.data.states] : 1.0);
}

double Linearisation::miss(double value, std::size_t cell) const {
  return is_logged_[cell % at_.data.states] ? std::log(value / fit_.path[cell])
                                            : value - fit_.path[cell];
}

// By a cubic whose slope at each end is that of the line through its neighbours.
double Linearisation::residual_between(const Piece& piece, std::size_t row, std::size_t state,
                                       double time) const {
  const Data& data = at_.data;
  const auto at = [&](std::size_t one) {
    return miss(data.filled[state][one], one * data.states + state);
  };
  const double width = data.times[row + 1] - data.times[row];
  const double rise = at(row + 1) - at(row);
  const auto excess = [&](std::size_t before, std::size_t after) {
    return width * (at(after) - at(before)) / (data.times[after] - data.times[before]) - rise;
  };
  const double share = (time - data.times[row]) / width;
  return at(row) + share * rise +
         share * (1 - share) *
             ((1 - share) * excess(std::max(row, piece.first + 1) - 1, row + 1) -
              share * excess(row, std::min(row + 2, piece.end - 1)));
}

void Linearisation::find_responses() {
  const Data& data = at_.data;
  const std::size_t states = data.states;
  const std::size_t residual = states + numbers_;
  Integrator integrator(data, at_.form, fit_.system, true);
  responses_.resize(data.measured.size() * side_);
  std::vector<double> spare;
  for (const Piece& piece : pieces_) {
    std::vector<double> changes(states * side_);
    const double* const start = integrator.start(piece, &fit_.path[piece.first * states],
                                                 values_of(fit_.system, piece.series).data());
    for (std::size_t state = 0; state < states; ++state)
      std::copy_n(start + states + state * residual, residual, &changes[state * side_]);
    std::size_t cell = cells_before_[piece.first];
    for (std::size_t row = piece.first; row < piece.end; ++row) {
      for (; cell < cells_before_[row]; ++cell) {
        advance(cell, changes, spare);
        for (std::size_t state = 0; state < states; ++state) {
          const double* const forcing = &forcings_[(cell * states + state) * causes_];
          for (std::size_t number = 0; number < numbers_; ++number)
            changes[state * side_ + states + number] += forcing[number];
          changes[state * side_ + residual] += forcing[causes_ - 1];
        }
      }
      for (std::size_t place = row * states; place < (row + 1) * states; ++place) {
        const double root = root_weight(place);
        if (root == 0.0) continue;
        double* const out = &responses_[place * side_];
        kernels_.add_scaled(out, root, &changes[place % states * side_], side_);
        out[residual] += root * miss(data.measured[place], place);
      }
    }
    orthonormalise_own(piece);
  }
}

// Also projects those columns out of the others.
void Linearisation::orthonormalise_own(const Piece& piece) {
  double* const first = &responses_[piece.first * at_.data.states * side_];
  const double* const end = responses_.data() + piece.end * at_.data.states * side_;
  std::vector<double> whole(side_);
  for (const double* row = first; row < end; row += side_) {
    for (const std::size_t own : own_) whole[own] += row[own] * row[own];
  }
  for (const std::size_t own : own_) {
    std::vector<double> products(side_);
    for (const double* row = first; row < end; row += side_)
      kernels_.add_scaled(products.data(), row[own], row, side_);
    const double square = std::exchange(products[own], 0.0);
    const double scale = square > 1e-20 * whole[own] ? 1 / std::sqrt(square) : 0.0;
    for (double* row = first; row < end; row += side_) {
      row[own] *= scale;
      kernels_.add_scaled(row, -scale * row[own], products.data(), side_);
    }
  }
}

std::vector<bool> Linearisation::states_reached(std::size_t hole) const {
  const std::size_t states = at_.data.states;
  std::vector<bool> reached(states);
  reached[at_.form.holes[hole].state] = true;
  for (std::size_t round = 1; round < states; ++round) {
    for (std::size_t pair = 0; pair < couplings_.size(); ++pair) {
      if (couplings_[pair] && reached[pair % states]) reached[pair / states] = true;
    }
  }
  return reached;
}

Regression Linearisation::regression(std::size_t hole, const std::vector<std::size_t>& held,
                                     const std::vector<std::size_t>& removed,
                                     const std::vector<Shape>& shapes, double& work) const {
  const Data& data = at_.data;
  const std::size_t states = data.states;
  Regression out;
  out.kernels = &kernels_;
  out.target = out.held = held.size();
  for (const Shape& shape : shapes) {
    out.blocks.push_back({out.target, shape.width, 0.0, 0, kNoDegree});
    out.target += shape.width;
  }
  const std::size_t stride = out.stride = padded(out.target + 1);
  const std::vector<bool> reached = states_reached(hole);
  std::vector<std::size_t> places;  // Of the measurements that the hole reaches.
  for (std::size_t place = 0; place < data.measured.size(); ++place) {
    if (reached[place % states] && root_weight(place) > 0) places.push_back(place);
  }
  for (std::size_t state = 0; state < states; ++state)
    out.floor += reached[state] ? kExactShare * at_.noise.totals[state] / fit_.variances[state] : 0;
  out.rows = std::min(places.size(), kMostRegressionRows);
  out.cells.resize(out.rows * stride);
  const auto row_of = [&](std::size_t index) { return &out.cells[index % out.rows * stride]; };
  const auto sign_of = [](std::size_t index) { return scramble(index) % 2 == 0 ? 1.0 : -1.0; };

  const std::vector<double> values = values_of(fit_.system, 0);
  Terms terms(*this, shapes, out);
  std::vector<double> spare;
  std::size_t index = 0;
  for (const Piece& piece : pieces_) {
    std::vector<double> changes(states * stride);
    std::vector<double> projections(own_.size() * stride);
    const std::size_t first = index;
    std::size_t cell = cells_before_[piece.first];
    for (std::size_t row = piece.first; row < piece.end; ++row) {
      for (; cell < cells_before_[row]; ++cell) {
        advance(cell, changes, spare);
        const double* const row_of_terms = terms.at(cell);
        for (std::size_t state = 0; state < states; ++state) {
          const double forcing = forcings_[(cell * states + state) * causes_ + numbers_ + hole];
          if (forcing != 0.0)
            kernels_.add_scaled(&changes[state * stride], forcing, row_of_terms, stride);
        }
      }
      for (; index < places.size() && places[index] / states == row; ++index) {
        const double* const change = &changes[places[index] % states * stride];
        const double* const response = &responses_[places[index] * side_];
        const double root = root_weight(places[index]);
        const double sign = sign_of(index);
        double* const cells = row_of(index);
        kernels_.add_scaled(cells, sign * root, change, stride);
        for (std::size_t own = 0; own < own_.size(); ++own)
          kernels_.add_scaled(&projections[own * stride], root * response[own_[own]], change,
                              stride);
        for (std::size_t column = 0; column < held.size(); ++column)
          cells[column] += sign * response[states + held[column]];
        cells[out.target] += sign * response[states + numbers_];
        for (const std::size_t number : removed)
          cells[out.target] += sign * values[number] * response[states + number];
      }
    }
    for (std::size_t earlier = first; earlier < index; ++earlier) {
      for (std::size_t own = 0; own < own_.size(); ++own) {
        const double share = sign_of(earlier) * responses_[places[earlier] * side_ + own_[own]];
        kernels_.add_scaled(row_of(earlier), -share, &projections[own * stride], stride);
      }
    }
  }
  out.evidence = static_cast<double>(places.size());
  work += static_cast<double>(stride * widths_.size()) *
          (8 + 0.3 * static_cast<double>(states * (states + 2 * own_.size())));
  return out;
}

}  // namespace legible::ode
