#include "sums/stepwise.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "formula/conversion.h"
#include "sums/constants.h"
#include "sums/suggester.h"
#include "sums/writing.h"

namespace legible::sums {

namespace {

constexpr std::size_t kMostTerms = 25;
// How many terms are added beyond the best sum, in case they pay together.
constexpr std::size_t kTermsOfPatience = 3;
constexpr std::size_t kMostSteps = 120;
// Without a sum that is the best of its length so far. Swaps and the rounding of knots can
// otherwise undo each other.
constexpr std::size_t kStepsOfPatience = 6;
constexpr std::size_t kMostTrials = 5;
constexpr double kRowsForCurves = 500;
constexpr double kNatsOfSpareTerm = 3.0;
constexpr double kLeastNats = 0.05;
// Of the error. On many rows, smaller gains could keep a sum swapping for long.
constexpr double kLeastSwapShare = 1e-3;
constexpr std::size_t kNoTerm = kNoPredictor;

// Adds a term, drops one, or does both.
struct Move {
  const Term* added = nullptr;
  std::size_t dropped = kNoTerm;
  double description = kUnfit;  // As the working problem predicts it.
};

// Whether two terms differ only in sets of levels that overlap in part. Their coefficients would
// tie one level's effect to the sum of two others'.
bool has_crossing_sets(const std::vector<Term>& terms) {
  std::multimap<std::pair<std::uint64_t, std::size_t>, std::set<std::uint32_t>> sets;
  for (const Term& term : terms) {
    for (const Factor& factor : term.factors) {
      if (factor.basis != Basis::kLevels) continue;
      std::set<std::uint32_t> own;
      for (const Node& node : factor.tree) {
        if (node.op == Op::kVariable) own.insert(node.variable);
      }
      const std::pair key{term.hash() - factor.hash, factor.predictor};
      for (auto [other, end] = sets.equal_range(key); other != end; ++other) {
        const std::set<std::uint32_t>& levels = other->second;
        const auto shared = static_cast<std::size_t>(std::count_if(
            own.begin(), own.end(), [&](std::uint32_t level) { return levels.count(level) > 0; }));
        if (shared > 0 && shared < std::min(own.size(), levels.size())) return true;
      }
      sets.emplace(key, std::move(own));
    }
  }
  return false;
}

// A nearly constant number times a set of levels is that set's shift in disguise. It is a slope
// only beside the set itself.
bool has_disguised_shift(const std::vector<Term>& terms) {
  return std::any_of(terms.begin(), terms.end(), [&](const Term& term) {
    const auto is_shift = [&](const Term& other) { return other.hash() == term.mimicked; };
    return term.mimicked != 0 && std::none_of(terms.begin(), terms.end(), is_shift);
  });
}

// Whether a search that has come this far may yet overtake another.
bool is_close(double description, double other) {
  return description < other + 0.1 * std::abs(other) + 3.0;
}

class Stepwise {
 public:
  Stepwise(const Design& design, const std::vector<Term>& evolved, bool has_log_link,
           Workers& workers, Cancellation& cancellation)
      : design_(design),
        spec_(design.problem().spec),
        workers_(workers),
        cancellation_(cancellation),
        suggester_(design, evolved, workers, cancellation),
        solver_(std::make_unique<Solver>(design)),
        spare_(std::make_unique<Solver>(design)),
        bends_(spec_.rules.shapes) {
    // Points and bounds are met by the final fit.
    bends_.points.clear();
    bends_.bounds = kWholeLine;
    const double mean = design.problem().final_target.null_intercept;
    start_.has_log_link = has_log_link;
    start_.intercept = !spec_.family.intercept ? 0.0 : has_log_link ? std::log(mean) : mean;
    const auto rows =
        static_cast<std::size_t>(std::min(spec_.observations, double(design.data().rows)));
    most_terms_ = std::min(kMostTerms, std::max<std::size_t>(rows / 2, 2) - 1);
    best_.resize(most_terms_ + 1);
  }

  // Lines and levels are searched first and apart, as an early curve or product can hide them.
  // Returns the shortest description.
  double search_lines() {
    add_required();
    if (solver_->fit(start_)) search_from(start_, Scope::kLines);
    return overall_best().description;
  }

