// The row loops of the commonest losses, each fused into one pass. Like kernel_math.h, this is
// compiled once for each instruction set.
#ifndef LEGIBLE_FORMULA_KERNEL_LOSSES_H
#define LEGIBLE_FORMULA_KERNEL_LOSSES_H

#include "formula/kernel_math.h"
#include "formula/kernels.h"

namespace legible {
namespace {

template <typename T>
struct Losses {
  using M = Math<T, kRowMultiple * sizeof(float)>;
  using V = typename M::Vector;

  // Each gives a row's loss, and sets its root weight and residual, as in Loss::Working.
  struct Logit {
    // Probabilities stop one rounding error short of 0 and 1.
    static constexpr T kFarthest = static_cast<T>(M::kFractionBits) * T{0.6931472F};
    static LEGIBLE_INLINE V of(V predictor, V outcome, T /*none*/, V& root, V& residual) {
      const V side = outcome * T{2} - T{1};
      const V lead = predictor * side;
      const V held = choose(lead > kFarthest, M::all(kFarthest),
                            choose(lead < -kFarthest, M::all(-kFarthest), lead));
      const V root_odds = M::exp(held * T{-0.5});
      const V inverse_chance = root_odds * root_odds + T{1};
      root = root_odds / inverse_chance;
      residual = root_odds * side;
      return M::log(inverse_chance) * T{2};
    }
  };
  struct LogCount {
    static LEGIBLE_INLINE V of(V predictor, V outcome, T /*none*/, V& root, V& residual) {
      constexpr T kLeast = -Precision<T>::kNormalExponent * T{0.75};
      root = M::exp(choose(predictor < kLeast, M::all(kLeast), predictor) * T{0.5});
      const V inverse = T{1} / root;
      const V miss = outcome - root * root;
      residual = miss * inverse;
      const V ratio = choose(outcome > T{0}, outcome * inverse * inverse, M::all(1));
      return (outcome * M::log(ratio) - miss) * T{2};
    }
  };
  struct Student {
    static LEGIBLE_INLINE V of(V predictor, V outcome, T precision, V& root, V& residual) {
      const V miss = outcome - predictor;
      const V spread = miss * miss * precision + T{1};
      root = vector_sqrt(T{4} / T{3} / spread);
      residual = root * miss;
      return M::log(spread);
    }
  };

  template <typename Row>
  static LEGIBLE_TARGET double pose(T* root_weights, T* residuals, const T* predictor,
                                    const T* outcome, const T* prior, T parameter,
                                    std::size_t rows) {
    V total{};
    for (std::size_t row = 0; row < rows; row += M::kLanes) {
      V root;
      V residual;
      const V loss =
          Row::of(M::load(predictor + row), M::load(outcome + row), parameter, root, residual);
      const V own = M::load(prior + row);
      store(root_weights + row, root * own);
      store(residuals + row, residual * own);
      total = total + loss * own * own;
    }
    std::array<T, M::kLanes> lanes{};
    store(lanes.data(), total);
    double sum = 0.0;
    for (const T lane : lanes) sum += lane;
    return sum;
  }
};

}  // namespace
}  // namespace legible

#endif
