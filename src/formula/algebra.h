#ifndef LEGIBLE_FORMULA_ALGEBRA_H
#define LEGIBLE_FORMULA_ALGEBRA_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "formula/term_sum.h"
#include "formula/tree.h"

namespace legible {

// Reads trees into a normal form, in which constants are folded, like terms and factors are
// collected, and operands have a fixed order. Forms live in an arena until clear().
class Algebra {
 public:
  using Id = std::uint32_t;
  static constexpr Id kOne = 0;

  // A form and its coefficient or, among the parts of a product, its exponent.
  struct Part {
    double weight;
    Id form;
  };

  // `op` is kAdd for a sum and kMultiply for a product, each of any number of parts.
  struct Form {
    Op op;
    bool reciprocal;  // Written `c / ...`, so its coefficient costs no nodes.
    std::uint32_t first_part;
    std::uint32_t part_count;
    std::uint32_t variable;   // The lowest one in it.
    std::uint32_t bulk;       // Roughly its size; it orders operands.
    double constant;          // Of a sum.
    std::uint64_t structure;  // A hash that ignores the values of constants.
    std::uint64_t hash;
  };

  // With `hoist_constants`, constants move outwards until they merge, as in
  // exp(x + 1) = e * exp(x). That leaves the fewest to tune, but is not how people write.
  // With `^` among the operators, it also collects the powers of a base: x * sqrt(x) = x^1.5.
  explicit Algebra(bool hoist_constants, const OpSet& operators = {})
      : hoist_constants_(hoist_constants), operators_(operators) {
    clear();
  }

  void clear();
  Part read(const Tree& tree, std::size_t root);

  // The terms that least squares should weigh, first the one that needs no coefficient in the
  // core. Terms that share a coefficient stay together as one sum.
  void read_terms(const TermSum& sum, std::vector<Part>& terms, double& intercept);

  // False once a constant has become infinite or undefined, or a form is too large to write.
  bool finite() const { return finite_; }

  const Form& form(Id id) const { return forms_[id]; }
  Part part(Id id, std::size_t index) const { return parts_[forms_[id].first_part + index]; }

  // Whether this part of a sum is written with no constant.
  bool is_bare(Part part) const;

 private:
  // A factor as a base to a constant power.
  struct Raised {
    Part base;
    double exponent;
  };

  bool has_constant_exponent(Id id) const {
    return forms_[id].op == Op::kPower && part(id, 1).form == kOne;
  }
  static double unit_if_close(double weight);
  static double cancelling_sum(double first, double second);
  double times(double first, double second);
  Part checked(Part part);
  Part variable(std::uint32_t index);
  Id add_form(Op op, std::size_t begin, double constant);
  void collect_like_parts(std::size_t begin);

  void gather_terms(const Tree& tree, std::size_t root, double sign, double& constant);
  void push_term(Part term, double& constant);
  void push_free_terms(Part term, double& intercept);
  std::size_t count_bare(Id sum) const;
  Part finish_sum(std::size_t begin, double constant);

  void gather_factors(const Tree& tree, std::size_t root, double exponent, double& coefficient);
  void push_factor(Part factor, double exponent, double& coefficient);
  bool merge_exponentials(std::size_t begin, double& coefficient);
  bool merge_roots(std::size_t begin, double& coefficient);
  Raised as_raised(Part factor) const;
  bool merge_powers(std::size_t begin, double& coefficient);
  Part finish_product(std::size_t begin, double coefficient);

  Part power(Part base, Part exponent);
  Part function(Op op, Part argument, Part second = {0.0, kOne});
  Part exponential(Part argument);
  Part logarithm(Part argument);
  Part wave(Op op, Part argument);
  Id call(Op op, Part argument, Part second = {0.0, kOne});

  bool hoist_constants_;
  OpSet operators_;
  bool finite_ = true;
  std::vector<Form> forms_;
  std::vector<Part> parts_;
  std::vector<Part> pending_;  // A stack of the parts of unfinished forms.
};

}  // namespace legible

#endif