  std::vector<Sum> search_all() {
    const Sum linear = overall_best();
    if (!std::isfinite(linear.description)) return {};
    const double shortest = search_apart(start_, Scope::kProducts).description;
    // An early product can also hide the curves of its variables, which takes many rows to tell.
    if (spec_.observations >= kRowsForCurves && design_.predictors().size() > 1) {
      search_apart(search_apart(linear, Scope::kCurves), Scope::kProducts);
    } else if (linear.terms.size() > 1 && is_close(linear.description, shortest)) {
      search_from(linear, Scope::kProducts);
    }
    // Until its threshold is tuned, a step may seem worse than a curve that then hides it.
    const double without_step = overall_best().description;
    if (adopt(linear) && grow(Scope::kSteps, linear.terms.size() < most_terms_) &&
        current_.description < without_step + kNatsOfSpareTerm) {
      search_from(Sum(current_), Scope::kProducts);
    }
    swap_within_best();
    share_curves();
    // The last term may only make up for a constant or an exponent that was never tuned.
    const std::size_t length = overall_best().terms.size();
    for (std::size_t fewer = 0; fewer < std::min<std::size_t>(length, 2); ++fewer) {
      const Sum& sum = best_[length - fewer];
      if (!std::isfinite(sum.description) || !adopt(sum)) continue;
      for (int round = 0; round < 2 && !cancellation_.requested(); ++round) tune(current_.terms);
    }
    return std::move(best_);
  }

 private:
  const Sum& overall_best() const {
    return *std::min_element(best_.begin(), best_.end(), [](const Sum& a, const Sum& b) {
      return a.description < b.description;
    });
  }

  // A search that the sums found so far do not hold back. Returns its own best.
  Sum search_apart(const Sum& start, Scope scope) {
    const std::vector<Sum> earlier = std::exchange(best_, std::vector<Sum>(best_.size()));
    search_from(start, scope);
    Sum found = overall_best();
    for (const Sum& sum : earlier) record(sum);
    return std::isfinite(found.description) ? found : start;
  }

  void add_required() {
    for (const std::vector<std::size_t>& columns : spec_.rules.uses) {
      const std::size_t index = design_.score().sources()[columns.front()].predictor;
      const Predictor& predictor = design_.predictors()[index];
      if (!predictor.is_factor && predictor.offers.empty()) continue;
      Term term = Term{}.times(predictor.is_factor ? levels_factor(index, {columns.back()})
                                                   : predictor.offers.front().factor);
      if (start_.terms.size() == most_terms_ || !design_.evaluate(term)) continue;
      start_.terms.push_back(term);
      start_.coefficients.push_back(0.0);
      required_.push_back(index);
    }
  }

  bool has_allowed_form(const Sum& sum) const {
    const auto is_used = [&](std::size_t predictor) {
      return std::any_of(sum.terms.begin(), sum.terms.end(),
                         [&](const Term& term) { return design_.uses(term, predictor); });
    };
    if (!std::all_of(required_.begin(), required_.end(), is_used)) return false;
    if (sum.terms.empty()) return true;
    const OpSet& operators = spec_.rules.operators;
    const bool has_signs = operators.has(Op::kAdd) && operators.has(Op::kSubtract);
    if ((sum.terms.size() > 1 && !has_signs) || has_crossing_sets(sum.terms) ||
        has_disguised_shift(sum.terms))
      return false;
    Sum distinct = sum;
    for (std::size_t term = 0; term < sum.terms.size(); ++term) {
      distinct.coefficients[term] = sum.terms[term].scale * static_cast<double>(term + 2);
    }
    Conditions conditions(design_.score().sources());
    const Tree core = conditions.core_of(whole_formula(distinct, spec_.family.intercept));
    return FeatureCounter().count(core).size <= spec_.rules.max_size &&
           OperatorLists(spec_.rules.operators).cover(core);
  }

  bool has_shapes(const Sum& sum) const {
    if (bends_.bends.empty()) return true;
    TermSum raw;
    core_to_raw(design_.problem().scaling, whole_formula(sum, spec_.family.intercept), raw);
    Tree formula;
    write_formula(raw, formula);
    return proves_shapes(bends_, formula, kExactMiss);
  }

  void record(const Sum& sum) {
    Sum& rival = best_[sum.terms.size()];
    if (sum.description < rival.description && has_shapes(sum)) rival = sum;
  }

