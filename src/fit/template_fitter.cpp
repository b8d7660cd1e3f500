// The general path of ModelFitter: templates, and constants that differ by group.
#include <cmath>
#include <limits>
#include <utility>

#include "fit/equivalent_values.h"
#include "fit/group_fit.h"
#include "fit/model_fitter.h"
#include "fit/template_report.h"
#include "formula/conversion.h"

namespace legible {

namespace {

constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
// Choices are made on this many groups and rows of each, or on as many rows without groups.
constexpr std::size_t kGroupsToChooseOn = 24;
constexpr std::size_t kRowsToChooseOn = 128;
constexpr SeparateFit::Effort kAlone{30, 1e-5, 18};
constexpr EquationFitter::Effort kTogether{40, 1e-7, false};
constexpr EquationFitter::Effort kToConvergence{1000, 1e-15, false};

struct TemplateRows {
  SegmentedRows some;
  std::optional<SegmentedRows> all = std::nullopt;
  std::optional<SegmentedRows> validation = std::nullopt;
};

class TemplateFitter final : public ModelFitter {
 public:
  TemplateFitter(const FinishingContext& at, std::shared_ptr<TemplateRows> rows,
                 const SegmentedRows& own)
      : ModelFitter(at, 1.0),
        problem_(at.problem),
        rows_(std::move(rows)),
        fitter_(own, problem_) {}

  Model from_search(const Filling& found, bool /*tunes*/) override {
    Model model{{on_core_scale(problem_.scaling, found)}};
    model.groups.front().keeps_ones = !at_.pattern.is_open();
    return model;
  }

  double fit(Model& model, const Effort& effort) override {
    const bool is_new = model.differs.empty();
    Solution solution = is_new ? fit_groups_alone(model) : load(model);
    EquationFitter::Effort together = kTogether;
    together.cold = is_new && !has_rows_alone();
    together.useless_above = effort.useless_above;
    const double error = fitter_.fit(solution, together);
    store(solution, model);
    return error;
  }

  std::size_t most_differing() const override {
    return std::max<std::size_t>(fitter_.rows().median_rows(), 1) - 1;
  }

  void load_all_rows(const Table& validation, const ColumnSet& /*columns*/) override {
    const std::vector<std::size_t> columns = at_.pattern.columns_read();
    rows_->all.emplace(problem_.training, columns, kAll, kAll, problem_.spec.instruction_set);
    rows_->validation.emplace(validation, columns, kAll, kAll, problem_.spec.instruction_set);
  }

  Candidate report(const Polished& polished, bool /*may_be_chosen*/) override {
    Model model = polished.model;
    if (model.differs.empty()) fit(model, {});
    TemplateFitter on_all(at_, rows_, *rows_->all);
    return on_all.report_from(load(model), model, polished.start);
  }

 private:
  std::size_t count_groups() const { return fitter_.rows().segments.size(); }

  bool has_rows_alone() const {
    return count_groups() == 1 || fitter_.equation().values.size() < most_differing();
  }

  // A value that the model shares starts at the median of the groups'.
  Solution load(const Model& model) {
    fitter_.load(fill_template(at_.pattern, model.groups.front()));
    Solution solution{0, model.groups.size(), {}, model.differs};
    for (const Filling& filling : model.groups) {
      const std::vector<double> own = fill_template(at_.pattern, filling).values;
      solution.values.insert(solution.values.end(), own.begin(), own.end());
    }
    const std::vector<double> typical = solution.typical();
    for (std::size_t cell = 0; cell < solution.values.size(); ++cell) {
      const std::size_t value = cell % typical.size();
      if (!model.differs[value]) solution.values[cell] = typical[value];
    }
    return solution;
  }

  static void store(const Solution& solution, Model& model) {
    model.groups.assign(solution.segments, Filling(model.groups.front()));
    for (std::size_t place = 0; place < solution.segments; ++place)
      store_values(solution.row(place), model.groups[place]);
    model.differs = solution.differs;
  }

  // Where the groups are too small for that, they start by sharing everything.
  Solution fit_groups_alone(const Model& model) {
    const Equation equation = fill_template(at_.pattern, model.groups.front());
    fitter_.load(equation);
    if (!has_rows_alone()) {
      return load({std::vector(count_groups(), model.groups.front()),
                   std::vector(equation.values.size(), false)});
    }
    SeparateFit alone(fitter_);
    for (std::size_t place = 1; place < model.groups.size(); ++place) {
      const Equation own = fill_template(at_.pattern, model.groups[place]);
      if (same_structure(own.tree, equation.tree)) alone.suggest(place, own.values);
    }
    SeparateFit::Effort effort = kAlone;
    if (model.groups.size() > 1) effort.retries = 3;
    fit_each(alone, effort);
    alone.align(effort);
    return alone.solution();
  }

  void fit_each(SeparateFit& alone, const SeparateFit::Effort& effort) const {
    Random random(problem_.spec.seed);
    alone.fit_first({effort.steps, effort.tolerance, true});
    alone.fit_others(effort, random);
  }

