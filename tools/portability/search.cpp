// Whole searches, with both strategies.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "check.h"
#include "formula/printer.h"
#include "search/paper/strategy.h"
#include "search/run.h"
#include "search/tuned/strategy.h"
#include "support/random.h"

namespace legible::portability {

namespace {

struct Front {
  std::vector<std::string> formulas;
  double least_share = 1.0;  // Of the variance left unexplained.
};

// Searches for y = 3 * a * sin(b) + 2.
Front search(bool published, InstructionSet instruction_set, std::size_t threads) {
  std::vector<double> a;
  std::vector<double> b;
  std::vector<double> y;
  Request request;
  Random random(1);
  for (std::uint32_t row = 0; row < 200; ++row) {
    a.push_back(random.uniform(1, 5));
    b.push_back(random.uniform(1, 5));
    y.push_back(3 * a.back() * std::sin(b.back()) + 2);
    request.training.rows.push_back({row, 1.0});
  }
  request.training.columns = request.validation.columns = {{a.data()}, {b.data()}};
  request.training.outcome = request.validation.outcome = {y.data()};
  for (const Op op : {Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kSin, Op::kExp}) {
    request.spec.rules.operators.add(op);
  }
  request.spec.rules.max_size = 20;
  request.spec.penalty = {1, 0, 0, 0};
  request.spec.instruction_set = instruction_set;
  request.spec.scaling.rescale = !published;
  request.make_strategy = published ? make_paper_strategy : make_tuned_strategy;
  request.settings.population = 200;
  request.settings.generations = request.settings.patience = 40;
  request.settings.demote_duplicates = true;
  request.threads = threads;
  request.max_seconds = 600;

  Front front;
  const Outcome outcome = run_nsgp(std::move(request));
  for (const Candidate& candidate : outcome.candidates) {
    front.formulas.push_back(print_formula(candidate.formula, {"a", "b"}));
    front.least_share = std::min(front.least_share, candidate.training.share);
  }
  return front;
}

}  // namespace

void check_search(InstructionSet instruction_set) {
  for (const bool published : {false, true}) {
    const std::string name = published ? "the paper's search" : "the default search";
    const Front alone = search(published, instruction_set, 1);
    expect(alone.least_share < 1e-12, name + " finds an exact law");
    expect(search(published, instruction_set, 3).formulas == alone.formulas,
           name + " is the same on three threads");
  }
}

}  // namespace legible::portability