  // A sum that was fitted once may fail again, as a loss's own parameters start elsewhere.
  [[nodiscard]] bool adopt(Sum sum) {
    if (!spare_->fit(sum)) return false;
    make_current(std::move(sum));
    return true;
  }

  // The spare solver has just fitted it.
  void make_current(Sum sum) {
    std::swap(solver_, spare_);
    current_ = std::move(sum);
    record(current_);
  }

  // Fits the trial, and makes it the current sum if its description is below `bar`.
  bool accept(Sum& trial, double bar) {
    if (has_disguised_shift(trial.terms) || !fit_trial(trial) || !(trial.description < bar))
      return false;
    make_current(trial);
    return true;
  }

  // The coefficients that it inherits may be out of the family's range.
  bool fit_trial(Sum& trial) {
    if (!spare_->fit(trial)) {
      if (spec_.family.is_least_squares() && !trial.has_log_link) return false;
      std::fill(trial.coefficients.begin(), trial.coefficients.end(), 0.0);
      trial.intercept = start_.intercept;
      if (!spare_->fit(trial)) return false;
    }
    return has_shapes(trial);
  }

  Sum after(const Move& move) const {
    Sum trial = current_;
    if (move.dropped != kNoTerm) {
      const auto place = static_cast<std::ptrdiff_t>(move.dropped);
      trial.terms.erase(trial.terms.begin() + place);
      trial.coefficients.erase(trial.coefficients.begin() + place);
    }
    if (move.added != nullptr) {
      trial.terms.push_back(*move.added);
      trial.coefficients.push_back(0.0);
    }
    return trial;
  }

  // Each number is taken to matter as little as it could.
  double price_of(const Sum& sum) const {
    const Score& score = design_.score();
    std::set<std::uint64_t> tuned;
    for (const Term& term : sum.terms) {
      for (const Factor& factor : term.factors) {
        if (factor.is_tunable() || std::any_of(factor.tree.begin(), factor.tree.end(), is_free)) {
          tuned.insert(factor.hash);
        }
      }
    }
    return score.of_structure(linear_predictor(sum, true), current_.fit.error) +
           static_cast<double>(sum.terms.size() + tuned.size()) *
               score.of_number(0.0, current_.fit.error);
  }

  Move estimated(Move move, double gain, double price) const {
    const Sum trial = after(move);
    if (has_allowed_form(trial)) {
      move.description = current_.description - solver_->nats(gain) + price_of(trial) - price;
    }
    return move;
  }

  // For each term its addition, and then its best swap.
  std::vector<Move> moves_with(std::vector<Term>& terms) {
    std::vector<Move> moves(2 * terms.size());
    const double price = price_of(current_);
    workers_.for_each(terms.size(), cancellation_, [&](std::size_t index, std::size_t /*worker*/) {
      Term& term = terms[index];
      if (!design_.evaluate(term)) return;
      AlignedBuffer<double> weighted;
      weighted.make_room(design_.rows());
      std::vector<double> along(solver_->size());
      const Projection column =
          solver_->project(term.values->data(), weighted.data(), along.data());
      if (current_.terms.size() < most_terms_) {
        moves[2 * index] = estimated({&term}, Solver::gain_of_adding(column), price);
      }
      std::vector<std::pair<double, std::size_t>> losses;
      for (std::size_t old = 0; old < current_.terms.size(); ++old) {
        losses.emplace_back(-solver_->gain_of_swapping(old, column), old);
      }
      std::sort(losses.begin(), losses.end());
      losses.resize(std::min<std::size_t>(losses.size(), 2));
      for (const auto& [loss, old] : losses) {
        const Move swap = estimated({&term, old}, -loss, price);
        if (swap.description < moves[2 * index + 1].description) moves[2 * index + 1] = swap;
      }
    });
    for (const Term& term : terms) {
      if (!term.values) suggester_.exclude(term);
    }
    return moves;
  }

