#include "sums/softmax.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "fit/prior.h"

namespace legible::sums {

namespace {

constexpr int kMostNewtonSteps = 40;
constexpr int kMostNewtonHalvings = 30;
// A cell must keep this share of its curvature beside the others.
constexpr double kLeastCellShare = 1e-11;

// A step of Gaussian elimination in a symmetric system. Returns the gain of its quadratic form.
double sweep(std::vector<std::vector<double>>& matrix, std::vector<double>& side, std::size_t at) {
  const std::vector<double> pivots = matrix[at];
  const double own = side[at];
  for (std::size_t row = 0; row < side.size(); ++row) {
    const double share = pivots[row] / pivots[at];
    side[row] -= share * own;
    for (std::size_t column = 0; column < side.size(); ++column) {
      matrix[row][column] -= share * pivots[column];
    }
  }
  return own * own / pivots[at] / 2;
}

}  // namespace

double null_deviance_of(const Table& table, std::size_t classes) {
  std::vector<double> weights(classes, 0.0);
  for (const WeightedRow& row : table.rows) {
    weights.at(static_cast<std::size_t>(table.response.at(0)[row.index])) += row.weight;
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double deviance = 0.0;
  for (const double weight : weights) {
    if (weight > 0) deviance -= 2 * weight / total * std::log(weight / total);
  }
  return deviance;
}

Softmax::Softmax(const Design& design, const Score& score, const std::vector<Term>& terms,
                 std::size_t classes)
    : design_(design),
      score_(score),
      terms_(terms),
      classes_(classes),
      rows_(design.rows()),
      null_deviance_(null_deviance_of(design.problem().sample, classes)) {
  for (Columns* columns :
       {&predictors_, &chances_, &residuals_, &shared_weights_, &own_weights_, &root_curvatures_}) {
    columns->resize(classes);
    for (AlignedBuffer<double>& column : *columns) column.make_room(rows_);
  }
  for (AlignedBuffer<double>* buffer : {&largest_, &totals_, &scratch_}) buffer->make_room(rows_);
}

// Minus the mean log-likelihood. It leaves each class's chances, not yet divided by their totals.
double Softmax::mean_loss(const ClassSums& sums) {
  const Kernels<double>& kernels = design_.kernels();
  for (AlignedBuffer<double>& predictor : predictors_) std::fill_n(predictor.data(), rows_, 0.0);
  for (const ClassSums::Cell& cell : sums.cells) {
    kernels.add_scaled(predictors_[cell.of].data(), cell.coefficient, values(cell.term), rows_);
  }
  double* const largest = largest_.data();
  std::fill_n(largest, rows_, -kUnfit);
  for (const AlignedBuffer<double>& predictor : predictors_) {
    std::transform(largest, largest + rows_, predictor.data(), largest,
                   [](double a, double b) { return std::max(a, b); });
  }
  std::fill_n(totals_.data(), rows_, 0.0);
  for (std::size_t of = 0; of < classes_; ++of) {
    const Operand<double> relative{scratch_.data()};
    kernels.apply[index_of(Op::kSubtract)](scratch_.data(), {predictors_[of].data()}, {largest},
                                           rows_);
    kernels.apply[index_of(Op::kExp)](chances_[of].data(), relative, relative, rows_);
    kernels.add_scaled(totals_.data(), 1.0, chances_[of].data(), rows_);
  }
  kernels.apply[index_of(Op::kLog)](scratch_.data(), {totals_.data()}, {totals_.data()}, rows_);
  const double* const roots = design_.data().root_weights.data();
  double loss = 0.0;
  for (std::size_t row = 0; row < design_.data().rows; ++row) {
    const auto own = static_cast<std::size_t>(design_.data().response[0][row]);
    loss += roots[row] * roots[row] *
            (scratch_.data()[row] + largest[row] - predictors_[own].data()[row]);
  }
  error_ = 2 * loss / null_deviance_;
  return std::isfinite(loss) ? loss : kUnfit;
}

double Softmax::error_of(const ClassSums& sums) { return 2 * mean_loss(sums) / null_deviance_; }

double Softmax::objective(const ClassSums& sums) {
  const Specification& spec = design_.problem().spec;
  const Prior prior(spec.prices, sums.prior_width);
  double nats = 0.0;
  for (const ClassSums::Cell& cell : sums.cells) {
    nats += prior.nats(cell.coefficient * terms_[cell.term].departure);
  }
  return mean_loss(sums) + nats / spec.observations;
}

double Softmax::ridge(const ClassSums& sums, std::size_t term, double coefficient) const {
  const Specification& spec = design_.problem().spec;
  const double departure = terms_[term].departure;
  return Prior(spec.prices, sums.prior_width).ridge(coefficient * departure) * departure *
         departure / spec.observations;
}

void Softmax::pose() {
  const double* const roots = design_.data().root_weights.data();
  const double* const classes = design_.data().response[0].data();
  for (std::size_t of = 0; of < classes_; ++of) {
    for (std::size_t row = 0; row < rows_; ++row) {
      const double chance = chances_[of].data()[row] / totals_.data()[row];
      const double weight = roots[row] * roots[row];
      residuals_[of].data()[row] =
          weight * ((classes[row] == static_cast<double>(of) ? 1.0 : 0.0) - chance);
      shared_weights_[of].data()[row] = roots[row] * chance;
      own_weights_[of].data()[row] = weight * chance;
      scratch_.data()[row] = weight * chance * (1 - chance);
    }
    const Operand<double> curvatures{scratch_.data()};
    design_.kernels().apply[index_of(Op::kSqrt)](root_curvatures_[of].data(), curvatures,
                                                 curvatures, rows_);
  }
}

// The second derivatives between a term in one class and the first `count` cells, and then its own.
// Writes the term's `weighted` column.
std::vector<double> Softmax::products(const ClassSums& sums, std::size_t term, std::size_t of,
                                      std::size_t count, double* weighted) {
  const Kernels<double>& kernels = design_.kernels();
  kernels.weigh(weighted, {values(term)}, 0.0, shared_weights_[of].data(), rows_);
  kernels.weigh(scratch_.data(), {values(term)}, 0.0, own_weights_[of].data(), rows_);
  std::vector<const double*> others;
  for (std::size_t cell = 0; cell < count; ++cell) others.push_back(weighted_[cell].data());
  others.push_back(weighted);
  std::vector<double> found(count + 1, 0.0);
  kernels.dots(found.data(), weighted, others.data(), count + 1, rows_);
  for (std::size_t cell = 0; cell <= count; ++cell) {
    const ClassSums::Cell other = cell < count ? sums.cells[cell] : ClassSums::Cell{term, of};
    found[cell] =
        (other.of == of ? design_.dot(scratch_.data(), values(other.term)) : 0) - found[cell];
  }
  return found;
}

bool Softmax::factorise(const ClassSums& sums) {
  weighted_.resize(std::max(weighted_.size(), sums.cells.size() + classes_));
  for (AlignedBuffer<double>& column : weighted_) column.make_room(rows_);
  cholesky_.reset(sums.cells.size());
  for (std::size_t index = 0; index < sums.cells.size(); ++index) {
    const ClassSums::Cell& cell = sums.cells[index];
    std::vector<double> row = products(sums, cell.term, cell.of, index, weighted_[index].data());
    row.back() += ridge(sums, cell.term, cell.coefficient);
    std::copy(row.begin(), row.end(), cholesky_.next_row());
    if (!cholesky_.append(kLeastCellShare * row.back())) return false;
  }
  return true;
}

bool Softmax::fit(ClassSums& sums, double enough) {
  const std::size_t count = sums.cells.size();
  double now = objective(sums);
  for (int round = 0; std::isfinite(now); ++round) {
    pose();
    if (!factorise(sums)) return false;
    std::vector<double> step;
    for (const ClassSums::Cell& cell : sums.cells) {
      step.push_back(design_.dot(values(cell.term), residuals_[cell.of].data()) -
                     ridge(sums, cell.term, cell.coefficient) * cell.coefficient);
    }
    cholesky_.substitute_forward(step.data(), count);
    if (score_.likelihood().rows() * dot(step, step) / 2 < enough || round == kMostNewtonSteps) {
      measure(sums);
      return true;
    }
    cholesky_.substitute_back(step.data(), count);
    const ClassSums before = sums;
    const double last = now;
    for (int halving = 0; halving <= kMostNewtonHalvings && !(now < last); ++halving) {
      for (std::size_t cell = 0; cell < count; ++cell) {
        sums.cells[cell].coefficient =
            before.cells[cell].coefficient + std::ldexp(step[cell], -halving);
      }
      now = objective(sums);
    }
    // What is left to gain is below the rounding.
    if (!(now < last)) round = kMostNewtonSteps - 1;
  }
  return false;
}

// A term's curvature in one class, beside that class's intercept.
double Softmax::spread(std::size_t term, std::size_t of) const {
  const double* const roots = root_curvatures_[of].data();
  std::array<double, 3> moments{};
  design_.kernels().moments(moments.data(), {values(term)}, 0.0, roots, roots, rows_);
  return std::max(0.0, moments[1] - moments[0] * moments[0] / (design_.dot(roots, roots) + 1e-300));
}

// Each constant costs the error on unseen rows as much as the prior leaves it free.
void Softmax::measure(ClassSums& sums) {
  sums.fit = {};
  sums.fit.error = error_;
  inverse_.clear();
  double free = 0.0;
  for (const ClassSums::Cell& cell : sums.cells) {
    const std::vector<double>& column =
        inverse_.emplace_back(cholesky_.inverse_column(inverse_.size()));
    free += 1.0 - ridge(sums, cell.term, cell.coefficient) * dot(column, column);
    if (cell.term == 0) continue;
    sums.fit.effects.push_back(
        {std::abs(cell.coefficient) * terms_[cell.term].departure,
         cell.coefficient * cell.coefficient * spread(cell.term, cell.of) / null_deviance_});
  }
  sums.fit.optimism += 2 * free / (design_.problem().spec.observations * error_ * null_deviance_);
}

std::vector<Softmax::Gain> Softmax::gains(const ClassSums& sums, std::size_t term) {
  const std::size_t count = sums.cells.size();
  std::vector<std::size_t> open(classes_);
  std::iota(open.begin(), open.end(), 0);
  for (const ClassSums::Cell& cell : sums.cells) {
    if (cell.term == term) open.erase(std::find(open.begin(), open.end(), cell.of));
  }
  if (open.size() < 2) return {};
  // The curvatures among the new cells, beside the old ones, and their slopes.
  std::vector<std::vector<double>> along;
  std::vector<std::vector<double>> matrix(open.size(), std::vector<double>(open.size()));
  std::vector<double> slopes;
  std::vector<double> prices;
  const double rows = score_.likelihood().rows();
  const double precision = ridge(sums, term, 0.0);
  for (std::size_t index = 0; index < open.size(); ++index) {
    double* const weighted = weighted_[count + index].data();
    std::vector<double>& own =
        along.emplace_back(products(sums, term, open[index], count, weighted));
    const double square = own.back() + precision;
    own.pop_back();
    cholesky_.substitute_forward(own.data(), count);
    for (std::size_t other = 0; other <= index; ++other) {
      const double whole =
          other == index ? square : -design_.dot(weighted, weighted_[count + other].data());
      matrix[index][other] = matrix[other][index] = whole - dot(own, along[other]);
    }
    slopes.push_back(design_.dot(values(term), residuals_[open[index]].data()));
    prices.push_back(
        0.5 * std::log1p(score_.likelihood().discount() * spread(term, open[index]) / precision));
  }
  std::vector<Gain> found;
  while (found.size() + 1 < open.size()) {
    std::size_t best = 0;
    double most = -kUnfit;
    for (std::size_t index = 0; index < open.size(); ++index) {
      const double nats =
          rows * slopes[index] * slopes[index] / matrix[index][index] / 2 - prices[index];
      if (matrix[index][index] > precision / 2 && nats > most)
        std::tie(best, most) = std::pair(index, nats);
    }
    if (!std::isfinite(most)) break;
    sweep(matrix, slopes, best);
    found.push_back({open[best], most});
  }
  return found;
}

double Softmax::loss_without(const ClassSums& sums, const std::vector<std::size_t>& cells) const {
  std::vector<std::vector<double>> covariance;
  std::vector<double> coefficients;
  for (const std::size_t cell : cells) {
    std::vector<double>& row = covariance.emplace_back();
    for (const std::size_t other : cells) row.push_back(dot(inverse_[cell], inverse_[other]));
    coefficients.push_back(sums.cells[cell].coefficient);
  }
  double loss = 0.0;
  for (std::size_t index = 0; index < cells.size(); ++index)
    loss += sweep(covariance, coefficients, index);
  return score_.likelihood().rows() * loss;
}

double Softmax::offset(std::size_t of, std::size_t row) const {
  double others = 1e-300;
  for (std::size_t other = 0; other < classes_; ++other) {
    if (other != of) others += chances_[other].data()[row];
  }
  return -largest_.data()[row] - std::log(others);
}

}  // namespace legible::sums
