#include "search/strategy.h"

#include "formula/conversion.h"
#include "formula/simplifier.h"

namespace legible {

TermSum Strategy::on_search_scale(const Problem& problem, const Tree& core) {
  TermSum converted;
  core_to_search(problem.scaling, as_one_term(core), converted);
  return converted;
}

Tree Strategy::as_core(const Problem& problem, const TermSum& found) {
  TermSum converted;
  search_to_core(problem.scaling, found, converted);
  if (is_rescaled(problem.scaling, found.nodes)) {
    Simplifier simplifier(problem.spec.rules.operators);
    if (simplifier.read(converted)) simplifier.write(converted);
  }
  Tree core;
  write_core(converted, core);
  return core;
}

}  // namespace legible
