#include "formula/algebra.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "support/bits.h"
#include "support/random.h"

namespace legible {

namespace {

// Powers of powers could multiply out to more nodes than a tree can hold.
constexpr double kLargestBulk = 12000.0;
constexpr std::uint64_t kShapeOfConstant = 18;

}  // namespace

double Algebra::unit_if_close(double weight) {
  return same_magnitude(weight, 1.0) ? std::copysign(1.0, weight) : weight;
}

// What is left of two numbers that cancel to within rounding is zero.
double Algebra::cancelling_sum(double first, double second) {
  const double sum = first + second;
  return std::abs(sum) < 1e-15 * std::abs(first) ? 0.0 : sum;
}

void Algebra::clear() {
  forms_.assign(1, {Op::kConstant, false, 0, 0, std::numeric_limits<Id>::max(), 1, 0.0, 0, 0});
  parts_.clear();
  pending_.clear();
  finite_ = true;
}

bool Algebra::is_bare(Part part) const {
  return std::abs(part.weight) == 1.0 && !forms_[part.form].reciprocal;
}

// An underflow must not pass for a factor of zero, which would make a term vanish.
double Algebra::times(double first, double second) {
  finite_ = finite_ && (std::isnormal(first * second) || first == 0.0 || second == 0.0);
  return first * second;
}

Algebra::Part Algebra::checked(Part part) {
  finite_ = finite_ && std::isfinite(part.weight);
  return {unit_if_close(part.weight), part.weight == 0.0 ? kOne : part.form};
}

Algebra::Part Algebra::read(const Tree& tree, std::size_t root) {
  const Node& node = tree[root];
  const std::size_t begin = pending_.size();
  switch (entry_of(node.op).identities) {
    case Identities::kLeaf:
      return node.op == Op::kConstant ? checked({node.value, kOne}) : variable(node.variable);
    case Identities::kSum: {
      double constant = 0.0;
      gather_terms(tree, root, 1.0, constant);
      return finish_sum(begin, constant);
    }
    case Identities::kProduct: {
      double coefficient = 1.0;
      gather_factors(tree, root, 1.0, coefficient);
      return finish_product(begin, coefficient);
    }
    case Identities::kOpaque:
      return checked({std::numeric_limits<double>::quiet_NaN(), kOne});
    default:
      const Part left = read(tree, left_of(tree, root));
      return is_binary(node.op) ? function(node.op, left, read(tree, root - 1))
                                : function(node.op, left);
  }
}

Algebra::Part Algebra::variable(std::uint32_t index) {
  const std::uint64_t hash = scramble(index + kGoldenGamma);
  forms_.push_back({Op::kVariable, false, 0, 0, index, 1, 0.0, hash, hash});
  return {1.0, static_cast<Id>(forms_.size() - 1)};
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
            index_of(op) + (constant == 0.0 ? 0 : kShapeOfConstant),
            index_of(op) + bits_of(constant + 0.0)};
  double bulk = 1.0;
  for (std::size_t index = begin; index < pending_.size(); ++index) {
    const Part part = pending_[index];
    const Form& inner = forms_[part.form];
    const bool structural = op == Op::kMultiply || is_bare(part);
    finite_ = finite_ && (std::isnormal(part.weight) || part.form == kOne);
    made.reciprocal = made.reciprocal && part.weight < 0;
    made.variable = std::min(made.variable, inner.variable);
    bulk += inner.bulk * (op == Op::kMultiply ? std::abs(part.weight) : 1.0);
    made.structure =
        hash_combine(made.structure, inner.structure ^ (structural ? bits_of(part.weight) : 0));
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
    return std::tie(a.reciprocal, a.bulk, a.variable, a.structure, a.hash) <
           std::tie(b.reciprocal, b.bulk, b.variable, b.structure, b.hash);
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

}  // namespace legible
