#include "sums/search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>

#include "fit/fitter.h"
#include "formula/conversion.h"
#include "formula/natural.h"
#include "sums/stepwise.h"

namespace legible::sums {

namespace {

constexpr std::size_t kMostEvolvedTerms = 16;
// Sums this close to the shortest description are all reported, and fitted to convergence.
constexpr double kContendingNats = 8.0;
// How much larger than under the prior a coefficient of the likeliest fit may be.
// Shrinking pays where many terms were selected; a few are shrunk only if they separate the
// outcomes.
constexpr double kMostGrowth = 1.35;
constexpr double kGrowthOfSeparation = 4.0;
constexpr std::size_t kManyTerms = 5;
constexpr double kMostErrorGrowth = 1.25;
constexpr double kErrorOfSeparation = 1e-3;
// By which a shrunk sum leads the same terms with the likeliest coefficients.
constexpr double kNatsOfShrinking = 1.0;
constexpr std::size_t kRowsAlwaysRefitted = 1024;

// The plain terms of the formulas, without their coefficients and conditions.
std::vector<Term> short_terms(const Design& design, const std::vector<Tree>& formulas) {
  const Sources& sources = design.score().sources();
  std::vector<Term> terms;
  std::set<std::uint64_t> forms;
  for (Tree nodes : formulas) {
    for (Node& node : nodes)
      node.fixed = node.op == Op::kConstant && is_simple_exponent(node.value);
    for (const std::size_t root : summands_of(as_one_term(nodes), sources)) {
      if (!is_plain(nodes, root, sources) || terms.size() == kMostEvolvedTerms) continue;
      Tree tree;
      for (const bool divisors : {false, true}) {
        for_each_factor(nodes, root, [&](std::size_t factor, bool divides) {
          if (divides != divisors || is_condition(nodes, factor, sources)) return;
          if (tree.empty() && divides) push_fixed(tree, 1.0);
          const bool is_first = tree.empty();
          push_subtree(tree, nodes, factor);
          if (!is_first) push_op(tree, divides ? Op::kDivide : Op::kMultiply);
        });
      }
      Tree form = tree;
      for (Node& node : form) node.value = is_free(node) ? 0.0 : node.value;
      if (tree.size() < 3 || !forms.insert(exact_hash(form)).second) continue;
      Term term = Term{}.times(factor_from(Basis::kEvolved, kNoPredictor, tree));
      if (design.evaluate(term)) terms.push_back(std::move(term));
    }
  }
  return terms;
}

bool allows_log_link(const Problem& problem) {
  const Family& family = problem.spec.family;
  const Rules& rules = problem.spec.rules;
  const Summary outcome = summarise(problem.training.outcome, problem.training.rows);
  return family.link == Link::kIdentity && family.has_scale() && family.intercept &&
         rules.operators.has(Op::kExp) && rules.operators.has(Op::kMultiply) &&
         outcome.range.low >= 0 && outcome.sd > 0.2 * outcome.mean &&
         problem.final_target.null_intercept > 0;
}

// The contenders, and enough shorter sums to trace the front.
std::vector<Sum> worth_reporting(std::vector<Sum> sums) {
  std::stable_sort(sums.begin(), sums.end(),
                   [](const Sum& a, const Sum& b) { return a.description < b.description; });
  std::vector<Sum> kept;
  std::set<std::size_t> lengths;
  for (Sum& sum : sums) {
    const std::size_t length = sum.terms.size();
    if (length == 0 || !std::isfinite(sum.description)) continue;
    const bool contends =
        kept.empty() || sum.description < kept.front().description + kContendingNats;
    if ((lengths.insert(length).second && (length <= 8 || length % 3 == 0)) || contends) {
      kept.push_back(std::move(sum));
    }
  }
  return kept;
}

// Beside an intercept a condition is as good as its opposite. A special value reads best as an
// equality, and a factor of two levels by the level that the products use, or else by its second.
std::optional<Factor> better_opposite(const Design& design, const Sum& sum, const Term& term) {
  Factor factor = term.factors.front();
  if (term.factors.size() > 1 || !design.problem().spec.family.intercept) return std::nullopt;
  if (factor.basis == Basis::kUnequal) {
    factor.basis = Basis::kEqual;
    return design.with_constant(factor, factor.constant);
  }
  if (factor.basis != Basis::kLevels) return std::nullopt;
  const Predictor& predictor = design.predictors()[factor.predictor];
  const std::vector<std::size_t>& columns = predictor.columns;
  if (columns.size() != 2) return std::nullopt;
  const bool is_first = factor.tree.front().variable == columns.front();
  const Factor other = levels_factor(factor.predictor, {columns[is_first ? 1 : 0]});
  const auto uses = [&](const Factor& level) {
    return std::count_if(sum.terms.begin(), sum.terms.end(),
                         [&](const Term& one) { return one.factors.size() > 1 && one.has(level); });
  };
  const bool is_better = uses(other) == uses(factor) ? is_first : uses(other) > uses(factor);
  return is_better ? std::optional(other) : std::nullopt;
}

Sum with_usual_conditions(const Design& design, Sum sum) {
  for (std::size_t index = 0; index < sum.terms.size(); ++index) {
    const std::optional<Factor> opposite = better_opposite(design, sum, sum.terms[index]);
    if (!opposite) continue;
    Term term = Term{}.times(*opposite);
    if (!design.evaluate(term)) continue;
    sum.terms[index] = std::move(term);
    sum.intercept += sum.coefficients[index];
    sum.coefficients[index] *= -1;
  }
  return sum;
}

// A line in a year or a longitude would need an intercept that means nothing.
Sum with_origins(const Design& design, Sum sum) {
  constexpr double kFarInDeviations = 50.0;
  constexpr int kRoomyLimit = 200;
  const Specification& spec = design.problem().spec;
  if (!spec.family.intercept || !spec.rules.operators.has(Op::kSubtract) ||
      spec.rules.max_size <= kRoomyLimit) {
    return sum;
  }
  for (std::size_t index = 0; index < sum.terms.size(); ++index) {
    const Term& line = sum.terms[index];
    Factor factor = line.factors.front();
    if (line.factors.size() > 1 || factor.basis != Basis::kLinear) continue;
    const Predictor& predictor = design.predictors()[factor.predictor];
    if (std::abs(predictor.origin) < kFarInDeviations * predictor.sd) continue;
    factor.basis = Basis::kShifted;
    factor = design.with_constant(factor, predictor.origin);
    for (Node& node : factor.tree) node.fixed = node.op == Op::kConstant;
    Term centred = Term{}.times(factor);
    if (!design.evaluate(centred)) continue;
    const double slope = sum.coefficients[index] / line.scale;
    sum.intercept += slope * predictor.origin;
    sum.coefficients[index] = slope * centred.scale;
    sum.terms[index] = std::move(centred);
  }
  return sum;
}

// The terms that explain most come first.
Sum by_importance(const Design& design, const Sum& sum) {
  std::vector<double> spreads;
  AlignedBuffer<double> weighted;
  weighted.make_room(design.rows());
  const double* const roots = design.data().root_weights.data();
  for (std::size_t term = 0; term < sum.terms.size(); ++term) {
    design.kernels().weigh(weighted.data(), {sum.terms[term].values->data()}, 0.0, roots,
                           design.rows());
    const double mean = design.dot(weighted.data(), roots);
    spreads.push_back(std::pow(sum.coefficients[term], 2) *
                      (design.dot(weighted.data(), weighted.data()) - mean * mean));
  }
  std::vector<std::size_t> order(spreads.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return spreads[a] > spreads[b]; });
  Sum sorted = sum;
  for (std::size_t place = 0; place < order.size(); ++place) {
    sorted.terms[place] = sum.terms[order[place]];
    sorted.coefficients[place] = sum.coefficients[order[place]];
  }
  return sorted;
}

// For each node, a number from 1 if it is a constant of a factor that several terms have, or 0.
// Such constants are equal, as no others are.
std::vector<std::size_t> shared_constants(const Tree& nodes) {
  std::vector<std::size_t> slots(nodes.size(), 0);
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (std::size_t earlier = 0; earlier < node && is_free(nodes[node]); ++earlier) {
      if (!is_free(nodes[earlier]) || nodes[earlier].value != nodes[node].value) continue;
      slots[earlier] = slots[node] = earlier + 1;
      break;
    }
  }
  return slots;
}