  // Tries the moves in the order of their promise, and makes the one that proves best.
  bool make_best(std::vector<Move> moves, double bar) {
    std::stable_sort(moves.begin(), moves.end(),
                     [](const Move& a, const Move& b) { return a.description < b.description; });
    moves.resize(std::min(moves.size(), bends_.bends.empty() ? kMostTrials : 4 * kMostTrials));
    Sum best;
    const Term* added = nullptr;
    bool is_posed = false;
    for (const Move& move : moves) {
      if (!(move.description < std::min(bar, best.description - 0.5))) break;
      if (cancellation_.requested()) break;
      Sum trial = after(move);
      const bool is_fitted = fit_trial(trial);
      is_posed = is_fitted && trial.description < best.description;
      // Such a term leans on a few rows, or breaks a shape.
      const double hoped = current_.description - move.description;
      if (move.added != nullptr &&
          (!is_fitted || (hoped > 2.0 && trial.description > current_.description + 2.0))) {
        suggester_.exclude(*move.added);
      }
      if (!is_posed) continue;
      best = std::move(trial);
      added = move.added;
    }
    if (!(best.description < bar)) return false;
    if (is_posed) {
      make_current(std::move(best));
    } else if (!adopt(std::move(best))) {
      return false;
    }
    if (added != nullptr) tune({*added});
    return true;
  }

  // A swap can change a factor in one term only.
  bool is_shared(const Factor& factor) const {
    return std::count_if(current_.terms.begin(), current_.terms.end(),
                         [&](const Term& term) { return term.has(factor); }) > 1;
  }

  // Rounding a knot may cost a little.
  void tune(const std::vector<Term>& given) {
    // They may be the current sum's, which changes below.
    const std::vector<Term> terms(given.begin(), given.end());
    std::set<std::uint64_t> seen;
    for (const Term& term : terms) {
      for (const Factor& factor : term.factors) {
        const bool is_power = factor.basis == Basis::kRoot || factor.basis == Basis::kReciprocal;
        const bool may_change = factor.is_tunable() || is_power || is_shared(factor);
        if (!may_change || !seen.insert(factor.hash).second) continue;
        std::optional<Sum> trial = retuned(design_, *solver_, current_, factor);
        Sum& rival = best_[current_.terms.size()];
        const bool is_recorded = rival.description >= current_.description - 1e-9;
        if (trial &&
            accept(*trial, current_.description +
                               (factor.is_step() || factor.is_kinked() ? kNatsForRounding : 0.0)) &&
            is_recorded)
          rival = current_;
      }
    }
  }

  // Drops a term if that gives the best sum of its length, with a description below `bar`.
  bool drop(double bar) {
    if (current_.terms.empty()) return false;
    std::vector<Move> moves;
    const double price = price_of(current_);
    for (std::size_t term = 0; term < current_.terms.size(); ++term) {
      moves.push_back(estimated({nullptr, term}, solver_->gain_of_dropping(term), price));
    }
    return make_best(moves,
                     std::min(best_[current_.terms.size() - 1].description - kLeastNats, bar));
  }

  // A swap comes first unless adding a term gains far more.
  bool grow(Scope scope, bool may_add) {
    std::vector<Term> terms = suggester_.suggest(current_, *solver_, scope);
    std::vector<Move> additions;
    std::vector<Move> swaps;
    double most_added = 0.0;
    for (const Move& move : moves_with(terms)) {
      (move.dropped == kNoTerm ? additions : swaps).push_back(move);
      if (move.dropped == kNoTerm) {
        most_added = std::max(most_added, current_.description - move.description);
      }
    }
    const double least = std::max({0.5 + kLeastNats, may_add ? most_added / 2 : 0.0,
                                   kLeastSwapShare * design_.score().likelihood().rows() / 2});
    return make_best(swaps, current_.description - least) ||
           (may_add && make_best(additions, kUnfit));
  }

  // The best sum was often reached by dropping terms, so that its own swaps were never tried. Their
  // gains are only estimates, so near misses are fitted too.
  void swap_within_best() {
    suggester_.forget();
    bool has_moved = adopt(overall_best()) && !current_.terms.empty();
    for (std::size_t step = 0; has_moved && step < kStepsOfPatience; ++step) {
      std::vector<Term> terms = suggester_.suggest(current_, *solver_, Scope::kProducts);
      std::vector<Move> swaps;
      for (const Move& move : moves_with(terms)) {
        if (move.dropped == kNoTerm) continue;
        swaps.push_back({move.added, move.dropped, move.description - kNatsOfSpareTerm});
      }
      has_moved = make_best(swaps, current_.description - kLeastNats);
    }
  }

