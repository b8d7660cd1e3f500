#include "formula/algebra.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "support/random.h"

namespace legible {

namespace {

constexpr double kLargestWholeExponent = 64.0;
constexpr double kLargestHoistedExponent = 20.0;
// Powers of powers could multiply out to more nodes than a tree can hold.
constexpr double kLargestBulk = 12000.0;

double whole_power(double base, double exponent) {
  if (exponent == 1.0 || base == 1.0) return base;
  return exponent == -1.0 ? 1.0 / base : std::pow(base, exponent);
}

double unit_if_close(double weight) {
  return same_magnitude(weight, 1.0) ? std::copysign(1.0, weight) : weight;
}

// What is left of two numbers that cancel to within rounding is zero.
double cancelling_sum(double first, double second) {
  const double sum = first + second;
  return std::abs(sum) < 1e-15 * std::abs(first) ? 0.0 : sum;
}

}  // namespace

void Algebra::clear() {
  forms_.assign(1, {Op::kConstant, false, 0, 0, std::numeric_limits<Id>::max(), 1, 0.0, 0, 0});
  parts_.clear();
  pending_.clear();
  finite_ = true;
}

bool Algebra::is_bare(Part part) const {
  return std::abs(part.weight) == 1.0 && !forms_[part.form].reciprocal;
}

Algebra::Part Algebra::checked(Part part) {
  finite_ = finite_ && std::isfinite(part.weight);
  return {unit_if_close(part.weight), part.weight == 0.0 ? kOne : part.form};
}

Algebra::Part Algebra::read(const Tree& tree, std::size_t root) {
  const Node& node = tree[root];
  const std::size_t begin = pending_.size();
  if (node.op == Op::kConstant) return checked({node.value, kOne});
  if (node.op == Op::kVariable) {
    const std::uint64_t hash = scramble(node.variable + kGoldenGamma);
    forms_.push_back({Op::kVariable, false, 0, 0, node.variable, 1, 0.0, hash, hash});
    return {1.0, static_cast<Id>(forms_.size() - 1)};
  }
  if (is_sum(node.op)) {
    double constant = 0.0;
    gather_terms(tree, root, 1.0, constant);
    return finish_sum(begin, constant);
  }
  if (is_product(node.op) || node.op == Op::kSquare) {
    double coefficient = 1.0;
    gather_factors(tree, root, 1.0, coefficient);
    return finish_product(begin, coefficient);
  }
  if (node.op == Op::kProtectedDivide || node.op == Op::kProtectedLog) {
    return checked({std::numeric_limits<double>::quiet_NaN(), kOne});  // They obey no algebra.
  }
  const Part left = read(tree, left_of(tree, root));
  if (node.op == Op::kNegate) return {-left.weight, left.form};
  if (node.op == Op::kPower) return power(left, read(tree, root - 1));
  return function(node.op, left);
}

// Moves the pending parts from `begin` on into a new form.
Algebra::Id Algebra::add_form(Op op, std::size_t begin, double constant) {
  finite_ = finite_ && std::isfinite(constant);
  Form made{op,
            op == Op::kMultiply,
            static_cast<std::uint32_t>(parts_.size()),
            static_cast<std::uint32_t>(pending_.size() - begin),
            std::numeric_limits<Id>::max(),
            1,
            constant,
            index_of(op) + (constant == 0.0 ? 0 : kOpCount),
            index_of(op) + bits_of(constant + 0.0)};
  double bulk = 1.0;
  for (std::size_t index = begin; index < pending_.size(); ++index) {
    const Part part = pending_[index];
    const Form& inner = forms_[part.form];
    const bool structural = op == Op::kMultiply || is_bare(part);
    finite_ = finite_ && std::isfinite(part.weight);
    made.reciprocal = made.reciprocal && part.weight < 0;
    made.variable = std::min(made.variable, inner.variable);
    bulk += inner.bulk * (op == Op::kMultiply ? std::abs(part.weight) : 1.0);
    made.shape = hash_combine(made.shape, inner.shape ^ (structural ? bits_of(part.weight) : 0));
    made.hash = hash_combine(made.hash, inner.hash ^ bits_of(part.weight));
    parts_.push_back(part);
  }
  finite_ = finite_ && bulk < kLargestBulk;
  made.bulk = finite_ ? static_cast<std::uint32_t>(bulk) : 1;
  pending_.resize(begin);
  forms_.push_back(made);
  return static_cast<Id>(forms_.size() - 1);
}

void Algebra::collect_like_parts(std::size_t begin) {
  std::sort(pending_.data() + begin, pending_.data() + pending_.size(), [&](Part left, Part right) {
    const Form& a = forms_[left.form];
    const Form& b = forms_[right.form];
    return std::tie(a.reciprocal, a.bulk, a.variable, a.shape, a.hash) <
           std::tie(b.reciprocal, b.bulk, b.variable, b.shape, b.hash);
  });
  std::size_t kept = begin;
  for (std::size_t index = begin; index < pending_.size();) {
    Part merged = pending_[index++];
    while (index < pending_.size() &&
           forms_[pending_[index].form].hash == forms_[merged.form].hash) {
      merged.weight = cancelling_sum(merged.weight, pending_[index++].weight);
    }
    if (merged.weight != 0.0) pending_[kept++] = {unit_if_close(merged.weight), merged.form};
  }
  pending_.resize(kept);
}

// ---- Sums

void Algebra::gather_terms(const Tree& tree, std::size_t root, double sign, double& constant) {
  if (is_sum(tree[root].op)) {
    gather_terms(tree, left_of(tree, root), sign, constant);
    gather_terms(tree, root - 1, tree[root].op == Op::kAdd ? sign : -sign, constant);
  } else {
    const Part term = read(tree, root);
    push_term({sign * term.weight, term.form}, constant);
  }
}

std::size_t Algebra::count_bare(Id sum) const {
  std::size_t count = 0;
  for (std::size_t index = 0; index < forms_[sum].part_count; ++index) {
    count += is_bare(part(sum, index)) ? 1 : 0;
  }
  return count;
}

// An inner sum is multiplied out unless that would take more constants.
void Algebra::push_term(Part term, double& constant) {
  const Form& inner = forms_[term.form];
  if (term.form == kOne) {
    constant = cancelling_sum(constant, term.weight);
  } else if (inner.op == Op::kAdd && (is_bare(term) || count_bare(term.form) <= 1)) {
    constant = cancelling_sum(constant, term.weight * inner.constant);
    for (std::size_t index = 0; index < inner.part_count; ++index) {
      const Part piece = part(term.form, index);
      pending_.push_back({term.weight * piece.weight, piece.form});
    }
  } else {
    pending_.push_back(term);
  }
}

Algebra::Part Algebra::finish_sum(std::size_t begin, double constant) {
  collect_like_parts(begin);
  if (pending_.size() == begin) return checked({constant, kOne});
  const Part first = pending_[begin];
  if (pending_.size() == begin + 1 && constant == 0.0) {
    pending_.pop_back();
    return checked(first);
  }
  const Part* const bare = std::find_if(pending_.data() + begin, pending_.data() + pending_.size(),
                                        [&](Part term) { return is_bare(term); });
  double scale = hoist_constants_ ? first.weight : std::copysign(1.0, first.weight);
  if (bare != pending_.data() + pending_.size()) scale = bare->weight;
  for (std::size_t index = begin; index < pending_.size(); ++index) {
    pending_[index].weight = unit_if_close(pending_[index].weight / scale);
  }
  return checked({scale, add_form(Op::kAdd, begin, constant / scale)});
}

void Algebra::push_free_terms(Part term, double& intercept) {
  const Form inner = forms_[term.form];
  if (inner.op != Op::kAdd) {
    push_term(term, intercept);
    return;
  }
  intercept += term.weight * inner.constant;
  const bool grouped = count_bare(term.form) > 1;
  const auto shares = [&](Part piece) {
    return grouped && is_bare(piece) && forms_[piece.form].op != Op::kAdd;
  };
  for (std::size_t index = 0; index < inner.part_count; ++index) {
    const Part piece = part(term.form, index);
    if (!shares(piece)) push_free_terms({term.weight * piece.weight, piece.form}, intercept);
  }
  const std::size_t begin = pending_.size();
  for (std::size_t index = 0; index < inner.part_count; ++index) {
    if (shares(part(term.form, index))) pending_.push_back(part(term.form, index));
  }
  const Part group = finish_sum(begin, 0.0);
  if (group.form != kOne) pending_.push_back({term.weight * group.weight, group.form});
}

void Algebra::read_terms(const TermSum& sum, std::vector<Part>& terms, double& intercept) {
  intercept = sum.intercept;
  for (const TermSum::Term& term : sum.terms) {
    const Part inner = read(sum.nodes, term.root);
    push_free_terms({term.coefficient * inner.weight, inner.form}, intercept);
  }
  collect_like_parts(0);
  terms.assign(pending_.begin(), pending_.end());
  pending_.clear();
}

// ---- Products

void Algebra::gather_factors(const Tree& tree, std::size_t root, double exponent,
                             double& coefficient) {
  const Op op = tree[root].op;
  if (is_product(op)) {
    gather_factors(tree, left_of(tree, root), exponent, coefficient);
    gather_factors(tree, root - 1, op == Op::kMultiply ? exponent : -exponent, coefficient);
  } else if (op == Op::kSquare) {
    gather_factors(tree, root - 1, 2.0 * exponent, coefficient);
  } else {
    push_factor(read(tree, root), exponent, coefficient);
  }
}

void Algebra::push_factor(Part factor, double exponent, double& coefficient) {
  coefficient *= whole_power(factor.weight, exponent);
  if (forms_[factor.form].op == Op::kMultiply) {
    for (std::size_t index = 0; index < forms_[factor.form].part_count; ++index) {
      const Part piece = part(factor.form, index);
      pending_.push_back({exponent * piece.weight, piece.form});
    }
  } else if (factor.form != kOne) {
    pending_.push_back({exponent, factor.form});
  }
}

// exp(a)^2 / exp(b) = exp(2 * a - b)
bool Algebra::merge_exponentials(std::size_t begin, double& coefficient) {
  const std::size_t end = pending_.size();
  double count = 0.0;
  for (std::size_t index = begin; index < end; ++index) {
    if (forms_[pending_[index].form].op == Op::kExp) count += std::abs(pending_[index].weight);
  }
  if (count < 2.0) return false;
  double constant = 0.0;
  for (std::size_t index = begin; index < end; ++index) {
    const Part factor = pending_[index];
    if (forms_[factor.form].op != Op::kExp) continue;
    const Part argument = part(factor.form, 0);
    push_term({factor.weight * argument.weight, argument.form}, constant);
    pending_[index].weight = 0.0;
  }
  push_factor(exponential(finish_sum(end, constant)), 1.0, coefficient);
  return true;
}

// sqrt(a)^2 = a, and sqrt(a) / sqrt(b) = sqrt(a / b)
bool Algebra::merge_roots(std::size_t begin, double& coefficient) {
  const std::size_t end = pending_.size();
  std::size_t count = 0;
  for (std::size_t index = begin; index < end; ++index) {
    const Part factor = pending_[index];
    if (forms_[factor.form].op != Op::kSqrt) continue;
    ++count;
    if (std::fmod(factor.weight, 2.0) == 0.0) {
      pending_[index].weight = 0.0;
      push_factor(part(factor.form, 0), factor.weight / 2.0, coefficient);
      return true;
    }
  }
  if (count < 2) return false;
  double inner_coefficient = 1.0;
  for (std::size_t index = begin; index < end; ++index) {
    const Part factor = pending_[index];
    if (forms_[factor.form].op != Op::kSqrt) continue;
    push_factor(part(factor.form, 0), factor.weight, inner_coefficient);
    pending_[index].weight = 0.0;
  }
  push_factor(function(Op::kSqrt, finish_product(end, inner_coefficient)), 1.0, coefficient);
  return true;
}

Algebra::Part Algebra::finish_product(std::size_t begin, double coefficient) {
  do {
    collect_like_parts(begin);
  } while (finite_ && (merge_exponentials(begin, coefficient) || merge_roots(begin, coefficient)));
  if (pending_.size() == begin) return checked({coefficient, kOne});
  const Part first = pending_[begin];
  if (pending_.size() == begin + 1 && first.weight == 1.0) {
    pending_.pop_back();
    return checked({coefficient, first.form});
  }
  return checked({coefficient, add_form(Op::kMultiply, begin, 0.0)});
}

// ---- Functions

Algebra::Id Algebra::call(Op op, Part argument) {
  pending_.push_back(argument);
  return add_form(op, pending_.size() - 1, 0.0);
}

Algebra::Part Algebra::power(Part base, Part exponent) {
  const std::size_t begin = pending_.size();
  double coefficient = 1.0;
  if (exponent.form == kOne) {
    const double value = exponent.weight;
    if (base.form == kOne) return checked({std::pow(base.weight, value), kOne});
    if (value == std::round(value) && std::abs(value) <= kLargestWholeExponent) {
      push_factor(base, value, coefficient);
      return finish_product(begin, coefficient);
    }
    if (hoist_constants_) {
      coefficient = std::pow(std::abs(base.weight), value);
      base.weight = std::copysign(1.0, base.weight);
    }
  } else if (base.form == kOne && base.weight == 1.0) {
    return base;
  }
  pending_.push_back(base);
  pending_.push_back(exponent);
  return checked({coefficient, add_form(Op::kPower, begin, 0.0)});
}

// exp(2 * log(a) + b + 1) = e * a^2 * exp(b)
Algebra::Part Algebra::exponential(Part argument) {
  if (argument.form == kOne) return checked({std::exp(argument.weight), kOne});
  const Form inner = forms_[argument.form];
  const std::size_t count = inner.op == Op::kAdd ? inner.part_count : 1;
  const auto term_at = [&](std::size_t index) {
    const Part term = inner.op == Op::kAdd ? part(argument.form, index) : Part{1.0, argument.form};
    return Part{unit_if_close(argument.weight * term.weight), term.form};
  };
  const auto cancels = [&](Part term) {
    return forms_[term.form].op == Op::kLog && term.weight == std::round(term.weight) &&
           std::abs(term.weight) <= kLargestWholeExponent;
  };
  const double offset = argument.weight * inner.constant;
  const bool hoisted = hoist_constants_ && offset != 0.0 && std::abs(offset) < kLargestHoistedExponent;
  double coefficient = hoisted ? std::exp(offset) : 1.0;
  const std::size_t factors = pending_.size();
  bool changed = hoisted;
  for (std::size_t index = 0; index < count; ++index) {
    if (!cancels(term_at(index))) continue;
    push_factor(part(term_at(index).form, 0), term_at(index).weight, coefficient);
    changed = true;
  }
  if (!changed) return {1.0, call(Op::kExp, argument)};
  const std::size_t terms = pending_.size();
  for (std::size_t index = 0; index < count; ++index) {
    if (!cancels(term_at(index))) pending_.push_back(term_at(index));
  }
  push_factor(exponential(finish_sum(terms, hoisted ? 0.0 : offset)), 1.0, coefficient);
  return finish_product(factors, coefficient);
}

Algebra::Part Algebra::logarithm(Part argument) {
  if (forms_[argument.form].op == Op::kExp && argument.weight == 1.0) return part(argument.form, 0);
  if (!hoist_constants_ || std::abs(argument.weight) == 1.0) return {1.0, call(Op::kLog, argument)};
  const std::size_t begin = pending_.size();
  double constant = std::log(std::abs(argument.weight));
  push_term(logarithm({std::copysign(1.0, argument.weight), argument.form}), constant);
  return finish_sum(begin, constant);
}

Algebra::Part Algebra::function(Op op, Part argument) {
  if (argument.form == kOne) return checked({apply_op(op, argument.weight, 0.0), kOne});
  const double sign = std::copysign(1.0, argument.weight);
  const double magnitude = std::abs(argument.weight);
  const Op inner = forms_[argument.form].op;
  switch (op) {
    case Op::kExp:
      return exponential(argument);
    case Op::kLog:
      return logarithm(argument);
    case Op::kSin:
    case Op::kTanh:
      return {sign, call(op, {magnitude, argument.form})};
    case Op::kCos:
      return {1.0, call(op, {magnitude, argument.form})};
    case Op::kAbs:
      if (inner == Op::kAbs || inner == Op::kExp || inner == Op::kSqrt) {
        return {magnitude, argument.form};
      }
      return {magnitude, call(op, {1.0, argument.form})};
    default:
      if (!hoist_constants_) return {1.0, call(op, argument)};
      return {std::sqrt(magnitude), call(op, {sign, argument.form})};
  }
}

}  // namespace legible
