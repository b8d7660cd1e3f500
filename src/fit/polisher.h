#ifndef LEGIBLE_FIT_POLISHER_H
#define LEGIBLE_FIT_POLISHER_H

#include <optional>
#include <vector>

#include "fit/model_fitter.h"

namespace legible {

// Turns what the search found into the shortest form that the data supports. A result that the gate
// refuses has an infinite description. Each worker owns one.
class Polisher {
 public:
  Polisher(const FinishingContext& at, ModelFitter& fitter);

  // Tunes a model from the search, and rounds its numbers if it fits exactly.
  Polished polish(const Filling& found);
  // Drops and rounds whatever the data does not support, one step at a time.
  Polished shorten(Polished best);
  // Rewrites it as a person would, and fixes the numbers that the data cannot tell from others.
  Polished present(Polished polished);
  // Each choice of the values that groups share which was tried on the way to the best, best first.
  std::vector<Polished> choose_sharing(const Polished& start);

 private:
  struct Trial {
    Model model;
    bool warm;
  };

  Polished judge(Model model, double error);
  Polished polish_core(Model model);
  void round_constants(Model& model, double allowed);
  bool may_drop_intercept(const Polished& from, std::size_t hole) const;
  std::vector<Trial> simpler_models(const Polished& from) const;
  Polished try_simpler(Trial trial, const Polished& best);

  FinishingContext at_;
  ModelFitter& fitter_;
  bool needs_intercept_;
};

}  // namespace legible

#endif