bool has_grown(const TermSum& before, const TermSum& after) {
  const double most = before.terms.size() < kManyTerms ? kGrowthOfSeparation : kMostGrowth;
  return !std::equal(before.terms.begin(), before.terms.end(), after.terms.begin(),
                     [&](const TermSum::Term& old, const TermSum::Term& now) {
                       return std::abs(now.coefficient) <= most * std::abs(old.coefficient);
                     });
}

struct Finished {
  Candidate candidate;
  TermSum core;
  bool is_shrunk = false;
};

class Finisher {
 public:
  Finisher(const Design& design, const Reporter& reporter, Cancellation& cancellation)
      : design_(design),
        problem_(design.problem()),
        reporter_(reporter),
        cancellation_(cancellation),
        rows_(problem_.search_data<float>(kRowsAlwaysRefitted)) {}

  // The candidate's core is yet to be written.
  Finished finish(const Sum& sum, bool contends) const {
    TermSum core = whole_formula(sum, problem_.spec.family.intercept);
    const bool is_small = problem_.training.rows.size() <= kRowsAlwaysRefitted;
    const bool is_pinned = problem_.final_target.shapes != nullptr;
    bool is_shrunk = has_prior(problem_.spec.family);
    double least_error = kUnfit;
    if (is_pinned || ((contends || is_small) && !cancellation_.requested())) {
      // Where the prior matters, its coefficients predict better than the likeliest ones.
      if (is_shrunk && !is_pinned) {
        TermSum likeliest = core;
        least_error = refit(likeliest, false) / problem_.final_null_error();
        is_shrunk = !std::isfinite(least_error) || has_grown(core, likeliest);
      }
      is_shrunk = is_shrunk && !is_pinned;
      if (!is_shrunk && !std::isfinite(refit(core, true))) refit(core, false);
    }
    const OpSet& operators = problem_.spec.rules.operators;
    if (operators.has(Op::kAdd) && operators.has(Op::kSubtract)) move_signs_out(core.nodes);
    TermSum raw;
    core_to_raw(problem_.scaling, core, raw);
    Candidate candidate = reporter_.score(raw, {Node{}});
    const std::vector<std::size_t> slots = shared_constants(candidate.model.tree);
    for (Constant& constant : candidate.model.constants) {
      if (constant.kind == Constant::Kind::kInner) constant.slot = slots[constant.place];
    }
    if (is_log_linear(core) && !is_tame(core)) candidate.is_admitted = false;
    // A shrunk sum predicts better than its likeliest fit, and so gets that fit's error. The
    // exception is a few strong effects that the rows do decide, where shrinking loses much.
    const double error = candidate.training.share;
    const bool loses = core.terms.size() < kManyTerms && error > kMostErrorGrowth * least_error &&
                       least_error > kErrorOfSeparation;
    const bool gains = is_shrunk && !loses;
    describe(candidate, core, sum.fit, gains ? std::min(least_error, error) : error);
    if (gains) {
      candidate.price -= kNatsOfShrinking;
      candidate.description -= kNatsOfShrinking;
    }
    return {std::move(candidate), std::move(core), is_shrunk};
  }

