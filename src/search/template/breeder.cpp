#include "search/template/breeder.h"

#include <algorithm>
#include <cmath>

#include "fit/template_finisher.h"
#include "fit/template_polisher.h"
#include "formula/conversion.h"
#include "support/bits.h"

namespace legible {

namespace {

constexpr int kMostTries = 6;
constexpr std::size_t kGroupsSearched = 10;
constexpr std::size_t kRowsOfGroup = 96;
constexpr std::size_t kRowsWithoutGroups = 512;
constexpr double kTolerance = 2e-3;

std::vector<std::size_t> views_of(const Scaling& scaling, const std::vector<std::size_t>& columns) {
  std::vector<std::size_t> views;
  for (std::size_t view = 0; view < scaling.search_views().size(); ++view) {
    if (std::find(columns.begin(), columns.end(), scaling.search_views()[view].column) !=
        columns.end())
      views.push_back(view);
  }
  return views;
}

Dataset<float> first_group_of(const Problem& problem) {
  Table table = problem.sample;
  table.rows = rows_by_group(table).front();
  table.rows.resize(std::min(table.rows.size(), kRowsWithoutGroups));
  return problem.search_data<float>(table);
}

}  // namespace

TemplateRows::TemplateRows(const Problem& problem)
    : rough(problem.search_data<float>(problem.sample.rows.size())),
      some(problem.spec.groups > 1 ? problem.training : problem.sample,
           columns_of(problem.pattern()), kGroupsSearched,
           problem.spec.groups > 1 ? kRowsOfGroup : kRowsWithoutGroups,
           problem.spec.instruction_set),
      first_group(first_group_of(problem)) {
  const Rules& rules = problem.spec.rules;
  if (rules.units.any())
    pure_groups.emplace(rules.units, problem.scaling, problem.pattern().operators);
}

Filling on_raw_scale(const Problem& problem, const Filling& filling) {
  Filling raw = filling;
  for (std::size_t hole = 0; hole < raw.holes.size(); ++hole)
    search_to_core(problem.scaling, filling.holes[hole], raw.holes[hole]);
  return raw;
}

TemplateBreeder::TemplateBreeder(const Problem& problem, const TemplateRows& rows,
                                 const FitnessCache& cache)
    : problem_(problem),
      pattern_(problem.pattern()),
      rows_(rows),
      cache_(cache),
      columns_(columns_of(pattern_)),
      hole_rules_{
          pattern_.max_size, pattern_.operators, problem.spec.rules.avoid_poles, {}, {}, {}},
      hole_gate_({hole_rules_, problem.scaling, rows.rough, problem.probes, 1.0}),
      gate_(problem.raw_gate_context(rows.rough)),
      fitter_(rows.some, problem.spec.family, raw_null_error(problem), problem.target.shapes) {
  if (rows.pure_groups) repair_.emplace(*rows.pure_groups, problem.spec.rules.units.outcome, false);
  for (const std::vector<std::size_t>& hole : pattern_.holes) {
    mutators_.push_back(
        std::make_unique<Mutator>(rows.first_group, problem.target, pattern_.operators));
    mutators_.back()->confine(views_of(problem.scaling, hole), pattern_.is_open());
  }
}

// A constant is most often a pure number, or on the scale of a column or of its reciprocal.
double TemplateBreeder::draw_value(std::size_t named, Random& random) const {
  const Interval limits = pattern_.named[named].limits;
  if (limits.is_finite() && random.chance(0.5)) return random.uniform(limits.low, limits.high);
  const Dataset<double>& data = rows_.some.data;
  const double* const column =
      random.chance(0.15) ? data.outcome.data() : data.columns[random.pick(columns_)].data();
  const auto cell = [&] { return column[random.below(rows_.some.segments.front().rows)]; };
  double value = 0.0;
  switch (random.below(6)) {
    case 0:
      value = std::exp(1.2 * random.bell());
      break;
    case 1:
      value = std::exp(4.0 * random.bell());
      break;
    case 2:
      value = cell() * (1.0 + 0.02 * random.bell());
      break;
    case 3:
      value = cell();
      value = std::abs(value - cell());
      value *= std::exp(1.5 * random.bell() - 1.0);
      break;
    default:
      value = std::abs(cell());
      value =
          std::pow(value, random.chance(0.7) ? -1.0 : -1.0 - static_cast<double>(random.below(3)));
      value *= std::exp(1.5 * random.bell());
  }
  if (!std::isnormal(value)) value = 1.0;
  if (random.chance(0.2)) value = -value;
  if (value < limits.low) value = limits.low + std::abs(value);
  if (value > limits.high) value = limits.high - std::abs(value);
  return std::clamp(value, limits.low, limits.high);
}

bool TemplateBreeder::is_within(std::size_t hole, const TermSum& sum) const {
  const std::vector<std::size_t>& allowed = pattern_.holes[hole];
  return pattern_.is_open() ||
         std::all_of(sum.nodes.begin(), sum.nodes.end(), [&](const Node& node) {
           return node.op != Op::kVariable ||
                  std::find(allowed.begin(), allowed.end(),
                            problem_.scaling.search_views()[node.variable].column) != allowed.end();
         });
}

// Simplifies the holes, and measures the formula that they make.
Objection TemplateBreeder::prepare(Individual& one) {
  one.structure = hash_ = 0;
  one.features = FeatureCounter().count(pattern_.tree);
  for (std::size_t hole = 0; hole < one.filling.holes.size(); ++hole) {
    TermSum& sum = one.filling.holes[hole];
    std::swap(draft_, sum);
    draft_.has_intercept = problem_.spec.family.intercept || !pattern_.is_open();
    const Objection objection = hole_gate_.check_form(draft_, sum);
    if (objection == Objection::kConstant && !pattern_.is_open()) continue;
    if (objection != Objection::kNone) return objection;
    if (!is_within(hole, sum)) return Objection::kOperator;
    if (pattern_.is_open() && !hole_gate_.is_worth_fitting()) return Objection::kPole;
    one.structure = hash_combine(one.structure, hole_gate_.structure() + hole);
    hash_ = hash_combine(hash_, hole_gate_.hash() + hole);
    const Features& own = hole_gate_.features();
    one.features = {one.features.size + own.size - 1, one.features.n_ops + own.n_ops,
                    one.features.n_nonarith + own.n_nonarith,
                    std::max(one.features.n_nested, own.n_nested)};
  }
  for (const double value : one.filling.named) hash_ = hash_combine(hash_, bits_of(value));
  // Phi prices a function so high that laws are found sooner by size.
  one.complexity = one.features.size;
  raw_ = on_raw_scale(problem_, one.filling);
  equation_ = fill_template(pattern_, raw_);
  return Objection::kNone;
}

// As prepare(), for a new child. Its holes get the constants that their units call for.
Objection TemplateBreeder::mend(Individual& one, Random& random) {
  const Rules& rules = problem_.spec.rules;
  for (std::size_t hole = 0; repair_ && hole < one.filling.holes.size(); ++hole) {
    repair_->choose_method(random, pattern_.is_open() && random.chance(0.5));
    repair_->repair(one.filling.holes[hole], random);
  }
  const Objection objection = prepare(one);
  if (objection != Objection::kNone || (!repair_ && rules.uses.empty())) return objection;
  return gate_.check_meaning(as_formula(pattern_, raw_, equation_, equation_.values.data()));
}

Objection TemplateBreeder::score(Individual& one, double limit, double first_limit, int retries,
                                 Random& random) {
  const std::size_t count = equation_.values.size();
  const auto rows = static_cast<double>(rows_.some.median_rows());
  const double spare =
      problem_.spec.groups > 1 ? std::max(0.02, 1.0 - static_cast<double>(count) / rows) : 1.0;
  const bool is_global = pattern_.holes.empty();
  const int steps = is_global ? 25 : retries > 3 ? 20 : 5;
  count_evaluation(equation_.tree);
  fitter_.load(equation_);
  SeparateFit fit(fitter_, equation_);
  const double first = fit.fit_first({steps, is_global ? 1e-5 : kTolerance, true,
                                      is_global ? kUnfit : first_limit * spare}) /
                       spare;
  if (!(first < first_limit)) return Objection::kUndefined;
  const double error =
      fit.fit_others({steps + 2, kTolerance, retries, limit * spare}, random) / spare;
  if (!(error < limit)) return Objection::kUndefined;
  one.model = as_formula(pattern_, raw_, equation_, fit.solution().values.data());
  if (const Objection objection = gate_.check_unfinished(one.model); objection != Objection::kNone)
    return objection;
  store_values(fit.solution().values.data(), one.filling);
  one.error = std::max(error, is_global ? 0.0 : 1e-22);
  for (std::size_t named = 0; named < pattern_.named.size(); ++named) {
    if (has_odd_sign(pattern_.named[named], one.filling.named[named])) one.error *= 1.0001;
  }
  one.screen_errors[0] = first;
  one.numbers_with_units = gate_.numbers_with_units();
  // Without a hole, the population holds different optima.
  if (is_global)
    one.structure = scramble(bits_of(std::round(200 * std::log(std::max(error, 1e-300)))));
  return Objection::kNone;
}

Breeder::CacheEntry TemplateBreeder::create(Individual& out, std::size_t index, Random& random) {
  for (int tries = 0; tries < kMostTries && !std::isfinite(out.error); ++tries) {
    out.filling = {std::vector<TermSum>(pattern_.holes.size()), {}};
    for (std::size_t hole = 0; hole < mutators_.size(); ++hole) {
      mutators_[hole]->create(out.filling.holes[hole], random);
      if (!pattern_.is_open() && random.chance(0.1)) out.filling.holes[hole] = {{}, {}, 1.0};
    }
    for (std::size_t named = 0; named < pattern_.named.size(); ++named) {
      const double start = pattern_.named[named].start;
      out.filling.named.push_back(
          std::isfinite(start) && index % 2 == 0 ? start : draw_value(named, random));
    }
    if (mend(out, random) == Objection::kNone) score(out, kUnfit, kUnfit, 0, random);
  }
  return {};
}

Breeder::CacheEntry TemplateBreeder::breed(Individual& out, const Population& parents,
                                           Random& random) {
  const bool is_global = pattern_.holes.empty();
  for (int tries = 0; tries < kMostTries; ++tries) {
    const Individual& parent = parents.select(random);
    const Filling& donor = parents.select(random).filling;
    out.filling = parent.filling;
    if (!is_global) {
      const std::size_t hole = random.below(mutators_.size());
      TermSum& sum = out.filling.holes[hole];
      if (sum.terms.empty()) {
        mutators_[hole]->create(sum, random);
      } else {
        mutators_[hole]->mutate(
            sum, donor.holes[hole].terms.empty() ? parent.filling.holes[hole] : donor.holes[hole],
            random);
      }
    }
    const auto count = static_cast<double>(pattern_.named.size());
    const double rate = is_global ? (random.chance(0.35) ? 1.0 : 1.5 / count) : 0.15 / count;
    for (std::size_t named = 0; named < pattern_.named.size(); ++named) {
      if (random.chance(rate)) out.filling.named[named] = draw_value(named, random);
    }
    if (mend(out, random) != Objection::kNone) continue;
    const std::size_t rows = rows_.some.median_rows();
    if (!is_global && equation_.values.size() >
                          pattern_.named.size() + std::max(3 * pattern_.holes.size(), rows / 2))
      continue;
    const double limit =
        is_global ? kUnfit : parents.admission_limit(out.complexity, out.structure);
    if (const std::optional<double> known = cache_.find(hash_); known && *known >= limit) continue;
    // The first group is easier or harder than the rest much as it was for the parent.
    const double bias = problem_.spec.groups > 1
                            ? 1.5 * std::clamp(parent.screen_errors[0] / parent.error, 0.1, 5.0)
                            : 1.0;
    const double first_limit =
        is_global && problem_.spec.groups > 1 ? bias * parent.error : bias * limit;
    score(out, limit, first_limit, is_global ? 3 : 1, random);
    return {hash_, std::isfinite(out.error) ? out.error : limit};
  }
  return {};
}

Objection TemplateBreeder::adopt(Individual& given) {
  const std::optional<Filling> filling = unpack_filling(pattern_, given.model.nodes);
  if (!filling) return Objection::kUndefined;
  given.filling = *filling;
  for (std::size_t hole = 0; hole < filling->holes.size(); ++hole)
    raw_to_search(problem_.scaling, filling->holes[hole], given.filling.holes[hole]);
  for (std::size_t named = 0; named < pattern_.named.size(); ++named) {
    const Interval limits = pattern_.named[named].limits;
    given.filling.named[named] = std::clamp(filling->named[named], limits.low, limits.high);
  }
  if (const Objection objection = prepare(given); objection != Objection::kNone) return objection;
  Random random(hash_);
  return score(given, kUnfit, kUnfit, 9, random);
}

}  // namespace legible
