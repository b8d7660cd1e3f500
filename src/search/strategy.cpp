#include "search/strategy.h"

#include <algorithm>

#include "formula/conversion.h"
#include "formula/simplifier.h"

namespace legible {

std::optional<Filling> Strategy::from_stored(const Problem& problem, const Tree& stored) {
  std::optional<Filling> model =
      problem.is_plain() ? Filling{{as_one_term(stored)}} : unpack_filling(problem.pattern, stored);
  if (!model) return model;
  for (TermSum& hole : model->holes) core_to_search(problem.scaling, TermSum(hole), hole);
  for (std::size_t named = 0; named < model->named.size(); ++named) {
    const Interval limits = problem.pattern.named[named].limits;
    model->named[named] = std::clamp(model->named[named], limits.low, limits.high);
  }
  return model;
}

Tree Strategy::to_stored(const Problem& problem, const Filling& model) {
  Filling converted = on_core_scale(problem.scaling, model);
  if (!problem.is_plain()) return pack_filling(converted);
  TermSum& sum = converted.holes.front();
  if (is_rescaled(problem.scaling, model.holes.front().nodes)) {
    Simplifier simplifier(problem.spec.rules.operators);
    if (simplifier.read(sum)) simplifier.write(sum);
  }
  Tree core;
  write_core(sum, core);
  return core;
}

}  // namespace legible
