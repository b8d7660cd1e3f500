#include "fit/template_finisher.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <set>

#include "fit/template_polisher.h"
#include "formula/printer.h"

namespace legible {

namespace {

constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
constexpr std::size_t kMostShortened = 10;
// Choices are made on this many groups and rows of each, or on as many rows without groups.
constexpr std::size_t kGroupsToChooseOn = 24;
constexpr std::size_t kRowsToChooseOn = 128;

bool is_shorter(const FittedFilling& a, const FittedFilling& b) {
  return a.description < b.description;
}

class TemplateFinisher {
 public:
  TemplateFinisher(const Problem& problem, const Template& pattern, const Dataset<float>& rough,
                   const Table& validation, Workers& workers, Cancellation& deadline)
      : problem_(problem),
        pattern_(pattern),
        workers_(workers),
        some_(problem.spec.groups > 1 ? problem.training : problem.sample, columns_of(pattern),
              kGroupsToChooseOn,
              kRowsToChooseOn * (problem.spec.groups > 1 ? 1 : kGroupsToChooseOn),
              problem.spec.instruction_set),
        all_(problem.training, columns_of(pattern), kAll, kAll, problem.spec.instruction_set),
        validation_(validation, columns_of(pattern), kAll, kAll, problem.spec.instruction_set) {
    while (on_some_.size() < workers.size()) {
      on_some_.push_back(
          std::make_unique<TemplatePolisher>(problem, pattern, rough, some_, deadline));
      on_all_.push_back(
          std::make_unique<TemplatePolisher>(problem, pattern, rough, all_, deadline));
    }
  }

  std::vector<Candidate> finish(const std::vector<Filling>& found, bool as_given) {
    std::vector<FittedFilling> alone(found.size());
    std::vector<FittedFilling> pool(found.size());
    for_each(found.size(), [&](std::size_t index, std::size_t worker) {
      alone[index] = on_some_[worker]->fit(found[index]);
      if (std::isfinite(alone[index].error)) pool[index] = on_some_[worker]->share(alone[index]);
    });
    if (!as_given) {
      shorten_best(alone, pool);
      keep_useful(pool);
    }
    std::vector<Candidate> candidates(pool.size());
    for_each(pool.size(), [&](std::size_t index, std::size_t worker) {
      candidates[index].description = kUnfit;
      if (!std::isfinite(pool[index].description)) return;
      candidates[index] =
          write_out(on_all_[worker]->refit(pool[index], some_), on_all_[worker]->fitter());
      candidates[index].start = as_given ? index + 1 : 0;
    });
    const auto is_refused = [](const Candidate& one) { return !std::isfinite(one.description); };
    candidates.erase(std::remove_if(candidates.begin(), candidates.end(), is_refused),
                     candidates.end());
    return candidates;
  }

 private:
  template <typename Task>
  void for_each(std::size_t count, const Task& task) {
    Cancellation never;
    workers_.for_each(count, never, task);
  }

  void shorten_best(const std::vector<FittedFilling>& alone, std::vector<FittedFilling>& pool) {
    std::vector<std::size_t> best;
    for (std::size_t index = 0; index < pool.size() && !pattern_.holes.empty(); ++index) {
      if (std::isfinite(alone[index].error)) best.push_back(index);
    }
    std::stable_sort(best.begin(), best.end(),
                     [&](std::size_t a, std::size_t b) { return is_shorter(pool[a], pool[b]); });
    // In a template every hole has a spare factor or intercept to lose.
    if (pattern_.is_open()) best.resize(std::min(best.size(), kMostShortened));
    for_each(best.size(), [&](std::size_t index, std::size_t worker) {
      TemplatePolisher& polisher = *on_some_[worker];
      pool[best[index]] = std::min(
          pool[best[index]], polisher.share(polisher.present(polisher.shorten(alone[best[index]]))),
          is_shorter);
    });
  }

  Tree core_of(const FittedFilling& one) const {
    Tree core;
    write_core(as_formula(pattern_, one.filling, one.equation, typical_values(one.solution).data()),
               core);
    return core;
  }

  // The shortest description, and the most accurate for each size and complexity.
  void keep_useful(std::vector<FittedFilling>& pool) const {
    std::stable_sort(pool.begin(), pool.end(), is_shorter);
    while (!pool.empty() && !std::isfinite(pool.back().description)) pool.pop_back();
    std::vector<Features> features;
    features.reserve(pool.size());
    for (const FittedFilling& one : pool) features.push_back(FeatureCounter().count(core_of(one)));
    const auto is_beaten = [&](std::size_t index, const Penalty& penalty) {
      for (std::size_t other = 0; other < pool.size(); ++other) {
        const double margin = other < index ? 1.0 + 1e-4 : 1.0 - 1e-4;
        if (other != index && penalty.of(features[other]) <= penalty.of(features[index]) &&
            pool[other].error < margin * pool[index].error) {
          return true;
        }
      }
      return false;
    };
    std::vector<FittedFilling> useful;
    for (std::size_t index = 0; index < pool.size(); ++index) {
      // Without a hole they are one formula's local optima, which may yet change places.
      const bool is_contender = index < (pattern_.holes.empty() ? 6U : 1U);
      if (is_contender || !is_beaten(index, {}) || !is_beaten(index, problem_.spec.penalty))
        useful.push_back(pool[index]);
    }
    pool = std::move(useful);
  }