 private:
  // Fits by the likelihood alone on every row, and returns the error. If that spoils a term, the
  // sum stays as it was and the error is infinite.
  double refit(TermSum& core, bool tunes) const {
    if (!tunes && is_log_linear(core)) return kUnfit;
    TermSum held = core;
    const std::vector<std::size_t> slots = shared_constants(core.nodes);
    for (std::size_t node = 0; node < slots.size(); ++node) {
      held.nodes[node].fixed |= is_free(held.nodes[node]) && (slots[node] > 0 || !tunes);
    }
    TermSum raw;
    core_to_raw(problem_.scaling, held, raw);
    const double error =
        Fitter<double>(reporter_.training(), problem_.final_target).fit_fully(raw, true, 15);
    copy_fitted_numbers(raw, held);
    for (std::size_t node = 0; node < slots.size(); ++node) {
      held.nodes[node].fixed = core.nodes[node].fixed;
    }
    if (!std::isfinite(error) || !is_sound(core, held)) return kUnfit;
    core = std::move(held);
    return error;
  }

  bool is_sound(const TermSum& before, const TermSum& after) const {
    const Sources& sources = design_.score().sources();
    const std::vector<std::size_t> roots = summands_of(after, sources);
    const auto is_still_plain = [&](std::size_t root) {
      return is_plain(after.nodes, root, sources);
    };
    if (!std::all_of(roots.begin(), roots.end(), is_still_plain)) return false;
    return exact_hash(before.nodes) == exact_hash(after.nodes) ||
           (is_bounded(after) && is_tame(after));
  }