  // The shared values are held while each group finds its own.
  std::vector<double> values_for_every_group(const Solution& some, Equation held) {
    held.values = some.typical();
    for (std::size_t value = 0; value < held.values.size(); ++value) {
      if (!some.differs[value]) held.limits[value] = {held.values[value], held.values[value]};
    }
    fitter_.load(held);
    SeparateFit alone(fitter_);
    for (std::size_t place = 0; place < count_groups(); ++place) alone.suggest(place, held.values);
    SeparateFit::Effort effort = kAlone;
    if (at_.deadline.requested()) effort.retries = 0;
    fit_each(alone, effort);
    return alone.solution().values;
  }

  // Goes on from a fit to some of the rows.
  Candidate report_from(Solution solution, Model model, std::size_t start) {
    const Equation equation = fill_template(at_.pattern, model.groups.front());
    if (solution.segments != count_groups()) {
      solution.values = values_for_every_group(solution, equation);
      solution.segments = count_groups();
    }
    fitter_.load(equation);
    EquationFitter::Effort effort = kToConvergence;
    if (model.count_holes() > 0 && fitter_.rows().data.rows > 2000) effort = {20, 1e-10, false};
    if (at_.deadline.requested()) effort.steps = 1;
    const double error = fitter_.fit(solution, effort);
    if (std::isfinite(error) && !at_.deadline.requested())
      prefer_expected_values(at_.pattern, fitter_, solution);
    store(solution, model);
    Polished polished = assess(model, error);
    polished.start = start;
    if (!std::isfinite(polished.description) || !admits(model, error)) return {};
    Candidate candidate =
        report_template(problem_, at_.pattern, model, solution, fitter_, *rows_->validation);
    copy_score(polished, candidate);
    return candidate;
  }

  std::vector<std::vector<double>> group_spreads(const Solution& solution) {
    const std::vector<double> curvature = fitter_.curvature(solution);
    const std::vector<double> typical = solution.typical();
    std::vector<std::vector<double>> spreads;
    for (std::size_t value = 0; value < typical.size(); ++value) {
      if (!solution.differs[value]) continue;
      double variance = 0.0;
      for (std::size_t place = 0; place < solution.segments; ++place)
        variance += std::pow(solution.row(place)[value] - typical[value], 2);
      variance /= static_cast<double>(solution.segments);
      spreads.emplace_back();
      for (std::size_t cell = value; cell < curvature.size(); cell += typical.size())
        spreads.back().push_back(curvature[cell] * variance);
    }
    return spreads;
  }

  // Of the first group's values, in the order that fill_template() gives them.
  std::vector<Sensitivity> sensitivities(const Filling& filling, const Solution& solution) {
    if (filling.holes.empty()) return {};
    const std::vector<EquationFitter::Precision> precisions = fitter_.precisions(solution);
    auto next = precisions.begin() + static_cast<std::ptrdiff_t>(filling.named.size());
    std::vector<Sensitivity> each;
    for (const TermSum& hole : filling.holes) {
      Sensitivity& own = each.emplace_back();
      if (hole.has_intercept) ++next;
      for (std::size_t term = 0; term < hole.terms.size(); ++term) {
        const double curvature = filling.is_fitted(hole.terms[term]) ? (next++)->curvature : 0.0;
        own.numbers.push_back({term, 0, false, 0.0, curvature, false});
      }
      for (std::size_t node = 0; node < hole.nodes.size(); ++node) {
        if (!is_free(hole.nodes[node])) continue;
        own.numbers.push_back({0, node, true, 0.0, next->curvature, next->is_redundant});
        ++next;
      }
    }
    return each;
  }

  Measurements measure(Polished& one) override {
    const Solution solution = load(one.model);
    const Filling& first = one.model.groups.front();
    TermSum on_search_scale;
    raw_to_search(problem_.scaling, as_formula(at_.pattern, first), on_search_scale);
    Measurements fit;
    fit.error = one.error;
    fit.optimism = fitter_.optimism(solution, problem_.spec.observations);
    fit.other_numbers = solution.differs.size();
    fit.excursion = excursion(on_search_scale, problem_.probes);
    if (one.model.count_differing() > 0) fit.group_spreads = group_spreads(solution);
    one.sensitivities = sensitivities(first, solution);
    return fit;
  }

  const Problem& problem_;
  std::shared_ptr<TemplateRows> rows_;
  EquationFitter fitter_;
};

}  // namespace

ModelFitters make_template_fitters(const FinishingContext& at, std::size_t count) {
  const Problem& problem = at.problem;
  const bool has_groups = problem.spec.groups > 1;
  const auto rows = std::make_shared<TemplateRows>(TemplateRows{
      {has_groups ? problem.training : problem.sample, at.pattern.columns_read(), kGroupsToChooseOn,
       kRowsToChooseOn * (has_groups ? 1 : kGroupsToChooseOn), problem.spec.instruction_set}});
  ModelFitters fitters;
  while (fitters.size() < count)
    fitters.push_back(std::make_unique<TemplateFitter>(at, rows, rows->some));
  return fitters;
}

}  // namespace legible
