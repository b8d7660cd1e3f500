#include "search/tuned/guide.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {
constexpr std::size_t kVariablesTried = 16;
constexpr std::size_t kSubtreesTried = 12;
constexpr int kMostGrowth = 6;
constexpr double kLeastGrowth = 1.05;  // Of the gain, for each variable that joins.
// Enough to choose an insertion, which the race then judges on more.
constexpr std::size_t kRowsToScan = 256;
}  // namespace

template <typename T>
Guide<T>::Guide(const Dataset<T>& data, const Target& target, const Parts& parts)
    : data_(data),
      parts_(parts),
      fitter_(data, target, kRowsToScan),
      evaluator_(data, kRowsToScan) {
  multiplier_.make_room(evaluator_.block_rows());
  column_.make_room(evaluator_.block_rows());
}

// The formula changes by c * h * multiplier * (the number returned).
template <typename T>
double Guide<T>::prepare_multiplier(const TermSum& sum, Site site, std::size_t node) {
  const std::size_t rows = evaluator_.block_rows();
  const T* base = tuner_->root_weights();
  double factor = 1.0;
  if (site == Site::kAddend || site == Site::kFactor) {
    const auto slope = tuner_->evaluator().slope(node);
    const auto term = std::find_if(sum.terms.begin(), sum.terms.end(),
                                   [&](const TermSum::Term& one) { return one.root >= node; });
    base = slope.values;
    factor = slope.factor * term->coefficient;
  }
  if (site == Site::kNewProduct || site == Site::kFactor) {
    kernels_of(data_).weigh(multiplier_.data(), tuner_->evaluator().values(node), T{0}, base, rows);
  } else {
    std::copy_n(base, rows, multiplier_.data());
  }
  return factor;
}

// What an insertion needs for its coefficient to be a pure number.
template <typename T>
Unit Guide<T>::unit_at(const Tree& nodes, Site site, std::size_t node) const {
  const DimensionRepair* const repair = parts_.repair();
  if (repair == nullptr || site == Site::kFactor) return {};
  if (site == Site::kNewTerm) return repair->outcome();
  const Unit own = repair->unit_of(nodes, node);
  return site == Site::kAddend ? own : repair->outcome() / own;
}

template <typename T>
void Guide<T>::scan(const Tree& own, const Tree& donor, bool may_divide, const Unit& wanted,
                    Random& random) {
  const std::size_t rows = evaluator_.block_rows();
  const std::size_t variables = std::min<std::size_t>(parts_.variables().size(), kVariablesTried);
  const std::size_t first_variable = random.below(parts_.variables().size());
  const std::size_t others = random.chance(0.3) ? 0 : kSubtreesTried;
  best_.gain = {0.0, 0.0};
  double best_merit = 0.0;
  for (std::size_t attempt = 0; attempt < variables + others; ++attempt) {
    piece_.clear();
    const bool inverted = may_divide && attempt >= variables && random.chance(0.15);
    if (inverted) push_constant(piece_, 1.0);
    if (attempt < variables) {
      push_variable(piece_,
                    parts_.variables()[(first_variable + attempt) % parts_.variables().size()]);
    } else if (random.chance(0.5)) {
      parts_.push_random(piece_, 1 + random.below(2), random);
    } else {
      parts_.push_any(piece_, own, donor, random);
    }
    if (inverted) push_op(piece_, Op::kDivide);
    if (DimensionRepair* const repair = parts_.repair()) repair->conform(piece_, wanted, random);
    evaluator_.load(piece_);
    evaluator_.forward(0, rows);
    kernels_of(data_).weigh(column_.data(), evaluator_.values(piece_.size() - 1), T{0},
                            multiplier_.data(), rows);
    const NormalEquations::Gain gain = tuner_->gain(column_.data());
    const double merit = gain.error / static_cast<double>(piece_.size() + 3);
    if (merit > best_merit) {
      best_merit = merit;
      best_.gain = gain;
      best_.insertion = piece_;
    }
  }
}