  Errors errors_of(EquationFitter& fitter, const Solution& solution) const {
    const double share = fitter.error_of(solution);
    return {share, share * raw_null_error(problem_), fitter.squared_error(solution)};
  }

  // A row of values for every group, with the typical ones for a group that has no training rows.
  std::vector<std::vector<double>> values_by_group(const Solution& solution) const {
    std::vector<std::vector<double>> groups(problem_.spec.groups, typical_values(solution));
    for (std::size_t place = 0; place < solution.segments; ++place) {
      std::vector<double>& own = groups[all_.segments[place].group];
      std::copy_n(solution.values.data() + place * own.size(), own.size(), own.begin());
    }
    return groups;
  }

  // As in Reporter, rounding may cost half a percent of the error.
  static int digits_to_show(EquationFitter& fitter, Solution solution) {
    solution.segments = std::min(solution.segments, kGroupsToChooseOn);
    const double allowed = 1.005 * fitter.error_of(solution) + 1e-9;
    int digits = 3;
    for (; digits < 15; ++digits) {
      Solution rounded = solution;
      for (double& value : rounded.values) value = round_to_digits(value, digits);
      if (fitter.error_of(rounded) <= allowed) break;
    }
    return digits;
  }

  Model model_of(const FittedFilling& one, const std::vector<std::vector<double>>& groups) const {
    const std::vector<double> typical = typical_values(one.solution);
    Model model{one.equation.with(typical.data()), {}, {}};
    const TermSum* const open = pattern_.is_open() ? &one.filling.holes.front() : nullptr;
    const std::size_t intercepts = open != nullptr && open->has_intercept ? 1 : 0;
    for (std::size_t place = 0; place < model.tree.size(); ++place) {
      const Node& node = model.tree[place];
      if (!is_free(node)) continue;
      Constant constant{place, 0, Constant::Kind::kInner, true};
      constant.slot = node.variable + 1;
      if (node.variable < pattern_.named.size()) constant.kind = Constant::Kind::kNamed;
      if (node.variable < intercepts) {
        constant.kind = Constant::Kind::kIntercept;
      } else if (open != nullptr && node.variable < intercepts + open->terms.size()) {
        constant.kind = Constant::Kind::kCoefficient;
        push_subtree(model.terms.emplace_back(), open->nodes,
                     open->terms[node.variable - intercepts].root);
        constant.term = model.terms.size();
      }
      for (std::size_t group = 0; group < groups.size() && one.solution.differs[node.variable];
           ++group) {
        constant.by_group.push_back(groups[group][node.variable]);
      }
      model.constants.push_back(constant);
    }
    std::stable_sort(model.constants.begin(), model.constants.end(),
                     [](const Constant& a, const Constant& b) { return a.slot < b.slot; });
    return model;
  }

  Candidate write_out(const FittedFilling& one, EquationFitter& fitter) const {
    Candidate candidate;
    candidate.description = one.description;
    if (!std::isfinite(one.description)) return candidate;
    const std::vector<std::vector<double>> groups = values_by_group(one.solution);
    candidate.model = model_of(one, groups);
    candidate.formula = candidate.model.tree;
    candidate.core = core_of(one);
    candidate.features = FeatureCounter().count(candidate.core);
    candidate.training = errors_of(fitter, one.solution);
    candidate.digits = digits_to_show(fitter, one.solution);
    judge_as_printed(problem_.spec.rules, candidate);
    if (!validation_.segments.empty()) {
      Solution unseen{0, validation_.segments.size(), {}, {}};
      for (const SegmentedRows::Segment& segment : validation_.segments) {
        unseen.values.insert(unseen.values.end(), groups[segment.group].begin(),
                             groups[segment.group].end());
      }
      EquationFitter judge(validation_, problem_.spec.family, raw_null_error(problem_));
      judge.load(one.equation);
      candidate.validation = errors_of(judge, unseen);
    }
    candidate.price = one.price;
    candidate.freedom = one.freedom;
    candidate.optimism = one.optimism;
    return candidate;
  }

  const Problem& problem_;
  const Template& pattern_;
  Workers& workers_;
  SegmentedRows some_;
  SegmentedRows all_;
  SegmentedRows validation_;
  std::vector<std::unique_ptr<TemplatePolisher>> on_some_;
  std::vector<std::unique_ptr<TemplatePolisher>> on_all_;
};

}  // namespace

std::vector<std::size_t> columns_of(const Template& pattern) {
  std::set<std::size_t> columns;
  for (const std::vector<std::size_t>& hole : pattern.holes)
    columns.insert(hole.begin(), hole.end());
  for (const Node& node : pattern.tree) {
    if (node.op == Op::kVariable && node.variable < pattern.columns) columns.insert(node.variable);
  }
  return {columns.begin(), columns.end()};
}

std::vector<Candidate> finish_fillings(const Problem& problem, const Template& pattern,
                                       const Dataset<float>& rough, const Table& validation,
                                       const std::vector<Filling>& found, bool as_given,
                                       Workers& workers, Cancellation& deadline) {
  return TemplateFinisher(problem, pattern, rough, validation, workers, deadline)
      .finish(found, as_given);
}

}  // namespace legible
