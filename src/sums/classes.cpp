#include "sums/classes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "fit/prior.h"
#include "formula/conversion.h"
#include "formula/natural.h"
#include "formula/printer.h"
#include "sums/softmax.h"
#include "sums/stepwise.h"

namespace legible::sums {

namespace {

using Cell = ClassSums::Cell;

constexpr std::size_t kMostSharedTerms = 25;
constexpr std::size_t kMostCells = 150;
constexpr std::size_t kMostLines = 200;
constexpr std::size_t kMostSpareTerms = 48;
constexpr int kMostMoves = 200;
// How many additions are made beyond the best table, in case they pay together.
constexpr int kMovesOfPatience = 2;
constexpr int kMostPasses = 2;
constexpr double kNatsToFit = 0.02;
constexpr double kNatsToConverge = 1e-10;
constexpr double kNatsOfRivals = 8.0;
// How much larger than under the prior a coefficient of the likeliest fit may be.
constexpr double kMostCellGrowth = 1.35;

// For each term but the constant, the places of its cells.
std::map<std::size_t, std::vector<std::size_t>> cells_by_term(const ClassSums& sums) {
  std::map<std::size_t, std::vector<std::size_t>> places;
  for (std::size_t cell = 0; cell < sums.cells.size(); ++cell) {
    if (sums.cells[cell].term > 0) places[sums.cells[cell].term].push_back(cell);
  }
  return places;
}

// The numbers inside a term are held, so they get the few digits that the term needs.
std::optional<Term> with_short_numbers(const Design& design, const Term& term) {
  for (int digits = 3; digits <= 15; digits += 2) {
    Term rounded;
    for (const Factor& factor : term.factors) {
      Tree tree = factor.tree;
      for (Node& node : tree) {
        if (is_free(node) && !factor.is_kinked() && factor.basis < Basis::kAbove) {
          node.value = round_to_digits(node.value, digits);
        }
      }
      rounded = rounded.times(factor_from(factor.basis, factor.predictor, tree, factor.constant));
    }
    const auto is_near = [&](double a, double b) {
      return std::abs(a - b) < 0.05 * term.departure;
    };
    if (design.evaluate(rounded) &&
        std::equal(term.values->data(), term.values->data() + design.data().rows,
                   rounded.values->data(), is_near)) {
      return rounded;
    }
  }
  return std::nullopt;
}

// Floating selection, as in stepwise.cpp, among the terms that it has been offered.
class JointSelection {
 public:
  JointSelection(const Design& design, const Score& score, std::size_t classes,
                 Cancellation& cancellation)
      : design_(design),
        score_(score),
        classes_(classes),
        cancellation_(cancellation),
        solver_(design, score, terms_, classes) {
    terms_.emplace_back();
    design.evaluate(terms_.front());
    terms_.front().departure = 0.0;
    worths_.push_back(-kUnfit);
    for (std::size_t of = 1; of < classes; ++of) current_.cells.push_back({0, of});
    adopt(current_);
  }

  const std::vector<Term>& terms() const { return terms_; }
  const std::map<std::size_t, ClassSums>& best_by_size() const { return best_; }
  const ClassSums& current() const { return current_; }
  const Softmax& solver() const { return solver_; }

  void offer(Term term) {
    const auto [known, is_new] = places_.try_emplace(term.hash(), terms_.size());
    if (is_new) {
      terms_.push_back(std::move(term));
      worths_.push_back(-kUnfit);
    }
    if (design_.evaluate(terms_[known->second]) && terms_[known->second].departure > 0) {
      worths_[known->second] = kUnfit;
    }
  }

  // Ends at the best table so far.
  void improve() {
    for (double& worth : worths_) worth = worth > -kUnfit ? kUnfit : worth;
    ClassSums best = current_;
    for (int move = 0, wasted = 0; move < kMostMoves && !cancellation_.requested(); ++move) {
      if (!drop() && (++wasted > kMovesOfPatience || !grow())) break;
      if (current_.description < best.description - kNatsToFit) {
        best = current_;
        wasted = 0;
      }
    }
    adopt(best);
    forget_spare_terms();
  }

