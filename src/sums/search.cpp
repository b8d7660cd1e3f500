#include "sums/search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>

#include "fit/model_fitter.h"
#include "formula/conversion.h"
#include "sums/stepwise.h"

namespace legible::sums {

namespace {

constexpr std::size_t kMostEvolvedTerms = 16;
// Sums this close to the shortest description are all reported, and half as close may be chosen.
constexpr double kContendingNats = 8.0;
constexpr std::size_t kManyTerms = 5;
// How much larger than under the prior a coefficient of the likeliest fit may be.
constexpr double kMostGrowth = 1.35;
constexpr double kMostLastStep = 0.25;
constexpr std::size_t kRowsForGate = 1024;

bool allows_log_link(const Problem& problem) {
  const Family& family = problem.spec.family;
  const Rules& rules = problem.spec.rules;
  const Summary outcome = summarise(problem.training.outcome, problem.training.rows);
  return family.link == Link::kIdentity && family.has_scale() && family.intercept &&
         rules.operators.has(Op::kExp) && rules.operators.has(Op::kMultiply) &&
         outcome.range.low >= 0 && outcome.sd > 0.2 * outcome.mean &&
         problem.final_target.null_intercept > 0;
}

// A product may be small on every row only because no row has all its factors large. Inside exp(),
// the first new row that does would get a wild prediction.
bool may_explode(const Design& design, const Sum& sum) {
  constexpr double kMostUnseenRise = 5.0;
  for (std::size_t index = 0; sum.has_log_link && index < sum.terms.size(); ++index) {
    const Term& term = sum.terms[index];
    if (term.factors.size() == 1) continue;
    double possible = 1.0 / term.scale;
    for (const Factor& factor : term.factors) {
      Term alone = Term{}.times(factor);
      if (design.evaluate(alone)) possible *= alone.scale;
    }
    const double* const values = term.values->data();
    const auto [low, high] = std::minmax_element(values, values + design.data().rows);
    const double coefficient = sum.coefficients[index];
    // A term that only lowers the prediction cannot.
    const bool rises = std::max(coefficient * *low, coefficient * *high) > 0;
    if (rises && std::abs(coefficient) * (possible - 1.0) > kMostUnseenRise) return true;
  }
  return false;
}

// The contenders, and enough shorter sums to trace the front. One that the gate refuses must not
// take the place of another.
std::vector<Sum> worth_reporting(const Design& design, std::vector<Sum> sums, Gate& gate) {
  const bool has_intercept = design.problem().spec.family.intercept;
  std::stable_sort(sums.begin(), sums.end(),
                   [](const Sum& a, const Sum& b) { return a.description < b.description; });
  std::vector<Sum> kept;
  std::set<std::size_t> lengths;
  for (Sum& sum : sums) {
    const std::size_t length = sum.terms.size();
    if (length == 0 || !std::isfinite(sum.description)) continue;
    const bool contends =
        kept.empty() || sum.description < kept.front().description + kContendingNats;
    if (!contends && (lengths.count(length) > 0 || (length > 8 && length % 3 != 0))) continue;
    if (may_explode(design, sum)) continue;
    gate.note_error(sum.fit.error);
    if (gate.check_unfinished(whole_formula(sum, has_intercept)) != Objection::kNone) continue;
    lengths.insert(length);
    kept.push_back(std::move(sum));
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

// Measures a factor of a term from its predictor's origin, if the rest of the term is the intercept
// or another term, which then takes up the difference.
void centre_factor(const Design& design, Sum& sum, std::size_t index, std::size_t place) {
  constexpr double kFarInDeviations = 50.0;
  const Term& term = sum.terms[index];
  Factor factor = term.factors[place];
  if (factor.basis != Basis::kLinear) return;
  const Predictor& predictor = design.predictors()[factor.predictor];
  if (std::abs(predictor.origin) < kFarInDeviations * predictor.sd) return;
  const Term rest = term.without(place);
  const auto base = std::find_if(sum.terms.begin(), sum.terms.end(),
                                 [&](const Term& other) { return other.hash() == rest.hash(); });
  if (!rest.factors.empty() && base == sum.terms.end()) return;
  factor.basis = Basis::kShifted;
  factor = design.with_constant(factor, predictor.origin);
  for (Node& node : factor.tree) node.fixed = node.op == Op::kConstant;
  Term centred = rest.times(factor);
  if (!design.evaluate(centred)) return;
  const double slope = sum.coefficients[index] / term.scale;
  if (rest.factors.empty()) {
    sum.intercept += slope * predictor.origin;
  } else {
    sum.coefficients[static_cast<std::size_t>(base - sum.terms.begin())] +=
        slope * predictor.origin * base->scale;
  }
  sum.coefficients[index] = slope * centred.scale;
  sum.terms[index] = std::move(centred);
}

// A line in a year or a longitude would need an intercept that means nothing.
Sum with_origins(const Design& design, Sum sum) {
  constexpr int kRoomyLimit = 200;
  const Specification& spec = design.problem().spec;
  if (!spec.family.intercept || !spec.rules.operators.has(Op::kSubtract) ||
      spec.rules.max_size <= kRoomyLimit) {
    return sum;
  }
  // Products come first, while the terms that they extend are as the search left them.
  for (const bool products : {true, false}) {
    for (std::size_t index = 0; index < sum.terms.size(); ++index) {
      const std::size_t factors = sum.terms[index].factors.size();
      for (std::size_t place = 0; (factors > 1) == products && place < factors; ++place) {
        centre_factor(design, sum, index, place);
      }
    }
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

// Refits a sum without the prior, unless a coefficient then grows much. That is also allowed in a
// short sum, where little was selected, if the rows decide the coefficient. Returns whether it did.
bool drop_prior(const Design& design, Sum& sum) {
  Sum likeliest = sum;
  likeliest.prior_width = kUnfit;
  Solver solver(design);
  if (!solver.fit(likeliest)) return false;
  Sum further = likeliest;
  further.prior_width = kUnfit;
  if (!solver.fit(further)) return false;
  for (std::size_t term = 0; term < sum.terms.size(); ++term) {
    const bool has_grown =
        std::abs(likeliest.coefficients[term]) > kMostGrowth * std::abs(sum.coefficients[term]);
    const double evidence = -solver.nats(solver.gain_of_dropping(term));
    if (has_grown && (sum.terms.size() >= kManyTerms || evidence <= 1.0)) return false;
    // The fit stops when a step gains little. A term that separates the classes is still moving.
    const double step = further.coefficients[term] - likeliest.coefficients[term];
    if (std::abs(step) * sum.terms[term].departure > kMostLastStep) return false;
  }
  sum = std::move(likeliest);
  return true;
}

// The sizes of the constants in factors that several terms have. Those are equal, as no others are.
std::vector<double> shared_constants(const Tree& nodes) {
  std::set<double> seen;
  std::vector<double> shared;
  for (const Node& node : nodes) {
    if (is_free(node) && !seen.insert(node.value).second) shared.push_back(std::abs(node.value));
  }
  return shared;
}

// A shared constant is held while the others are refitted, and is then reported as one number.
Candidate report_sum(ModelFitter& fitter, Polished polished, bool may_be_chosen) {
  Tree& nodes = polished.model.hole().nodes;
  const std::vector<double> shared = shared_constants(nodes);
  const auto slot_of = [&](const Node& node) {
    const auto found = std::find(shared.begin(), shared.end(), std::abs(node.value));
    const bool is_shared = node.op == Op::kConstant && found != shared.end();
    return is_shared ? static_cast<std::size_t>(found - shared.begin()) + 1 : 0;
  };
  for (Node& node : nodes) node.fixed |= slot_of(node) > 0;
  Candidate candidate = fitter.report(polished, may_be_chosen);
  for (Node& node : candidate.core) node.fixed &= slot_of(node) == 0;
  for (Constant& constant : candidate.model.constants) {
    if (constant.kind != Constant::Kind::kInner) continue;
    constant.slot = slot_of(candidate.model.tree[constant.place]);
    constant.fitted |= constant.slot > 0;
  }
  return candidate;
}

// The sum as the formula that a ModelFitter reports.
Polished as_polished(const Design& design, ModelFitter& fitter, Sum sum) {
  const Problem& problem = design.problem();
  Polished polished;
  // Points and bounds are met only by a refit.
  const double under_prior = sum.description;
  polished.is_shrunk = has_prior(problem.spec.family) && !drop_prior(design, sum) &&
                       problem.final_target.shapes == nullptr;
  polished.model = {{{{whole_formula(by_importance(design, sum), problem.spec.family.intercept)}}}};
  polished.error = sum.fit.error;
  TermSum on_search_scale;
  core_to_search(problem.scaling, polished.model.hole(), on_search_scale);
  sum.fit.excursion = excursion(on_search_scale, problem.probes);
  fitter.assess(polished, sum.fit);
  // The evidence for the terms does not depend on which coefficients are shown.
  polished.price += under_prior - sum.description;
  polished.description += under_prior - sum.description;
  return polished;
}

}  // namespace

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
      // A sum is several terms, which are each on offer.
      if (tree.size() < 3 || is_sum(tree.back().op) || !forms.insert(exact_hash(form)).second) {
        continue;
      }
      Term term = Term{}.times(factor_from(Basis::kEvolved, kNoPredictor, tree));
      if (design.evaluate(term) && !hides_step(tree, design.data(), 1.0)) {
        terms.push_back(std::move(term));
      }
    }
  }
  return terms;
}

Findings find_sums(const Problem& problem, const Table& validation,
                   const std::vector<Tree>& evolved, Workers& workers, Cancellation& cancellation) {
  if (problem.is_trivial()) return {};
  const Design design(problem, workers);
  std::vector<Sum> sums = select_terms(design, short_terms(design, evolved),
                                       allows_log_link(problem), workers, cancellation);
  const Dataset<float> rows = problem.search_data<float>(kRowsForGate);
  const ModelFitters fitters =
      make_sum_fitters({problem, problem.pattern, rows, cancellation}, {}, workers.size());
  for (const auto& fitter : fitters) fitter->gate().trust_forms();
  sums = worth_reporting(design, std::move(sums), fitters.front()->gate());
  for (Sum& sum : sums) sum = with_origins(design, with_usual_conditions(design, sum));

  std::vector<TermSum> cores;
  cores.reserve(sums.size());
  for (const Sum& sum : sums) cores.push_back(whole_formula(sum, true));
  fitters.front()->load_all_rows(validation, columns_of(cores));
  Findings findings;
  findings.candidates.resize(sums.size());
  std::vector<Polished> polished(sums.size());
  Cancellation never;
  workers.for_each(sums.size(), never, [&](std::size_t index, std::size_t worker) {
    ModelFitter& fitter = *fitters[worker];
    const Polished& one = polished[index] = as_polished(design, fitter, sums[index]);
    const double behind = sums[index].description - sums.front().description;
    findings.candidates[index] = report_sum(fitter, one, behind < kContendingNats / 2);
  });

  const std::size_t columns = problem.training.columns.size();
  Conditions conditions(design.score().sources());
  for (const Polished& one : polished) findings.are_shrunk.push_back(one.is_shrunk);
  for (Candidate& candidate : findings.candidates) {
    conditions.abbreviate(candidate);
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
