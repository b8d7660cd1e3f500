#include "sums/suggester.h"

#include <algorithm>
#include <utility>

namespace legible::sums {

namespace {

constexpr std::size_t kMostSuggestions = 24;
constexpr int kMostOccurrencesInTerm = 3;
// With few predictors each is a parent, so that a product is found even if neither factor matters
// alone.
constexpr std::size_t kMostPredictorsToPair = 16;
// A step's work, in rows. Judging a pair's offers costs as much as adding up this many.
constexpr double kWorkPerStep = 6e5;
constexpr double kRowsPerPair = 2000;
constexpr std::size_t kLeastPairs = 60;
constexpr std::size_t kMostNewPairs = 600;
constexpr double kNatsPerWait = 1.0;

}  // namespace

Suggester::Suggester(const Design& design, std::vector<Term> evolved, Workers& workers,
                     Cancellation& cancellation)
    : design_(design),
      evolved_(std::move(evolved)),
      workers_(workers),
      cancellation_(cancellation) {
  while (scanners_.size() < workers.size()) scanners_.emplace_back(design);
}

void Suggester::forget() {
  memory_.clear();
  excluded_.clear();
}

void Suggester::update_parents(const Sum& sum, Scope scope) {
  std::map<std::uint64_t, Term> earlier = std::exchange(parents_, {});
  const auto add = [&](Term term) {
    const std::uint64_t hash = term.hash();
    if (parents_.count(hash) > 0) return;
    if (const auto known = earlier.find(hash); known != earlier.end()) term = known->second;
    if (design_.evaluate(term)) parents_.emplace(hash, std::move(term));
  };
  add({});
  if (scope != Scope::kProducts) return;
  for (const Term& term : sum.terms) add(term);
  for (const Term& term : evolved_) add(term);
  for (const Term& term : sum.terms) {
    for (std::size_t factor = 0; factor < term.factors.size(); ++factor) add(term.without(factor));
  }
  const std::vector<Predictor>& predictors = design_.predictors();
  for (std::size_t index = 0; index < predictors.size(); ++index) {
    const Predictor& predictor = predictors[index];
    const auto uses = [&](const Term& term) { return design_.uses(term, index); };
    if (predictors.size() > kMostPredictorsToPair &&
        std::none_of(sum.terms.begin(), sum.terms.end(), uses)) {
      continue;
    }
    if (!predictor.offers.empty()) add(Term{}.times(predictor.offers.front().factor));
    for (const std::size_t column : predictor.columns) {
      if (predictor.is_factor && predictor.columns.size() <= 4) {
        add(Term{}.times(levels_factor(index, {column})));
      }
    }
  }
}

std::vector<Suggester::Pair> Suggester::choose_pairs(Scope scope) const {
  const std::vector<Predictor>& predictors = design_.predictors();
  const bool may_multiply = design_.problem().spec.rules.operators.has(Op::kMultiply);
  std::vector<Pair> pairs;
  std::size_t unseen = 0;
  const auto known = [&](std::uint64_t parent, std::size_t predictor) {
    const auto found = memory_.find({parent, predictor});
    return found == memory_.end() ? nullptr : &found->second;
  };
  for (const auto& [hash, parent] : parents_) {
    const auto add = [&, hash = hash, parent = &parent](std::size_t predictor) {
      const Memory* const last = known(hash, predictor);
      // Among new pairs, those whose predictor does best alone come first.
      const Memory* const alone = known(0, predictor);
      const double priority =
          last != nullptr ? last->worth + kNatsPerWait * static_cast<double>(scans_ - last->scan)
                          : 1e9 + (alone != nullptr ? alone->worth : 1e6);
      pairs.push_back({parent, predictor, priority});
      unseen += last == nullptr ? 1 : 0;
    };
    if (!parent.factors.empty()) add(kNoPredictor);
    if (design_.occurrences(parent) >= kMostOccurrencesInTerm ||
        (!parent.factors.empty() && !may_multiply)) {
      continue;
    }
    for (std::size_t index = 0; index < predictors.size(); ++index) {
      if (predictors[index].n_bins > 1 && !design_.uses(parent, index)) add(index);
    }
  }
  if (scope != Scope::kProducts) return pairs;
  const auto affordable =
      static_cast<std::size_t>(kWorkPerStep / (static_cast<double>(design_.rows()) + kRowsPerPair));
  const std::size_t count = std::max(affordable, kLeastPairs) +
                            std::min(unseen, std::max(kMostNewPairs, predictors.size()));
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const Pair& a, const Pair& b) { return a.priority > b.priority; });
  pairs.resize(std::min(pairs.size(), count));
  return pairs;
}

std::size_t Suggester::transpose(const Solver& solver) {
  const std::size_t width = (solver.size() + kScanLanes) / kScanLanes * kScanLanes;
  const std::size_t rows = design_.data().rows;
  by_row_.make_room(width * rows);
  std::fill_n(by_row_.data(), width * rows, 0.0);
  std::vector<double> column(rows);
  for (std::size_t index = 0; index <= solver.size(); ++index) {
    std::copy_n(index < solver.size() ? solver.basis(index) : solver.residual(), rows,
                column.data());
    // Whitening this once more stands for whitening each column that is scanned.
    design_.clusters().whiten(solver.shared(), column.data());
    for (std::size_t row = 0; row < rows; ++row) by_row_.data()[row * width + index] = column[row];
  }
  return width;
}

std::vector<Term> Suggester::suggest(const Sum& sum, const Solver& solver, Scope scope) {
  update_parents(sum, scope);
  const std::vector<Pair> pairs = choose_pairs(scope);
  std::unordered_set<std::uint64_t> excluded = excluded_;
  for (const Term& term : sum.terms) excluded.insert(term.hash());
  const std::size_t width = transpose(solver);
  const ScanState state{sum, solver, by_row_.data(), width, excluded, scope};
  std::vector<std::vector<Suggestion>> found(pairs.size());
  workers_.for_each(pairs.size(), cancellation_, [&](std::size_t index, std::size_t worker) {
    found[index] = scanners_[worker].scan(state, *pairs[index].parent, pairs[index].predictor);
  });
  ++scans_;
  std::vector<Suggestion*> ranked;
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const double worth = found[index].empty() ? -1e3 : found[index].front().worth;
    memory_[{pairs[index].parent->hash(), pairs[index].predictor}] = {worth, scans_};
    for (Suggestion& one : found[index]) {
      if (std::isfinite(one.worth)) ranked.push_back(&one);
    }
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const Suggestion* a, const Suggestion* b) { return a->worth > b->worth; });
  std::vector<Term> terms;
  for (Suggestion* one : ranked) {
    if (terms.size() == kMostSuggestions) break;
    if (excluded.insert(one->term.hash()).second) terms.push_back(std::move(one->term));
  }
  return terms;
}

}  // namespace legible::sums
