#ifndef LEGIBLE_ADMIT_SHAPE_ALGEBRA_H
#define LEGIBLE_ADMIT_SHAPE_ALGEBRA_H

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "formula/tree.h"

namespace legible {

// Formulas and their derivatives as sums of products of powers. Intervals alone cannot show that
// the slope of x^n / (k + x^n) is positive near zero; here its factors come out and its terms
// cancel.
class ShapeAlgebra {
 public:
  using Id = std::uint32_t;
  using Box = std::vector<Interval>;
  using Powers = std::map<Id, double>;          // The exponent of each atom.
  using Polynomial = std::map<Powers, double>;  // The coefficient of each product.

  // Formulas must be defined all over the box.
  explicit ShapeAlgebra(const Box& box) : whole_(box) {}

  // Variable k of the tree stands for inputs[k] if there are inputs, and else for itself.
  Polynomial read(const Tree& tree, std::size_t root, const std::vector<Polynomial>& inputs = {});
  Polynomial slope(const Polynomial& of, std::size_t variable);
  static Polynomial constant(double value);
  static Polynomial sum(Polynomial left, const Polynomial& right, double factor = 1.0);

  // Divided by the common factors that keep one sign, so that it has the same sign as before.
  Polynomial without_factors(const Polynomial& of);
  // With its brackets multiplied out, unless that takes too many terms.
  std::optional<Polynomial> expanded(const Polynomial& of) const;

  // Bounds that may be infinite. Call look_at() whenever the box changes.
  void look_at(const Box& box);
  Interval range(const Polynomial& of);

  const std::vector<std::size_t>& variables() const { return variables_; }
  // Whatever is raised to a power that need not be whole, and so may make a cusp at zero.
  const std::vector<Polynomial>& radicands() const { return radicands_; }

 private:
  // A step's slope is an impulse, and an impulse's slope is a jolt.
  enum class Kind : std::uint8_t { kVariable, kBracket, kCall, kImpulse, kJolt };
  struct Atom {
    Kind kind;
    Op op = Op::kConstant;
    std::size_t variable = 0;
    Polynomial left{};
    Polynomial right{};

    auto key() const { return std::tie(kind, op, variable, left, right); }
  };

  static Polynomial multiplied_out(const Polynomial& left, const Polynomial& right);
  static Polynomial divided(const Polynomial& of, const Powers& factor);
  Polynomial atom(Atom made);
  Polynomial as_one_product(const Polynomial& of);
  Polynomial product(const Polynomial& left, const Polynomial& right);
  Polynomial power(const Polynomial& base, double exponent);
  Polynomial apply(Op op, const Polynomial& left, const Polynomial& right);
  Polynomial slope_of_atom(Id id, std::size_t variable);
  Polynomial slope_by_operand(Id id, bool by_left);
  Interval range_of_atom(Id id);
  Interval whole_range_of_atom(Id id);

  const Box& whole_;
  const Box* box_ = &whole_;
  std::vector<Atom> atoms_;
  std::vector<std::optional<Interval>> ranges_;
  std::map<std::pair<Id, std::size_t>, Polynomial> slopes_;
  std::vector<std::size_t> variables_;
  std::vector<Polynomial> radicands_;
};

}  // namespace legible

#endif