template <typename T>
void Guide<T>::grow(Random& random) {
  const std::size_t rows = evaluator_.block_rows();
  const std::vector<std::size_t>& variables = parts_.variables();
  const std::size_t first = random.below(variables.size());
  const auto absorb = [&](const Tree& factor) {
    evaluator_.load(factor);
    evaluator_.forward(0, rows);
    kernels_of(data_).weigh(multiplier_.data(), evaluator_.values(factor.size() - 1), T{0},
                            multiplier_.data(), rows);
  };
  absorb(best_.insertion);
  for (int round = 0; round < kMostGrowth; ++round) {
    const double needed = kLeastGrowth * best_.gain.error;
    piece_.clear();
    for (std::size_t tried = 0; tried < std::min(variables.size(), kVariablesTried); ++tried) {
      const std::size_t variable = variables[(first + tried) % variables.size()];
      for (const Op op : {Op::kMultiply, Op::kDivide}) {
        if (!parts_.allows(op)) continue;
        kernels_of(data_).apply[index_of(op)](column_.data(), {multiplier_.data()},
                                              {data_.columns[variable].data()}, rows);
        const NormalEquations::Gain gain = tuner_->gain(column_.data());
        if (!(gain.error > std::max(needed, best_.gain.error))) continue;
        best_.gain = gain;
        piece_.assign(1, Node{1.0});
        push_variable(piece_, variable);
        push_op(piece_, op);
      }
    }
    if (piece_.empty()) return;
    absorb(piece_);
    push_subtree(best_.insertion, piece_, piece_.size() - 1);
    push_op(best_.insertion, Op::kMultiply);
  }
}

// s * (1 + c * h), s / (1 - c * h) and s * exp(c * h) agree to first order.
template <typename T>
void Guide<T>::insert_factor(const Tree& nodes, std::size_t node, double coefficient,
                             Random& random) {
  const double draw = random.uniform();
  const bool exponential = draw < 0.2 && parts_.allows(Op::kExp);
  const bool divided = draw > 0.7 && parts_.allows(Op::kDivide);
  push_subtree(piece_, nodes, node);
  push_constant(piece_, divided ? -coefficient : coefficient);
  push_subtree(piece_, best_.insertion, best_.insertion.size() - 1);
  push_op(piece_, Op::kMultiply);
  if (exponential) {
    push_op(piece_, Op::kExp);
  } else {
    push_constant(piece_, 1.0);
    push_op(piece_, Op::kAdd);
  }
  push_op(piece_, divided ? Op::kDivide : Op::kMultiply);
}

template <typename T>
bool Guide<T>::extend(TermSum& sum, const Tree& donor, bool grows, Random& random) {
  const double draw = random.uniform();
  const Site site = draw < 0.15   ? Site::kNewTerm
                    : draw < 0.35 ? Site::kNewProduct
                    : draw < 0.65 ? Site::kAddend
                                  : Site::kFactor;
  const std::size_t node = random.below(sum.nodes.size());
  tuner_ = &fitter_.approximate(sum, evaluator_.block_rows());
  if (!tuner_->linearise(sum, node)) return false;
  const double factor = prepare_multiplier(sum, site, node);
  scan(sum.nodes, donor, parts_.allows(Op::kDivide), unit_at(sum.nodes, site, node), random);
  if (grows && best_.gain.error > 0 && parts_.repair() == nullptr) grow(random);
  const double coefficient = best_.gain.coefficient / factor;
  if (coefficient == 0.0 || !std::isfinite(coefficient)) return false;

  piece_.clear();
  if (site == Site::kFactor) {
    insert_factor(sum.nodes, node, coefficient, random);
  } else {
    if (site != Site::kNewTerm) push_subtree(piece_, sum.nodes, node);
    push_subtree(piece_, best_.insertion, best_.insertion.size() - 1);
  }
  if (site == Site::kNewProduct) push_op(piece_, Op::kMultiply);
  if (site == Site::kAddend) {
    // A coefficient near 1 may well be 1, which saves two nodes.
    const bool plain = std::abs(std::log(std::abs(coefficient))) < 0.7 && random.chance(0.5);
    push_constant(piece_, plain ? std::copysign(1.0, coefficient) : coefficient);
    push_op(piece_, Op::kMultiply);
    push_op(piece_, Op::kAdd);
  }
  if (site == Site::kNewTerm || site == Site::kNewProduct) {
    sum.add_term(piece_, piece_.size() - 1, coefficient);
  } else {
    replace_subtree(sum, node, piece_, scratch_);
  }
  return true;
}

template class Guide<float>;
template class Guide<double>;

}  // namespace legible