  // Its terms, each with the coefficient 1.
  TermSum union_of(const ClassSums& sums) const {
    Sum all;
    for (const auto& [term, cells] : cells_by_term(sums)) {
      all.terms.push_back(terms_[term]);
      all.coefficients.push_back(terms_[term].scale);
    }
    return linear_predictor(all, true);
  }

  // The terms are spelt once, and each then names its classes.
  double price_of_structure(const ClassSums& sums, double error) const {
    const TermSum all = union_of(sums);
    const auto numbers = std::count_if(all.nodes.begin(), all.nodes.end(), is_free);
    return score_.of_structure(all, error) + price_of_sets(sums) +
           static_cast<double>(numbers) * score_.of_number(0.0, error);
  }

  double price_of_sets(const ClassSums& sums) const {
    double price = 0.0;
    for (const auto& [term, cells] : cells_by_term(sums)) price += price_of_set(cells.size());
    return price;
  }

 private:
  // It makes no difference which class a full row of the table leaves out.
  double price_of_set(std::size_t count) const {
    if (count == 0) return 0.0;
    return std::log(static_cast<double>(classes_ - 1)) +
           (count + 1 == classes_ ? 0.0 : Score::of_set(count, classes_));
  }

  bool fit(ClassSums& sums) {
    if (!solver_.fit(sums, kNatsToFit)) return false;
    const auto [width, of_effects] = score_.of_effects(sums.fit);
    sums.prior_width = width;
    sums.price = price_of_structure(sums, sums.fit.error) + of_effects;
    sums.description = score_.length(sums.price, sums.fit.error, sums.fit.optimism);
    return std::isfinite(sums.description);
  }

  double best_of_size(std::size_t cells) const {
    const auto known = best_.find(cells);
    return known == best_.end() ? kUnfit : known->second.description;
  }

  void keep(const ClassSums& fitted) {
    current_ = fitted;
    if (fitted.description < best_of_size(fitted.cells.size())) best_[fitted.cells.size()] = fitted;
  }

  void adopt(ClassSums sums) {
    if (fit(sums)) keep(sums);
  }

  // Makes the trial current if its description is below `bar`.
  bool accept(ClassSums trial, double bar) {
    const bool is_better = fit(trial) && trial.description < bar;
    is_better ? keep(trial) : adopt(current_);
    return is_better;
  }

  bool has_room(const ClassSums& sums) const {
    const Tree core = Conditions(score_.sources()).core_of(union_of(sums));
    const Rules& rules = design_.problem().spec.rules;
    return cells_by_term(sums).size() <= kMostSharedTerms &&
           static_cast<double>(sums.cells.size()) <=
               std::min<double>(kMostCells, design_.problem().spec.observations / 2) &&
           FeatureCounter().count(core).size <= rules.max_size &&
           OperatorLists(rules.operators).cover(core);
  }

  // The current sums with the best cells for a term, and the nats that those should save.
  std::pair<ClassSums, double> with_term(std::size_t term, double price) {
    const auto had = static_cast<std::size_t>(
        std::count_if(current_.cells.begin(), current_.cells.end(),
                      [&](const Cell& cell) { return cell.term == term; }));
    std::pair best{current_, -kUnfit};
    ClassSums trial = current_;
    double nats = 0.0;
    for (const Softmax::Gain& gain : solver_.gains(current_, term)) {
      trial.cells.push_back({term, gain.of});
      const std::size_t count = had + trial.cells.size() - current_.cells.size();
      if (count == had + 1)
        nats = price + price_of_set(count) - price_of_structure(trial, current_.fit.error);
      nats += gain.nats;
      if (nats - price_of_set(count) > best.second) best = {trial, nats - price_of_set(count)};
    }
    return best;
  }

