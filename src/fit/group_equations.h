#ifndef LEGIBLE_FIT_GROUP_EQUATIONS_H
#define LEGIBLE_FIT_GROUP_EQUATIONS_H

#include <algorithm>
#include <cstddef>
#include <vector>

namespace legible {

// Normal equations for groups that share some unknowns and have others of their own. Each group's
// own are eliminated first, so the work is linear in the groups.
class GroupEquations {
 public:
  void reset(std::size_t groups, std::size_t unknowns);
  // As in NormalEquations: a column's products with columns 0 to `index`; the residual is last.
  double* products(std::size_t group, std::size_t index) {
    return &products_[(group * side_ + index) * side_];
  }
  // The residual's product with a column, which says which way that unknown should move.
  double pull(std::size_t group, std::size_t index) const { return at(group, side_ - 1, index); }
  // Takes a column out of one group's equations.
  void ignore(std::size_t group, std::size_t index);

  // Solves for the `own` and the `shared` unknowns, each with its `damping`, and returns the fall
  // in the sum of squares. `steps` gets a row of all the unknowns for each group.
  double solve(const std::vector<std::size_t>& own, const std::vector<std::size_t>& shared,
               const std::vector<double>& damping, std::vector<double>& steps);
  // After solve(): what is left of an own column's square, beside the earlier ones.
  double pivot(std::size_t group, std::size_t own) const {
    return reduced_[(group * order_.size() + own) * order_.size() + own];
  }
  // The same for a shared column, beside every own one too.
  double shared_pivot(std::size_t own, std::size_t shared) const {
    return pivot(groups_, own + shared);
  }
  // After solve(): the leverage of a row of the `columns` on its group's own unknowns.
  double leverage(std::size_t group, std::size_t own, const double* const* columns,
                  std::size_t row);

 private:
  double at(std::size_t group, std::size_t a, std::size_t b) const {
    return products_[(group * side_ + std::max(a, b)) * side_ + std::min(a, b)];
  }

  std::size_t groups_ = 0;
  std::size_t side_ = 0;
  std::vector<double> products_;
  std::vector<std::size_t> order_;
  std::vector<double> reduced_;  // An upper triangle for each group, and one for what they share.
  std::vector<double> diagonal_;
  std::vector<double> solution_;
};

}  // namespace legible

#endif