  // Curves of one variable that were tuned apart may do as well as one, which a swap of single
  // terms does not find.
  void share_curves() {
    if (!adopt(overall_best())) return;
    for (std::size_t step = 0; step < kStepsOfPatience && share_one_curve(); ++step) {
    }
  }

  bool share_one_curve() {
    std::map<std::uint64_t, Factor> curves;
    for (const Term& term : current_.terms) {
      for (const Factor& factor : term.factors) {
        if (factor.basis < Basis::kAbove && factor.basis != Basis::kEvolved) {
          curves.emplace(factor.hash, factor);
        }
      }
    }
    Sum best;
    for (const auto& [hash, old] : curves) {
      for (const auto& [other, kept] : curves) {
        if (other == hash || kept.predictor != old.predictor || cancellation_.requested()) continue;
        std::optional<Sum> trial = replaced(design_, current_, old, kept);
        if (!trial || !has_allowed_form(*trial) || !fit_trial(*trial)) continue;
        std::optional<Sum> tuned = retuned(design_, *spare_, *trial, kept);
        if (tuned && has_allowed_form(*tuned) && fit_trial(*tuned) &&
            tuned->description < trial->description)
          trial = tuned;
        if (trial->description < best.description) best = std::move(*trial);
      }
    }
    return best.description < current_.description - kLeastNats && adopt(std::move(best));
  }

  void search_from(const Sum& start, Scope scope) {
    suggester_.forget();
    if (!adopt(start)) return;
    double shortest = current_.description;
    std::size_t best_length = current_.terms.size();
    double tuned_at = current_.fit.error;
    std::vector<double> lowest(best_.size(), kUnfit);
    std::size_t last_step = kStepsOfPatience;
    for (std::size_t step = 0; step < last_step && !cancellation_.requested(); ++step) {
      const std::size_t length = current_.terms.size();
      const bool may_add = length < std::min(most_terms_, best_length + kTermsOfPatience);
      if (current_.fit.error < kExactError) break;
      // Terms that prove unusable make room for other suggestions.
      const std::size_t excluded = suggester_.count_excluded();
      const bool has_moved = drop(current_.description) || grow(scope, may_add);
      if (!has_moved && (!may_add || suggester_.count_excluded() == excluded)) break;
      // Constants that were tuned amid more noise are too rough now.
      if (scope != Scope::kLines && current_.fit.error < 0.7 * tuned_at) {
        tune(current_.terms);
        tuned_at = current_.fit.error;
      }
      if (current_.description < shortest) {
        shortest = current_.description;
        best_length = current_.terms.size();
      }
      if (double& low = lowest[current_.terms.size()]; current_.description < low - kLeastNats) {
        low = current_.description;
        last_step = std::min(step + 1 + kStepsOfPatience, kMostSteps);
      }
    }
    while (drop(kUnfit)) {
    }
  }

  const Design& design_;
  const Specification& spec_;
  Workers& workers_;
  Cancellation& cancellation_;
  Suggester suggester_;
  std::unique_ptr<Solver> solver_;  // Has fitted the current sum.
  std::unique_ptr<Solver> spare_;
  Shapes bends_;
  std::vector<std::size_t> required_;  // Predictors.
  std::size_t most_terms_ = 0;
  Sum start_;
  Sum current_;
  std::vector<Sum> best_;
};

}  // namespace

std::vector<Sum> select_terms(const Design& design, const std::vector<Term>& evolved,
                              bool tries_log_link, Workers& workers, Cancellation& cancellation) {
  Stepwise direct(design, evolved, false, workers, cancellation);
  const double of_lines = direct.search_lines();
  std::vector<Sum> sums = direct.search_all();
  if (!tries_log_link) return sums;
  // A growth inside exp() would overflow just outside the rows.
  std::vector<Term> tame;
  std::copy_if(evolved.begin(), evolved.end(), std::back_inserter(tame), [](const Term& term) {
    const Tree& tree = term.factors.front().tree;
    return std::none_of(tree.begin(), tree.end(),
                        [](const Node& node) { return node.op == Op::kExp; });
  });
  Stepwise linked(design, tame, true, workers, cancellation);
  if (!is_close(linked.search_lines(), of_lines)) return sums;
  for (Sum& sum : linked.search_all()) sums.push_back(std::move(sum));
  return sums;
}

}  // namespace legible::sums