  // A term's worth seldom grows as others are added, so only the most promising are judged again.
  bool grow() {
    std::vector<std::size_t> order(terms_.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](auto a, auto b) { return worths_[a] > worths_[b]; });
    const double price = price_of_structure(current_, current_.fit.error);
    std::pair best{current_, -kUnfit};
    for (const std::size_t term : order) {
      if (!(worths_[term] > best.second) || cancellation_.requested()) break;
      auto own = with_term(term, price);
      worths_[term] = std::max(own.second, -1e9);
      if (own.second > best.second && has_room(own.first)) best = std::move(own);
    }
    return std::isfinite(best.second) && accept(best.first, kUnfit);
  }

  // One cell, or all those of a term.
  bool drop() {
    const Prior prior(design_.problem().spec.prices, current_.prior_width);
    std::pair best{current_, -kNatsToFit};
    std::size_t dropped = 0;
    const auto consider = [&](const std::vector<std::size_t>& cells) {
      ClassSums trial = current_;
      const std::size_t first_effect = classes_ - 1;
      for (auto cell = cells.rbegin(); cell != cells.rend(); ++cell) {
        trial.cells.erase(trial.cells.begin() + static_cast<std::ptrdiff_t>(*cell));
        trial.fit.effects.erase(trial.fit.effects.begin() +
                                static_cast<std::ptrdiff_t>(*cell - first_effect));
      }
      // The loss is under the prior, which the price of the effects also has.
      double nats = solver_.loss_without(current_, cells);
      for (const std::size_t cell : cells)
        nats += prior.nats(current_.fit.effects[cell - first_effect].size);
      const double price =
          price_of_structure(trial, trial.fit.error) + score_.of_effects(trial.fit).second;
      const double excess = current_.description + nats + price - current_.price -
                            std::min(best_of_size(trial.cells.size()), current_.description + 1.0);
      if (!(excess < best.second)) return;
      best = {std::move(trial), excess};
      dropped = current_.cells[cells.front()].term;
    };
    for (const auto& [term, cells] : cells_by_term(current_)) {
      if (cells.size() > 1) consider(cells);
      for (const std::size_t cell : cells) consider({cell});
    }
    if (dropped == 0) return false;
    worths_[dropped] = kUnfit;
    return accept(best.first, best_of_size(best.first.cells.size()) - kNatsToFit);
  }

  // Their columns would otherwise fill the memory.
  void forget_spare_terms() {
    std::vector<double> ranked = worths_;
    std::sort(ranked.rbegin(), ranked.rend());
    const double least = ranked[std::min(kMostSpareTerms, ranked.size() - 1)];
    const auto used = cells_by_term(current_);
    for (std::size_t term = 1; term < terms_.size(); ++term) {
      if (worths_[term] >= least || used.count(term) > 0) continue;
      worths_[term] = -kUnfit;
      terms_[term].values = nullptr;
    }
  }