  bool is_bounded(const TermSum& core) const {
    constexpr int kSplits = 9;
    Simplifier simplifier(OpSet::all());
    return !problem_.spec.rules.avoid_poles ||
           (simplifier.read(core) &&
            simplifier.is_bounded(problem_.scaling.core_domain(), kSplits, false));
  }

  // Tuning or an outer exp() can make a spike between the rows, or an overflow within the user's
  // domain.
  bool is_tame(const TermSum& core) const {
    if (!problem_.spec.rules.avoid_poles) return true;
    TermSum on_search_scale;
    core_to_search(problem_.scaling, core, on_search_scale);
    return ArtefactCheck(rows_, problem_.probes).find(on_search_scale) == Objection::kNone &&
           (problem_.spec.scaling.reach.empty() || is_bounded(core));
  }

  void describe(Candidate& candidate, const TermSum& core, Measurements fit, double error) const {
    TermSum on_search_scale;
    core_to_search(problem_.scaling, core, on_search_scale);
    fit.excursion = excursion(on_search_scale, problem_.probes);
    if (const Units& units = problem_.spec.rules.units; units.any()) {
      const std::optional<int> count = DimensionCheck(units).count(core, units.outcome);
      candidate.is_admitted = candidate.is_admitted && count.has_value();
      fit.numbers_with_units =
          count.value_or(0) + (core.has_intercept && !units.outcome.is_pure() ? 1 : 0);
    }
    const Score& score = design_.score();
    candidate.price = score.price(core, fit);
    candidate.freedom = score.freedom_of(core);
    candidate.optimism = fit.optimism;
    candidate.description = score.length(candidate.price, error, fit.optimism);
  }

  const Design& design_;
  const Problem& problem_;
  const Reporter& reporter_;
  Cancellation& cancellation_;
  Dataset<float> rows_;
};

}  // namespace

Findings find_sums(const Problem& problem, const Table& validation,
                   const std::vector<Tree>& evolved, Workers& workers, Cancellation& cancellation) {
  if (problem.is_trivial()) return {};
  const Design design(problem, workers);
  std::vector<Sum> sums = select_terms(design, short_terms(design, evolved),
                                       allows_log_link(problem), workers, cancellation);
  sums = worth_reporting(std::move(sums));
  for (Sum& sum : sums)
    sum = by_importance(design, with_origins(design, with_usual_conditions(design, sum)));

  std::vector<TermSum> cores;
  cores.reserve(sums.size());
  for (const Sum& sum : sums) cores.push_back(whole_formula(sum, true));
  const Reporter reporter(problem, validation, columns_of(cores));
  const Finisher finisher(design, reporter, cancellation);
  Findings findings;
  std::vector<Finished> finished(sums.size());
  Cancellation never;
  workers.for_each(sums.size(), never, [&](std::size_t index, std::size_t /*worker*/) {
    const bool contends = sums[index].description < sums.front().description + kContendingNats;
    finished[index] = finisher.finish(sums[index], contends);
  });

  const std::size_t columns = problem.training.columns.size();
  Conditions conditions(design.score().sources());
  for (Finished& one : finished) {
    Candidate& candidate = findings.candidates.emplace_back(std::move(one.candidate));
    findings.are_shrunk.push_back(one.is_shrunk);
    conditions.abbreviate(candidate);
    candidate.core = conditions.core_of(one.core);
    candidate.features = FeatureCounter().count(candidate.core);
    if (std::all_of(candidate.core.begin(), candidate.core.end(), [&](const Node& node) {
          return node.op != Op::kVariable || node.variable < columns;
        })) {
      findings.seeds.push_back(candidate.core);
    }
  }
  findings.conditions = conditions.all();
  return findings;
}

}  // namespace legible::sums
