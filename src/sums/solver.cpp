#include "sums/solver.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "sums/writing.h"

namespace legible::sums {

namespace {

// A term must keep this share of its sum of squares beside the others.
constexpr double kLeastOwnShare = 1e-8;
constexpr std::size_t kRowsToSpareOne = 20;
constexpr int kMostReweightings = 25;
constexpr int kMostStepHalvings = 8;
constexpr double kConvergedNats = 0.01;
// Of the scale of the residuals, for a loss with a kink.
constexpr double kKinkSmoothing = 0.2;

}  // namespace

TermSum linear_predictor(const Sum& sum, bool has_intercept) {
  TermSum out;
  out.has_intercept = has_intercept;
  out.intercept = sum.intercept;
  for (std::size_t term = 0; term < sum.terms.size(); ++term) {
    const Tree tree = sum.terms[term].tree();
    out.add_term(tree, tree.size() - 1, sum.coefficients[term] / sum.terms[term].scale);
  }
  return out;
}

Solver::Solver(const Design& design)
    : design_(design),
      family_(design.problem().spec.family),
      rows_(design.rows()),
      stride_(rows_ + kRowMultiple),
      first_term_(family_.intercept ? 1 : 0),
      loss_(make_loss(family_, design.data())),
      arena_(std::make_unique<BlockArena<double>>(design.kernels())) {
  for (AlignedBuffer<double>* buffer :
       {&predictor_, &linked_, &predicted_, &root_weights_, &residual_}) {
    buffer->make_room(rows_);
  }
}

void Solver::predict(const Sum& sum) {
  std::fill_n(predictor_.data(), rows_, sum.intercept);
  for (std::size_t term = 0; term < sum.terms.size(); ++term) {
    design_.kernels().add_scaled(predictor_.data(), sum.coefficients[term],
                                 sum.terms[term].values->data(), rows_);
  }
  // The padding has no weight, but must stay within the family's range.
  const std::size_t last = design_.data().rows - 1;
  std::fill(predictor_.data() + last, predictor_.data() + rows_, predictor_.data()[last]);
}

// Writes the working problem at the sum's coefficients, and returns its error.
double Solver::pose(const Sum& sum) {
  predict(sum);
  const Dataset<double>& data = design_.data();
  const Kernels<double>& kernels = design_.kernels();
  const auto apply = [&](Op op, AlignedBuffer<double>& out, const AlignedBuffer<double>& left,
                         const AlignedBuffer<double>& right) {
    kernels.apply[index_of(op)](out.data(), {left.data()}, {right.data()}, rows_);
  };
  if (sum.has_log_link) apply(Op::kExp, linked_, predictor_, predictor_);
  apply(Op::kAdd, predicted_, sum.has_log_link ? linked_ : predictor_, data.offset);
  loss_->profile({predicted_.data(), 0, rows_, family_.traits.is_kinked ? kKinkSmoothing : 1e-3});
  double loss = 0.0;
  for (std::size_t first = 0; first < rows_; first += BlockArena<double>::kMostRows) {
    arena_->start(std::min(BlockArena<double>::kMostRows, rows_ - first));
    loss += loss_->pose(arena_->column(predicted_.data() + first), first,
                        root_weights_.data() + first, residual_.data() + first);
  }
  if (sum.has_log_link)
    kernels.weigh(root_weights_.data(), {linked_.data()}, 0.0, root_weights(), rows_);
  const auto [error, rate] = loss_->error(loss);
  const double null_error = design_.problem().final_null_error();
  rate_ = rate / null_error;
  error_ = std::max(error, 0.0) / null_error;
  nats_ = design_.score().likelihood().nats(error_);
  return std::isfinite(error + design_.dot(residual(), residual())) ? error_ : kUnfit;
}

// Poses the working problem, with the ridges that touch the prior from above. Returns the error
// plus the prior's penalty.
double Solver::objective_of(const Sum& sum) {
  const double error = pose(sum);
  const Specification& spec = design_.problem().spec;
  const Prior prior(spec.prices, sum.prior_width);
  const double rows = spec.observations * family_.trials;
  double nats = 0.0;
  for (std::size_t term = 0; term < departures_.size(); ++term) {
    const double effect = sum.coefficients[term] * departures_[term];
    nats += prior.nats(effect);
    ridges_[term] = prior.ridge(effect) * departures_[term] * departures_[term] / rows;
  }
  return error + 2 * nats / rows * rate_;
}

// The columns are weighted, and centred if there is an intercept.
bool Solver::factorise(const Sum& sum) {
  const Kernels<double>& kernels = design_.kernels();
  const std::size_t count = size();
  cholesky_.reset(count);
  // Ridges would hide that a term is redundant, so that is judged without them.
  Cholesky unridged;
  unridged.reset(count);
  const double total = design_.dot(root_weights(), root_weights());
  if (first_term_ > 0) std::copy_n(root_weights(), rows_, column(0));
  for (std::size_t index = 0; index < count; ++index) {
    double* const row = cholesky_.next_row();
    std::fill_n(row, index + 1, 0.0);
    if (index >= first_term_) {
      const Operand<double> values{sum.terms[index - first_term_].values->data()};
      std::array<double, 3> moments{};
      if (first_term_ > 0) {
        kernels.moments(moments.data(), values, 0.0, root_weights(), residual(), rows_);
      }
      means_[index] = moments[0] / total;
      kernels.weigh(column(index), values, means_[index], root_weights(), rows_);
    }
    kernels.dots(row, column(index), columns_.data(), index + 1, rows_);
    squares_[index] = row[index];
    std::copy_n(row, index + 1, unridged.next_row());
    const double least = squares_[index] + 1e-12 * total * means_[index] * means_[index];
    if (!unridged.append(kLeastOwnShare * least)) return false;
    if (index >= first_term_) row[index] += ridges_[index - first_term_];
    if (!cholesky_.append()) return false;
  }
  return true;
}

// Returns the fall in the working sum of squares.
double Solver::take_step(Sum& sum) {
  const std::size_t count = size();
  std::vector<double> step(count, 0.0);
  design_.kernels().dots(step.data(), residual(), columns_.data(), count, rows_);
  for (std::size_t term = 0; term < sum.terms.size(); ++term)
    step[first_term_ + term] -= ridges_[term] * sum.coefficients[term];
  cholesky_.substitute_forward(step.data(), count);
  const double gain = dot(step.data(), step.data(), count);
  cholesky_.substitute_back(step.data(), count);
  for (std::size_t index = count; index-- > 0;) {
    if (index >= first_term_) sum.coefficients[index - first_term_] += step[index];
    sum.intercept += index < first_term_ ? step[index] : -means_[index] * step[index];
  }
  return gain;
}

void Solver::orthonormalise(const Cholesky& factor) {
  const std::size_t count = size();
  for (std::size_t index = 0; index < count; ++index) {
    const double* const row = factor.row(index);
    double* const own = column(index);
    for (std::size_t earlier = 0; earlier < index; ++earlier) {
      design_.kernels().add_scaled(own, -row[earlier], column(earlier), rows_);
    }
    const double inverse = 1.0 / row[index];
    std::transform(own, own + rows_, own, [&](double value) { return value * inverse; });
  }
}

void Solver::measure(Sum& sum) {
  const std::size_t count = size();
  const double observations = design_.problem().spec.observations;
  sum.fit = {};
  sum.fit.error = error_;
  sum.fit.is_law = error_ < 1e-12;
  if (first_term_ > 0) sum.fit.importances.push_back(1.0);
  normals_.assign(sum.terms.size() * count, 0.0);
  signals_.clear();
  std::set<std::uint64_t> seen;
  double tuned = 0.0;
  for (std::size_t term = 0; term < sum.terms.size(); ++term) {
    // A column of the inverse of the triangle.
    double* const normal = &normals_[term * count];
    normal[term + first_term_] = 1.0;
    cholesky_.substitute_forward(normal, count, term + first_term_);
    const double length = std::sqrt(std::inner_product(normal, normal + count, normal, 0.0));
    std::transform(normal, normal + count, normal, [&](double value) { return value / length; });
    signals_.push_back(sum.coefficients[term] / length);
    const double importance =
        rate_ * std::pow(sum.coefficients[term], 2) * squares_[term + first_term_];
    if (has_prior(family_)) {
      // The determinant counts only what the earlier terms leave of this one.
      const std::size_t index = term + first_term_;
      const double own = std::max(std::pow(cholesky_.row(index)[index], 2) - ridges_[term], 0.0);
      sum.fit.effects.push_back({std::abs(sum.coefficients[term]) * departures_[term],
                                 importance * own / squares_[index]});
    } else {
      sum.fit.importances.push_back(importance);
    }
    for (const Factor& factor : sum.terms[term].factors) {
      if (!seen.insert(factor.hash).second) continue;
      // Among a few values, the price of a step includes the choice of its threshold.
      if (factor.is_step() && design_.predictors()[factor.predictor].offsets.empty()) continue;
      const auto constants =
          factor.is_tunable() ? 1 : std::count_if(factor.tree.begin(), factor.tree.end(), is_free);
      sum.fit.importances.insert(sum.fit.importances.end(), constants, importance);
      tuned += static_cast<double>(constants);
    }
  }
  // A row that stands for several observations loses only one of them.
  double* const leverages = predictor_.data();
  std::fill_n(leverages, rows_, tuned / std::max(observations, 1.0));
  double* const squares = column(count);
  for (std::size_t index = 0; index < count; ++index) {
    design_.kernels().weigh(squares, {basis(index)}, 0.0, basis(index), rows_);
    design_.kernels().add_scaled(leverages, 1.0, squares, rows_);
  }
  const double sampled = static_cast<double>(design_.data().rows) /
                         static_cast<double>(design_.problem().training.rows.size());
  double rise = 0.0;
  for (std::size_t row = 0; row < design_.data().rows; ++row) {
    const double root = design_.data().root_weights.data()[row];
    const double repeats = std::max(1.0, root * root * family_.counted_rows * sampled);
    const double kept = std::max(1e-6, 1.0 - leverages[row] * sampled / repeats);
    // A term that one row alone decides fits it exactly, and says nothing of other rows.
    const double own = (leverages[row] - tuned / std::max(observations, 1.0)) * sampled / repeats;
    if (own > 1 - 1e-9 && design_.data().rows >= kRowsToSpareOne) rise = kUnfit;
    rise += residual()[row] * residual()[row] * (1.0 / (kept * kept) - 1.0);
  }
  if (error_ > 0) sum.fit.optimism += rate_ * rise / error_;
  const Score& score = design_.score();
  sum.prior_width = score.of_effects(sum.fit).first;
  sum.description = score.length(score.price(whole_formula(sum, first_term_ > 0), sum.fit), error_,
                                 sum.fit.optimism);
}

// The coefficients stay those of independent rows, as they will be reported. The sum and its moves
// are judged by a step of generalised least squares, as in R/nsgp-intercepts.R.
bool Solver::share_misses(Sum& sum) {
  // A fit that went astray misses all rows alike, which would pass for a shared part.
  if (error_ > 1.001) return false;
  const std::size_t count = size();
  const Kernels<double>& kernels = design_.kernels();
  shared_ = design_.clusters().share(residual());
  design_.clusters().whiten(shared_, residual_.data());
  Cholesky whitened;
  whitened.reset(count);
  for (std::size_t index = 0; index < count; ++index) {
    design_.clusters().whiten(shared_, column(index));
    std::fill_n(whitened.next_row(), index + 1, 0.0);
    kernels.dots(whitened.next_row(), column(index), columns_.data(), index + 1, rows_);
    if (!whitened.append()) return false;
  }
  orthonormalise(whitened);
  std::vector<double> step(count, 0.0);
  kernels.dots(step.data(), residual(), columns_.data(), count, rows_);
  const double square = design_.dot(residual(), residual());
  if (square > 0) shared_.left *= std::max(1 - dot(step, step) / square, 1e-12);
  for (std::size_t index = 0; index < count; ++index) {
    kernels.add_scaled(residual_.data(), -step[index], column(index), rows_);
  }
  for (std::size_t term = 0; term < signals_.size(); ++term) {
    double* const normal = &normals_[term * count];
    whitened.substitute_forward(normal, count);
    const double length = std::sqrt(dot(normal, normal, count));
    std::transform(normal, normal + count, normal, [&](double value) { return value / length; });
    signals_[term] = signals_[term] / length + dot(normal, step.data(), count);
  }
  const Likelihood& likelihood = design_.score().likelihood();
  sum.description += likelihood.rows() / 2 * std::log(shared_.left * shared_.determinant);
  error_ *= shared_.left;
  nats_ = likelihood.nats(error_);
  return true;
}

bool Solver::fit(Sum& sum) {
  const std::size_t count = first_term_ + sum.terms.size();
  storage_.make_room((padded(count + 1)) * stride_);
  columns_.clear();
  for (std::size_t index = 0; index < count; ++index) columns_.push_back(column(index));
  means_.assign(count, 0.0);
  squares_.assign(count, 0.0);
  ridges_.assign(sum.terms.size(), 0.0);
  departures_.clear();
  for (const Term& term : sum.terms) {
    if (has_prior(family_)) departures_.push_back(term.departure);
  }
  double objective = objective_of(sum);
  if (!std::isfinite(objective)) return false;
  const bool is_linear = family_.is_least_squares() && !sum.has_log_link;
  bool has_stalled = false;
  for (int round = 0;; ++round) {
    if (!factorise(sum)) return false;
    const std::vector<double> before = sum.coefficients;
    const double intercept = sum.intercept;
    const bool has_converged = nats(take_step(sum)) < kConvergedNats;
    // The last step is not taken, so that the factorisation is that of the fit.
    if (round > 0 && (has_converged || has_stalled || round == kMostReweightings)) {
      sum.coefficients = before;
      sum.intercept = intercept;
      break;
    }
    const auto scale_step = [&](double factor) {
      sum.intercept = intercept + factor * (sum.intercept - intercept);
      for (std::size_t term = 0; term < before.size(); ++term) {
        sum.coefficients[term] = before[term] + factor * (sum.coefficients[term] - before[term]);
      }
      return objective_of(sum);
    };
    double next = objective_of(sum);
    // The parabola above a kinked loss is too steep, so its steps are too short.
    if (family_.traits.is_kinked && next < objective) {
      for (double last = objective; next < last;) last = std::exchange(next, scale_step(2.0));
      next = scale_step(0.5);
    }
    for (int halving = 0; !is_linear && !(next <= objective * (1 + 1e-12)); ++halving) {
      next = scale_step(halving < kMostStepHalvings ? 0.4 : 0.0);
      if (halving == kMostStepHalvings) break;
    }
    has_stalled = nats((objective - next) / rate_) < kConvergedNats;
    objective = next;
    if (!std::isfinite(objective)) return false;
    if (is_linear) break;
  }
  orthonormalise(cholesky_);
  measure(sum);
  return (design_.clusters().empty() || share_misses(sum)) && std::isfinite(sum.description);
}

Projection Solver::project(const double* values, double* weighted, double* along) const {
  design_.kernels().weigh(weighted, {values}, 0.0, root_weights(), rows_);
  design_.clusters().whiten(shared_, weighted);
  std::fill_n(along, size(), 0.0);
  design_.kernels().dots(along, weighted, columns_.data(), size(), rows_);
  const double square = design_.dot(weighted, weighted);
  return {design_.dot(weighted, residual()), square,
          square - std::inner_product(along, along + size(), along, 0.0), along};
}

double Solver::gain_of_adding(const Projection& column) {
  return column.novelty > 1e-10 * column.square
             ? column.with_residual * column.with_residual / column.novelty
             : 0.0;
}

// Dropping the term returns its own direction both to the residual and to the new column.
double Solver::gain_of_swapping(std::size_t term, const Projection& column) const {
  const double* const normal = &normals_[term * size()];
  const double shared = std::inner_product(normal, normal + size(), column.along, 0.0);
  return gain_of_dropping(term) +
         gain_of_adding({column.with_residual + shared * signals_[term], column.square,
                         std::max(column.novelty, 0.0) + shared * shared, nullptr});
}

double Solver::nats(double gain) const {
  return nats_ - design_.score().likelihood().nats(std::max(error_ - rate_ * gain, 1e-4 * error_));
}

}  // namespace legible::sums
