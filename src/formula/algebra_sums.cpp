// The rules of Algebra for sums.
#include <algorithm>
#include <cmath>

#include "formula/algebra.h"

namespace legible {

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
      pending_.push_back({times(term.weight, piece.weight), piece.form});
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
    if (!shares(piece)) push_free_terms({times(term.weight, piece.weight), piece.form}, intercept);
  }
  const std::size_t begin = pending_.size();
  for (std::size_t index = 0; index < inner.part_count; ++index) {
    if (shares(part(term.form, index))) pending_.push_back(part(term.form, index));
  }
  const Part group = finish_sum(begin, 0.0);
  if (group.form != kOne) pending_.push_back({times(term.weight, group.weight), group.form});
}

void Algebra::read_terms(const TermSum& sum, std::vector<Part>& terms, double& intercept) {
  intercept = sum.intercept;
  for (const TermSum::Term& term : sum.terms) {
    const Part inner = read(sum.nodes, term.root);
    push_free_terms({times(term.coefficient, inner.weight), inner.form}, intercept);
  }
  collect_like_parts(0);
  terms.assign(pending_.begin(), pending_.end());
  pending_.clear();
}

}  // namespace legible
