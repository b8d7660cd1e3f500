#ifndef LEGIBLE_SEARCH_TUNED_GUIDE_H
#define LEGIBLE_SEARCH_TUNED_GUIDE_H

#include <cstddef>

#include "fit/fitter.h"
#include "search/tuned/parts.h"

namespace legible {

// Mutation guided by the residual. It linearises a formula around one node and then tries many
// insertions there, each for the price of a few dot products, keeping the one that best explains
// the residual.
template <typename T>
class Guide {
 public:
  Guide(const Dataset<T>& data, const Target& target, const Parts& parts);

  // Returns false if it found nothing to insert. The coefficients of `sum` must be fitted. If
  // it `grows`, the insertion is then multiplied and divided by variables for as long as that
  // gains.
  bool extend(TermSum& sum, const Tree& donor, bool grows, Random& random);

 private:
  // With s the subtree at the node, h the insertion and c its coefficient:
  enum class Site : std::uint8_t {
    kNewTerm,     // ... + c * h
    kNewProduct,  // ... + c * s * h
    kAddend,      // s + c * h
    kFactor,      // s * (1 + c * h)
  };

  struct Choice {
    NormalEquations::Gain gain{0.0, 0.0};
    Tree insertion;
  };

  double prepare_multiplier(const TermSum& sum, Site site, std::size_t node);
  void scan(const Tree& own, const Tree& donor, bool may_divide, const Unit& wanted,
            Random& random);
  void grow(Random& random);
  Unit unit_at(const Tree& nodes, Site site, std::size_t node) const;
  void insert_factor(const Tree& nodes, std::size_t node, double coefficient, Random& random);

  const Dataset<T>& data_;
  const Parts& parts_;
  Fitter<T> fitter_;
  Tuner<T>* tuner_ = nullptr;  // Linearised at the formula in hand.
  Evaluator<T> evaluator_;
  AlignedBuffer<T> multiplier_;
  AlignedBuffer<T> column_;
  Choice best_;
  Tree piece_;
  Tree scratch_;
};

}  // namespace legible

#endif
