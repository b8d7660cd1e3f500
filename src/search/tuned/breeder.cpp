#include "search/tuned/breeder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/bits.h"
#include "support/denormals.h"

namespace legible {

namespace {

constexpr int kMostTries = 6;
constexpr int kMostCuts = 2;
constexpr double kSecondMutationRate = 0.1;

// Units, shapes and required variables apply to the whole formula, not to a part.
Rules rules_for_holes(const Problem& problem, bool allows_poles) {
  const Template& pattern = problem.pattern;
  Rules rules = problem.spec.rules;
  rules.avoid_poles = rules.avoid_poles && !allows_poles;
  if (problem.is_plain()) return rules;
  return {pattern.max_size, pattern.operators, rules.avoid_poles, {}, {}, {}};
}

bool reads(const Scaling& scaling, std::size_t view, const std::vector<std::size_t>& columns) {
  return std::count(columns.begin(), columns.end(), scaling.search_views()[view].column) > 0;
}

// Equal for formulas whose constants are so close that tuning takes them to the same place.
std::uint64_t rough_hash(const Individual& one) {
  constexpr unsigned kBitsIgnored = 50;  // This leaves four steps for each doubling.
  std::uint64_t hash = one.structure;
  for (const TermSum& hole : one.model.holes) {
    for (const Node& node : hole.nodes) {
      if (node.op == Op::kConstant) hash = hash_combine(hash, bits_of(node.value) >> kBitsIgnored);
    }
  }
  return hash;
}

}  // namespace

TunedBreeder::TunedBreeder(const BreedingContext& at, const FitnessCache& cache)
    : at_(at),
      pattern_(at.problem.pattern),
      cache_(cache),
      merges_near_repeats_(at.problem.spec.switches.is_on("near_repeats")),
      hole_rules_(rules_for_holes(at.problem, at.allows_poles)),
      gate_({hole_rules_, at.problem.scaling, at.rows.sample, at.problem.probes,
             at.problem.final_target.view.scale},
            at.target.target_scale),
      pattern_features_(FeatureCounter().count(pattern_.tree)),
      race_(at.problem.is_plain() ? make_sum_race(at.rows, at.target, at.score, gate_)
                                  : make_template_race(at.problem, at.rows, at.score)) {
  const Problem& problem = at.problem;
  DimensionRepair* const repair = at_.repair && problem.is_plain() ? &*at_.repair : nullptr;
  for (const std::vector<std::size_t>& columns : pattern_.holes) {
    mutators_.push_back(std::make_unique<Mutator>(
        at.rows.first_group(), at.target, pattern_.operators, problem.spec.switches, repair));
    if (problem.is_plain()) {
      mutators_.back()->allow_precision(at.rows.precise, at.target);
      continue;
    }
    std::vector<std::size_t> views;
    for (std::size_t view = 0; view < problem.scaling.search_views().size(); ++view) {
      if (reads(problem.scaling, view, columns)) views.push_back(view);
    }
    mutators_.back()->confine(views, pattern_.is_open());
  }
}

std::size_t TunedBreeder::batch_size() const {
  return at_.problem.is_plain() ? std::clamp<std::size_t>(100000 / at_.rows.sample.rows, 1, 16) : 4;
}

bool TunedBreeder::keeps_to_its_columns(std::size_t hole, const TermSum& sum) const {
  return pattern_.holes[hole].size() == pattern_.columns ||
         std::all_of(sum.nodes.begin(), sum.nodes.end(), [&](const Node& node) {
           return node.op != Op::kVariable ||
                  reads(at_.problem.scaling, node.variable, pattern_.holes[hole]);
         });
}

// Simplifies the holes into `out`, and measures the formula that they make.
Objection TunedBreeder::simplify_draft(Individual& out) {
  out.model.holes.resize(draft_.holes.size());
  out.model.named = draft_.named;
  out.features = pattern_features_;
  out.structure = hash_ = 0;
  for (std::size_t hole = 0; hole < draft_.holes.size(); ++hole) {
    if (!at_.problem.is_plain())
      draft_.holes[hole].has_intercept = at_.problem.spec.family.intercept || !pattern_.is_open();
    const Objection objection = gate_.check_form(draft_.holes[hole], out.model.holes[hole]);
    if (objection == Objection::kConstant && !pattern_.is_open()) continue;
    if (objection != Objection::kNone) return objection;
    if (!keeps_to_its_columns(hole, out.model.holes[hole])) return Objection::kOperator;
    out.structure =
        hole == 0 ? gate_.structure() : hash_combine(out.structure, gate_.structure() + hole);
    hash_ = hole == 0 ? gate_.hash() : hash_combine(hash_, gate_.hash() + hole);
    const Features& own = gate_.features();
    out.features = {out.features.size + own.size - 1, out.features.n_ops + own.n_ops,
                    out.features.n_nonarith + own.n_nonarith,
                    std::max(out.features.n_nested, own.n_nested)};
  }
  if (merges_near_repeats_) hash_ = rough_hash(out);
  for (const double value : draft_.named) hash_ = hash_combine(hash_, bits_of(value));
  out.complexity = at_.penalty.of(out.features);
  return Objection::kNone;
}

// Gives the draft a term for each variable that it must use and lacks.
void TunedBreeder::add_unused(Random& random) {
  const Scaling& scaling = at_.problem.scaling;
  TermSum& sum = draft_.holes.front();
  for (const std::vector<std::size_t>& columns : at_.problem.spec.rules.uses) {
    const auto is_one = [&](const Node& node) {
      return node.op == Op::kVariable && reads(scaling, node.variable, columns);
    };
    const std::optional<std::size_t> view = scaling.first_view(random.pick(columns));
    if (!view || std::any_of(sum.nodes.begin(), sum.nodes.end(), is_one)) continue;
    push_variable(sum.nodes, *view);
    sum.close_term(1e-3);
  }
}

// As simplify_draft(), after changing it to suit the constraints.
Objection TunedBreeder::repair_draft(Individual& out, Random& random) {
  if (pattern_.is_open()) add_unused(random);
  if (!at_.repair) return simplify_draft(out);
  for (TermSum& hole : draft_.holes) at_.repair->repair(hole, random);
  const Objection objection = simplify_draft(out);
  const bool has_units = at_.repair->is_dimensionless() && gate_.numbers_with_units() > 0;
  return objection == Objection::kNone && has_units ? Objection::kUnits : objection;
}

Race::Result TunedBreeder::race(Individual& child, Race::Origin origin, const Individual* parent,
                                double limit, Random& random) {
  std::size_t nodes = pattern_.tree.size() - pattern_.holes.size();
  for (const TermSum& hole : child.model.holes) nodes += hole.nodes.size();
  count_evaluation(nodes);
  const Race::Result result = race_->run(child, origin, parent, limit, random);
  child.complexity = at_.penalty.of(child.features);
  return result;
}

Breeder::CacheEntry TunedBreeder::create(Individual& out, std::size_t index, Random& random) {
  draft_.holes.resize(pattern_.holes.size());
  draft_.named.resize(pattern_.named.size());
  for (int tries = 0; tries < kMostTries && !std::isfinite(out.error); ++tries) {
    gate_.note_error(1.0);
    if (at_.repair) at_.repair->choose_method(random, random.chance(0.5) && pattern_.is_open());
    for (std::size_t hole = 0; hole < mutators_.size(); ++hole) {
      mutators_[hole]->create(draft_.holes[hole], random);
      if (!pattern_.is_open() && random.chance(0.1)) draft_.holes[hole] = {{}, {}, 1.0};
    }
    for (std::size_t named = 0; named < pattern_.named.size(); ++named) {
      const double start = pattern_.named[named].start;
      draft_.named[named] =
          std::isfinite(start) && index % 2 == 0 ? start : at_.start_values.draw(named, random);
    }
    if (repair_draft(out, random) == Objection::kNone && race_->has_rows_for(out.model) &&
        is_worth_fitting()) {
      race(out, Race::Origin::kRandom, nullptr, kUnfit, random);
    }
  }
  return {};
}

// Returns the hole that it changed.
std::size_t TunedBreeder::vary(const Filling& donor, Random& random) {
  const auto count = static_cast<double>(pattern_.named.size());
  const double rate = !mutators_.empty() ? 0.15 / count : random.chance(0.35) ? 1.0 : 1.5 / count;
  for (std::size_t named = 0; named < pattern_.named.size(); ++named) {
    if (random.chance(rate)) draft_.named[named] = at_.start_values.draw(named, random);
  }
  if (mutators_.empty()) return 0;
  const std::size_t hole = mutators_.size() == 1 ? 0 : random.below(mutators_.size());
  TermSum& sum = draft_.holes[hole];
  if (sum.terms.empty() || donor.holes[hole].terms.empty()) {
    mutators_[hole]->create(sum, random);
    return hole;
  }
  mutators_[hole]->mutate(sum, donor.holes[hole], random);
  if (random.chance(kSecondMutationRate)) mutators_[hole]->mutate(sum, donor.holes[hole], random);
  return hole;
}

Breeder::CacheEntry TunedBreeder::breed(Individual& out, const Population& parents,
                                        Random& random) {
  [[maybe_unused]] const WithoutDenormals quick;
  // A repair often undoes a move, and retrying that costs more than the children are worth.
  for (int tries = 0; tries < (at_.repair ? kMostTries / 2 : kMostTries); ++tries) {
    const Individual& parent = parents.select(random);
    const Filling& donor = parents.select(random).model;
    draft_ = parent.model;
    gate_.note_error(parent.error);
    if (at_.repair)
      at_.repair->choose_method(random, parent.numbers_with_units == 0 && pattern_.is_open());
    for (const auto& mutator : mutators_)
      mutator->set_precise(at_.rows.exceeds_single || parent.error < kNearlyExact);
    const std::size_t hole = vary(donor, random);
    Objection objection = repair_draft(out, random);
    for (int cuts = 0; objection == Objection::kTooLarge && cuts < kMostCuts; ++cuts) {
      mutators_[hole]->shrink(draft_.holes[hole], random);
      objection = repair_draft(out, random);
    }
    if (objection != Objection::kNone || !race_->has_rows_for(out.model)) continue;
    // Without a hole every optimum is wanted, however poor.
    const double limit =
        mutators_.empty() ? kUnfit : parents.admission_limit(out.complexity, out.structure);
    const std::optional<double> known = cache_.find(hash_);
    const double exact = at_.problem.is_plain() ? kErrorOfLaw : 0.0;
    if (limit <= exact || (known && *known >= limit) || !is_worth_fitting()) continue;
    return {hash_, race(out, Race::Origin::kBred, &parent, limit, random).error};
  }
  return {};
}

Objection TunedBreeder::adopt(Individual& given, Random& random) {
  std::swap(draft_, given.model);
  // Only fitting can tell whether it is a law, which may be larger.
  gate_.note_error(0.0);
  const Objection objection = simplify_draft(given);
  if (objection != Objection::kNone) return objection;
  gate_.note_error(1.0);
  const bool may_have_pole = !is_worth_fitting();
  const Race::Result result = race(given, Race::Origin::kGiven, nullptr, kUnfit, random);
  if (std::isfinite(given.error) || result.objection != Objection::kNone) return result.objection;
  return may_have_pole ? Objection::kPole : Objection::kUndefined;
}

}  // namespace legible
