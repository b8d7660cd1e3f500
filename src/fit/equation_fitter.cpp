#include "fit/equation_fitter.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "admit/shape_proof.h"

namespace legible {

namespace {

constexpr std::size_t kBlockRows = BlockArena<double>::kMostRows;
constexpr double kSmoothing = 1e-4;
constexpr double kInitialDamping = 1e-3;
// Pins that are much heavier than the rows would stall the descent, so it leaves a small miss.
constexpr double kPinWeightInDescent = 1e3;
constexpr double kPinWeightAtLast = 1e8;
constexpr int kMostStepsOntoPins = 8;

}  // namespace

EquationFitter::EquationFitter(const SegmentedRows& rows, const Problem& problem)
    : rows_(rows),
      family_(problem.spec.family),
      null_error_(problem.raw_null_error()),
      null_predictor_(problem.final_target.null_intercept * problem.final_target.view.scale),
      loss_(make_loss(family_, rows.data)),
      shapes_(problem.target.shapes),
      pins_(shapes_ == nullptr ? nullptr : std::make_unique<EquationPins>(*shapes_, rows.data)),
      evaluator_(rows.data, kBlockRows),
      arena_(kernels_of(rows.data)) {}

void EquationFitter::load(const Equation& equation) {
  equation_ = equation;
  is_linear_ = linear_values(equation);
  const Tree& tree = equation.tree;
  wanted_.resize(tree.size());
  for (std::size_t node = 0; node < tree.size(); ++node) {
    const bool above =
        !is_leaf(tree[node].op) && (wanted_[node - 1] != 0 || wanted_[left_of(tree, node)] != 0);
    wanted_[node] = static_cast<std::uint8_t>(above || is_free(tree[node]));
  }
  slopes_.make_room(equation.values.size() * kBlockRows);
  columns_.clear();
  for (std::size_t value = 0; value <= equation.values.size(); ++value)
    columns_.push_back(slopes_.data() + value * kBlockRows);
}

// Visits with the segment's place in the solution, the block's rows, and the predictor. Returns the
// weight of all those rows.
template <typename Visit>
double EquationFitter::for_each_block(const Solution& solution, const Visit& visit) {
  double weight = 0.0;
  for (std::size_t place = 0; place < solution.segments; ++place) {
    const SegmentedRows::Segment& segment = rows_.segments[solution.first + place];
    for (Node& node : equation_.tree) {
      if (is_free(node))
        node.value = solution.values[place * equation_.values.size() + node.variable];
    }
    evaluator_.load(equation_.tree);
    const std::size_t end = segment.first + padded(segment.rows);
    for (std::size_t first = segment.first; first < end; first += evaluator_.block_rows()) {
      const std::size_t count = std::min(evaluator_.block_rows(), end - first);
      evaluator_.forward(first, count);
      arena_.start(count);
      const Block<double> formula(arena_, evaluator_.values(equation_.tree.size() - 1));
      visit(place, first, count, formula + arena_.column(rows_.data.offset.data() + first));
    }
    weight += segment.weight;
  }
  return weight;
}

void EquationFitter::profile(const Solution& solution) {
  predictor_.make_room(padded(rows_.data.rows));
  std::size_t end = 0;
  for_each_block(solution,
                 [&](std::size_t, std::size_t first, std::size_t count, Block<double> predictor) {
                   std::copy_n(predictor.values().data, count, predictor_.data() + first);
                   end = first + count;
                 });
  loss_->profile({predictor_.data(), rows_.segments[solution.first].first, end, kSmoothing});
}

void EquationFitter::add_products(std::size_t segment, std::size_t rows, const double* root_weights,
                                  const double* residual) {
  const Kernels<double>& kernels = kernels_of(rows_.data);
  const std::size_t count = equation_.values.size();
  evaluator_.backward(wanted_, root_weights);
  for (std::size_t value = 0; value < count; ++value)
    std::fill_n(slopes_.data() + value * kBlockRows, rows, 0.0);
  for (std::size_t node = 0; node < equation_.tree.size(); ++node) {
    if (!is_free(equation_.tree[node])) continue;
    const auto [values, factor] = evaluator_.slope(node);
    double* const slope = slopes_.data() + equation_.tree[node].variable * kBlockRows;
    if (std::isfinite(factor * arena_.dot(values, values))) {
      kernels.add_scaled(slope, factor, values, rows);
      continue;
    }
    // Where one step is infinite and the formula is not, as 1 / (1 + k / x) at 0, it is flat.
    for (std::size_t row = 0; row < rows; ++row) {
      if (std::isfinite(factor * values[row])) slope[row] += factor * values[row];
    }
  }
  columns_.back() = residual;
  for (std::size_t index = 0; index <= count; ++index) {
    kernels.dots(equations_.products(segment, index), columns_[index], columns_.data(), index + 1,
                 rows);
  }
  if (!family_.traits.has_own_level) return;
  kernels.dots(level_products_.data(), root_weights, columns_.data(), count, rows);
  level_products_.back() += arena_.dot(root_weights, root_weights);
}

// Where the loss sets its own level, only a slope's departure from its mean can change the fit.
// Such a loss has no groups.
void EquationFitter::centre_products() {
  constexpr double kRounding = 1e-13;
  std::vector<std::size_t> flat;
  for (std::size_t value = 0; value < equation_.values.size(); ++value) {
    double* const products = equations_.products(0, value);
    const double square = products[value];
    for (std::size_t other = 0; other <= value; ++other) {
      products[other] -= level_products_[value] * level_products_[other] / level_products_.back();
    }
    if (products[value] <= kRounding * square) flat.push_back(value);
  }
  for (const std::size_t value : flat) equations_.ignore(0, value);
}

// A group's value that rests on one row would fall back on the other groups' without it, and that
// misses by no more than the null model does.
void EquationFitter::leave_rows_out(std::size_t segment, std::size_t rows) {
  const SegmentedRows::Segment& own = rows_.segments[segment];
  const double most =
      rows_.segments.size() > 1 ? null_error_ * own.weight / static_cast<double>(own.rows) : kUnfit;
  for (std::size_t row = 0; row < rows; ++row) {
    const double leverage =
        leverage_scale_ * kept_.leverage(segment, own_.size(), columns_.data(), row) +
        shared_leverage_;
    left_out_rise_ += std::min(most, std::pow(columns_.back()[row], 2) *
                                         (std::pow(std::max(1e-3, 1.0 - leverage), -2) - 1.0));
  }
}

EquationFitter::Assessment EquationFitter::pass(const Solution& solution, Pose pose) {
  if (family_.has_own_parameters()) profile(solution);
  level_products_.assign(equation_.values.size() + 1, 0.0);
  if (pose != Pose::kNothing) equations_.reset(solution.segments, equation_.values.size());
  double total = 0.0;
  double penalty = 0.0;
  double working_weight = 0.0;  // Of the segment so far.
  worst_miss_ = 0.0;
  const double weight = for_each_block(solution, [&](std::size_t place, std::size_t first,
                                                     std::size_t count, Block<double> predictor) {
    const Block<double> prior = arena_.column(rows_.data.root_weights.data() + first);
    const Block<double> outcome = arena_.column(rows_.data.outcome.data() + first);
    Block<double> root_weights = prior;
    Block<double> residual = (outcome - predictor) * prior;
    if (family_.is_least_squares()) {
      total += arena_.dot(residual.values().data, residual.values().data);
    } else {
      const Block<double> about =
          pose == Pose::kAtOutcome ? loss_->first_guess(outcome)
          : pose == Pose::kAtNull
              ? arena_.column(rows_.data.offset.data() + first) + null_predictor_
              : predictor;
      const auto working = loss_->at(about, first);
      root_weights = working.root_weight * prior;
      residual = root_weights * (about - predictor);
      if (pose != Pose::kAtNull) residual = working.residual * prior + residual;
      total += working.loss.total(prior);
    }
    if (pose == Pose::kOntoPins) residual = residual * 0.0;
    if (pose != Pose::kNothing)
      add_products(place, count, root_weights.values().data, residual.values().data);
    if (pose == Pose::kLeavingOut) leave_rows_out(place, count);
    if (pin_weight_ == 0.0) return;
    working_weight += arena_.dot(root_weights.values().data, root_weights.values().data);
    const SegmentedRows::Segment& segment = rows_.segments[solution.first + place];
    if (first + count < segment.first + segment.rows) return;
    const double heavy = pin_weight_ * std::exchange(working_weight, 0.0);
    const double squares = pins_->measure(equation_.tree, solution.first + place);
    pins_->add_rows(equations_, place, heavy, wanted_, equation_.values.size());
    penalty += heavy * squares;
    worst_miss_ = std::max(worst_miss_, std::sqrt(squares));
  });
  auto [error, rate] = loss_->error(total / weight);
  if (pin_weight_ > 0) error += rate * penalty / weight;
  if (!std::isfinite(error)) return {kUnfit, 0.0};
  if (pose != Pose::kNothing && family_.traits.has_own_level) centre_products();
  if (pose != Pose::kNothing) hold_at_limits(solution);
  return {std::max(error, 0.0) / null_error_, rate / weight / null_error_};
}

// A value stays at its limit for as long as the data pulls it outwards.
void EquationFitter::hold_at_limits(const Solution& solution) {
  const std::size_t count = equation_.values.size();
  for (std::size_t value = 0; value < count; ++value) {
    const Interval limits = equation_.limits[value];
    if (!std::isfinite(limits.low) && !std::isfinite(limits.high)) continue;
    const bool differs = !solution.differs.empty() && solution.differs[value];
    double whole_pull = 0.0;
    for (std::size_t place = 0; place < solution.segments; ++place)
      whole_pull += equations_.pull(place, value);
    for (std::size_t place = 0; place < solution.segments; ++place) {
      const double pull = differs ? equations_.pull(place, value) : whole_pull;
      const double now = solution.values[place * count + value];
      if (pull < 0 ? now <= limits.low : now >= limits.high) equations_.ignore(place, value);
    }
  }
}

double EquationFitter::solve(const Solution& solution, bool linear_only, double damping) {
  own_.clear();
  shared_.clear();
  damping_.clear();
  for (std::size_t value = 0; value < is_linear_.size(); ++value) {
    const Interval limits = equation_.limits[value];
    const bool is_exact = is_linear_[value] && family_.is_least_squares() &&
                          !std::isfinite(limits.low) && !std::isfinite(limits.high);
    damping_.push_back(is_exact ? 0.0 : damping);
    if (linear_only && !is_linear_[value]) continue;
    (!solution.differs.empty() && solution.differs[value] ? own_ : shared_).push_back(value);
  }
  return equations_.solve(own_, shared_, damping_, steps_);
}

void EquationFitter::take_step(Solution& solution) const {
  for (std::size_t cell = 0; cell < steps_.size(); ++cell) {
    const Interval limits = equation_.limits[cell % equation_.limits.size()];
    solution.values[cell] =
        std::clamp(solution.values[cell] + steps_[cell], limits.low, limits.high);
  }
}

// Solves the linear values if that matters, and leaves the equations posed at the result.
EquationFitter::Assessment EquationFitter::settle(Solution& solution) {
  const Assessment before = pass(solution, Pose::kAtFit);
  if (!std::isfinite(before.error) ||
      before.rate * solve(solution, true, 0.0) <= 1e-3 * before.error)
    return before;
  unsettled_ = solution.values;
  take_step(solution);
  const Assessment after = pass(solution, Pose::kAtFit);
  if (after.error < before.error) return after;
  solution.values = unsettled_;
  return pass(solution, Pose::kAtFit);
}

double EquationFitter::fit(Solution& solution, const Effort& effort) {
  if (pins_ == nullptr) return descend(solution, effort);
  double error = fit_through_pins(solution, effort);
  Effort again = effort;
  again.cold = false;
  for (std::size_t pinned = 0; error < effort.useless_above && pin_excesses(solution); ++pinned) {
    error = pinned < kMostHeldPins ? fit_through_pins(solution, again) : kUnfit;
  }
  pins_->release();
  return error;
}

bool EquationFitter::pin_excesses(const Solution& solution) {
  bool any = false;
  for (std::size_t place = 0; place < solution.segments; ++place) {
    const Tree formula = equation_.with(solution.values.data() + place * equation_.values.size());
    any = pins_->pin_excess(formula, solution.first + place) || any;
  }
  return any;
}

// The last of the miss is closed by the steps that change the fit to the rows least.
double EquationFitter::fit_through_pins(Solution& solution, const Effort& effort) {
  if (pins_->empty()) return descend(solution, effort);
  pin_weight_ = kPinWeightInDescent;
  double error = descend(solution, effort);
  pin_weight_ = kPinWeightAtLast;
  const bool is_useful = error < effort.useless_above;
  for (int step = 0; is_useful && step <= kMostStepsOntoPins; ++step) {
    error = pass(solution, Pose::kOntoPins).error;
    if (!std::isfinite(error) || worst_miss_ < 1e-3 * kExactMiss * shapes_->spread) break;
    solve(solution, false, 0.0);
    take_step(solution);
  }
  pin_weight_ = 0.0;
  if (!is_useful || !std::isfinite(error)) return error;
  return worst_miss_ < kExactMiss * shapes_->spread ? error_of(solution) : kUnfit;
}

double EquationFitter::descend(Solution& solution, const Effort& effort) {
  // A correction to a value that is far off would lose every digit.
  for (std::size_t cell = 0; cell < solution.values.size() && effort.cold; ++cell) {
    const std::size_t value = cell % is_linear_.size();
    if (is_linear_[value] && equation_.limits[value].holds(0.0)) solution.values[cell] = 0.0;
  }
  Assessment now{kUnfit, 0.0};
  // A first fit can leave the family's range, as with a probability over 1. The null model cannot.
  for (const Pose first : {Pose::kAtOutcome, Pose::kAtNull}) {
    const bool needs_first =
        effort.cold && !family_.is_least_squares() && !family_.traits.has_own_level;
    if (needs_first && std::isfinite(pass(solution, first).error)) {
      solve(solution, true, 0.0);
      take_step(solution);
    }
    now = settle(solution);
    if (!needs_first || std::isfinite(now.error)) break;
  }
  double damping = kInitialDamping;
  for (int step = 0; step < effort.steps && std::isfinite(now.error) && damping < 1e10; ++step) {
    const double predicted = now.rate * solve(solution, false, 1e-9 * kInitialDamping);
    if (!(predicted > effort.tolerance * now.error) ||
        now.error - 1.2 * predicted > effort.useless_above)
      break;
    solve(solution, false, damping);
    trial_ = solution;
    take_step(trial_);
    std::swap(equations_, kept_);
    const Assessment next = settle(trial_);
    if (next.error < now.error) {
      solution.values.swap(trial_.values);
      now = next;
      damping /= 8;
    } else {
      std::swap(equations_, kept_);
      damping = std::max(12 * damping, 1e-7);
    }
  }
  return now.error;
}

double EquationFitter::squared_error(const Solution& solution) {
  double total = 0.0;
  const double weight = for_each_block(
      solution, [&](std::size_t, std::size_t first, std::size_t, Block<double> predictor) {
        const Block<double> miss =
            arena_.column(rows_.data.outcome.data() + first) - loss_->mean(predictor);
        total += miss.squared().total(arena_.column(rows_.data.root_weights.data() + first));
      });
  return std::isfinite(total) ? total / weight : kUnfit;
}

// What many groups share rests on all their rows alike.
double EquationFitter::optimism(const Solution& solution, double observations) {
  const Assessment whole = pass(solution, Pose::kAtFit);
  if (!(whole.error > 0) || !std::isfinite(whole.error)) return 1.0;
  solve(solution, false, 0.0);
  const bool has_own = solution.segments > 1 && !own_.empty();
  if (solution.segments == 1) own_.swap(shared_);
  equations_.solve(own_, {}, damping_, steps_);
  std::swap(equations_, kept_);
  shared_leverage_ = static_cast<double>(shared_.size()) / observations;
  const auto rows = static_cast<double>(rows_.segments.front().rows);
  leverage_scale_ = has_own ? 1.0 : rows / std::max(rows, family_.counted_rows);
  left_out_rise_ = 0.0;
  pass(solution, Pose::kLeavingOut);
  return 1.0 + whole.rate * left_out_rise_ / whole.error;
}

std::vector<double> EquationFitter::curvature(const Solution& solution) {
  const double rate = pass(solution, Pose::kAtFit).rate;
  solve(solution, false, 0.0);
  std::vector<double> each(solution.values.size());
  for (std::size_t place = 0; place < solution.segments; ++place) {
    for (std::size_t own = 0; own < own_.size(); ++own)
      each[place * is_linear_.size() + own_[own]] = rate * equations_.pivot(place, own);
  }
  return each;
}

std::vector<EquationFitter::Precision> EquationFitter::precisions(const Solution& solution) {
  const std::size_t count = equation_.values.size();
  const Solution first{0, 1, {solution.row(0), solution.row(0) + count}, {}};
  const double rate = pass(first, Pose::kAtFit).rate * rows_.segments.front().weight;
  own_.resize(count);
  std::iota(own_.begin(), own_.end(), 0);
  damping_.assign(count, 0.0);
  equations_.solve(own_, {}, damping_, steps_);
  std::vector<Precision> each;
  for (std::size_t value = 0; value < count; ++value)
    each.push_back({0.0, equations_.pivot(0, value) == 0.0});
  // The pivot of the last unknown allows for all the others.
  for (Precision& precision : each) {
    std::rotate(own_.begin(), own_.begin() + 1, own_.end());
    equations_.solve(own_, {}, damping_, steps_);
    precision.curvature = rate * equations_.pivot(0, count - 1);
  }
  return each;
}

std::vector<std::size_t> EquationFitter::redundant_values(const Solution& solution) {
  pass(solution, Pose::kAtFit);
  solve(solution, false, 0.0);
  std::stable_partition(shared_.begin(), shared_.end(),
                        [&](std::size_t value) { return is_linear_[value]; });
  equations_.solve(own_, shared_, damping_, steps_);
  std::vector<std::size_t> redundant;
  for (std::size_t place = 0; place < shared_.size(); ++place) {
    if (equations_.shared_pivot(own_.size(), place) == 0.0) redundant.push_back(shared_[place]);
  }
  return redundant;
}

}  // namespace legible