  const Design& design_;
  const Score& score_;
  std::size_t classes_;
  Cancellation& cancellation_;
  std::vector<Term> terms_;
  std::vector<double> worths_;  // As last judged; infinite if not yet, and minus that if forgotten.
  std::map<std::uint64_t, std::size_t> places_;  // Of the terms, by their hashes.
  Softmax solver_;
  ClassSums current_;
  std::map<std::size_t, ClassSums> best_;  // By their number of cells.
};

// A class in the middle needs only lines under the softmax, but curves on its own.
void offer_lines(const Design& design, JointSelection& selection) {
  std::vector<Factor> lines;
  for (std::size_t index = 0; index < design.predictors().size(); ++index) {
    const Predictor& predictor = design.predictors()[index];
    if (!predictor.offers.empty()) lines.push_back(predictor.offers.front().factor);
    for (const std::size_t column : predictor.columns) {
      const bool is_opposite = predictor.columns.size() == 2 && column == predictor.columns.front();
      if (predictor.is_factor && !is_opposite) lines.push_back(levels_factor(index, {column}));
    }
  }
  if (lines.size() > kMostLines) return;
  for (const Factor& line : lines) selection.offer(Term{}.times(line));
}

// The terms of the best sums for one class, given the others' sums.
void offer_terms_of_class(const Design& design, std::size_t of, const std::vector<Tree>& evolved,
                          JointSelection& selection, Workers& workers, Cancellation& cancellation) {
  Problem own = design.problem();
  std::uint32_t last = 0;
  for (const WeightedRow& row : own.sample.rows) last = std::max(last, row.index);
  std::vector<double> outcome(last + 1U);
  std::vector<double> offset(last + 1U);
  for (std::size_t place = 0; place < own.sample.rows.size(); ++place) {
    const std::uint32_t row = own.sample.rows[place].index;
    outcome[row] = own.sample.response[0][row] == static_cast<double>(of) ? 1.0 : 0.0;
    offset[row] = selection.solver().offset(of, place);
  }
  own.sample.outcome = {outcome.data()};
  own.sample.offset = offset.data();
  if (summarise(own.sample.outcome, own.sample.rows).sd == 0.0) return;
  own.target = own.final_target =
      choose_target(own.spec.family, own.sample, own.sample, own.spec.instruction_set);
  const Design conditional(own, workers);
  std::vector<Term> suggested;
  for (Term& term : short_terms(conditional, evolved)) {
    // Its parts would be tied together in every class.
    if (!is_sum(term.factors.front().tree.back().op)) suggested.push_back(std::move(term));
  }
  const std::vector<Sum> sums = select_terms(conditional, suggested, false, workers, cancellation);
  double shortest = kUnfit;
  for (const Sum& sum : sums) shortest = std::min(shortest, sum.description);
  std::set<std::uint64_t> seen;
  for (const Sum& sum : sums) {
    // A term that other classes share may pay though it does not in this one.
    if (!(sum.description < shortest + 2 * kNatsOfRivals)) continue;
    for (const Term& term : sum.terms) {
      if (!seen.insert(term.hash()).second) continue;
      if (std::optional<Term> rounded = with_short_numbers(design, term)) selection.offer(*rounded);
    }
  }
}

// The contenders, the best first, and enough shorter tables to trace the front.
std::vector<ClassSums> tables_to_report(const JointSelection& selection) {
  constexpr std::size_t kMostContenders = 5;
  std::vector<ClassSums> all;
  for (const auto& [size, sums] : selection.best_by_size()) all.push_back(sums);
  std::stable_sort(all.begin(), all.end(), [](const ClassSums& a, const ClassSums& b) {
    return a.description < b.description;
  });
  std::vector<ClassSums> kept;
  std::set<std::size_t> lengths;
  for (const ClassSums& sums : all) {
    const std::size_t length = cells_by_term(sums).size();
    const bool contends =
        kept.size() < kMostContenders && sums.description < all.front().description + kNatsOfRivals;
    if ((lengths.insert(length).second && (length <= 8 || length % 3 == 0)) || contends) {
      kept.push_back(sums);
    }
  }
  return kept;
}

// Refits without the prior, unless a coefficient then grows much. Returns whether it did.
bool make_likeliest(Softmax& solver, ClassSums& sums) {
  ClassSums likeliest = sums;
  likeliest.prior_width = kUnfit;
  const auto is_steady = [&](const Cell& before, const Cell& after) {
    return before.term == 0 ||
           std::abs(after.coefficient) <= kMostCellGrowth * std::abs(before.coefficient);
  };
  for (const double enough : {1.0, kNatsToConverge}) {
    if (!solver.fit(likeliest, enough) ||
        !std::equal(sums.cells.begin(), sums.cells.end(), likeliest.cells.begin(), is_steady)) {
      return false;
    }
  }
  sums = std::move(likeliest);
  return true;
}

// A full row of the table leaves out the first class, as is usual.
void refer_to_first_class(ClassSums& sums, std::size_t classes) {
  for (const auto& [term, places] : cells_by_term(sums)) {
    if (places.size() + 1 < classes) continue;
    std::vector<double> row(classes, 0.0);
    for (const std::size_t cell : places) row[sums.cells[cell].of] = sums.cells[cell].coefficient;
    for (std::size_t of = 1; of < classes; ++of)
      sums.cells[places[of - 1]] = {term, of, row[of] - row[0]};
  }
}

int digits_of(Softmax& solver, const std::vector<Term>& terms, const ClassSums& sums) {
  const auto error_at = [&](int digits) {
    ClassSums rounded = sums;
    for (Cell& cell : rounded.cells) {
      const double scale = terms[cell.term].scale;
      cell.coefficient = round_to_digits(cell.coefficient / scale, digits) * scale;
    }
    return solver.error_of(rounded);
  };
  return digits_to_show(error_at, solver.error_of(sums), 1e-9);
}

// Fits the tables to every row.
ClassFindings report_tables(const Design& sampled, const Score& score,
                            const JointSelection& selection, std::size_t classes,
                            Workers& workers) {
  Problem whole = sampled.problem();
  std::optional<Design> own;
  if (whole.is_sampled()) {
    whole.sample = whole.training;
    own.emplace(whole, workers);
  }
  const Design& design = own ? *own : sampled;
  std::vector<Term> terms = selection.terms();
  for (Term& term : terms) term.values = nullptr;
  Softmax solver(design, score, terms, classes);
  Conditions conditions(score.sources());
  ClassFindings findings{{}, {}, null_deviance_of(whole.training, classes)};
  for (ClassSums sums : tables_to_report(selection)) {
    const auto evaluates = [&](const Cell& cell) { return design.evaluate(terms[cell.term]); };
    if (!std::all_of(sums.cells.begin(), sums.cells.end(), evaluates)) continue;
    for (Cell& cell : sums.cells)
      cell.coefficient *= terms[cell.term].scale / selection.terms()[cell.term].scale;
    const bool is_refitted =
        !own || findings.coefficients.size() < 2 || sums.cells.size() < classes;
    if (own && is_refitted) solver.fit(sums, kNatsToFit);
    findings.terms.are_shrunk.push_back(!is_refitted || !make_likeliest(solver, sums));
    refer_to_first_class(sums, classes);

    const TermSum core = selection.union_of(sums);
    TermSum raw;
    core_to_raw(whole.scaling, core, raw);
    move_signs_out(raw.nodes);
    Candidate& candidate = findings.terms.candidates.emplace_back();
    write_formula(raw, candidate.formula);
    write_core(core, candidate.core);
    candidate.model = model_of(raw);
    conditions.abbreviate(candidate);
    const double error = solver.error_of(sums);
    candidate.training = {error, error * findings.null_deviance};
    candidate.description = sums.description;
    candidate.price = sums.price;
    candidate.freedom = score.freedom_of(core) + selection.price_of_sets(sums);
    candidate.optimism = sums.fit.optimism;
    candidate.digits = digits_of(solver, terms, sums);

    const auto used = cells_by_term(sums);
    std::vector<double>& table =
        findings.coefficients.emplace_back(classes * (used.size() + 1), 0.0);
    for (const Cell& cell : sums.cells) {
      const auto row =
          static_cast<std::size_t>(std::distance(used.begin(), used.upper_bound(cell.term)));
      table[cell.of * (used.size() + 1) + row] = cell.coefficient / terms[cell.term].scale *
                                                 (row > 0 ? raw.terms[row - 1].coefficient : 1.0);
    }
  }
  findings.terms.conditions = conditions.all();
  return findings;
}

}  // namespace

ClassFindings find_class_sums(const Problem& problem, const std::vector<std::vector<Tree>>& evolved,
                              Workers& workers, Cancellation& cancellation) {
  const std::size_t classes = evolved.size();
  Problem joint = problem;
  joint.target.null_error = null_deviance_of(problem.sample, classes);
  const Score score(joint);
  const Design design(problem, workers);
  JointSelection selection(design, score, classes, cancellation);
  offer_lines(design, selection);
  selection.improve();
  for (int pass = 0; pass < kMostPasses && !problem.is_trivial(); ++pass) {
    const double before = selection.current().description;
    for (std::size_t of = 0; of < classes && !cancellation.requested(); ++of) {
      offer_terms_of_class(design, of, evolved[of], selection, workers, cancellation);
      selection.improve();
    }
    if (selection.current().description > before - kNatsOfRivals) break;
  }
  return report_tables(design, score, selection, classes, workers);
}

}  // namespace legible::sums
