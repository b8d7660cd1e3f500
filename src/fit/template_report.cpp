#include "fit/template_report.h"

#include <algorithm>

#include "formula/printer.h"

namespace legible {

namespace {

constexpr std::size_t kGroupsForDigits = 24;

using GroupValues = std::vector<std::vector<double>>;

Errors errors_of(const Problem& problem, EquationFitter& fitter, const Solution& solution) {
  const double share = fitter.error_of(solution);
  return {share, share * problem.raw_null_error(), fitter.squared_error(solution)};
}

int digits_of(EquationFitter& fitter, Solution solution) {
  solution.segments = std::min(solution.segments, kGroupsForDigits);
  const auto error_at = [&](int digits) {
    Solution rounded = solution;
    for (double& value : rounded.values) value = round_to_digits(value, digits);
    return fitter.error_of(rounded);
  };
  return digits_to_show(error_at, fitter.error_of(solution), 1e-9);
}

WrittenModel write_model(const Template& pattern, const Model& model, const GroupValues& groups) {
  WrittenModel written{fill_template(pattern, typical_filling(pattern, model)).tree, {}, {}};
  const TermSum* const open = pattern.is_open() ? &model.hole() : nullptr;
  const std::size_t intercepts = open != nullptr && open->has_intercept ? 1 : 0;
  for (std::size_t place = 0; place < written.tree.size(); ++place) {
    const Node& node = written.tree[place];
    if (!is_free(node)) continue;
    Constant constant{place, 0, Constant::Kind::kInner, true, node.variable + 1};
    if (node.variable < pattern.named.size()) constant.kind = Constant::Kind::kNamed;
    if (node.variable < intercepts) {
      constant.kind = Constant::Kind::kIntercept;
    } else if (open != nullptr && node.variable < intercepts + open->terms.size()) {
      constant.kind = Constant::Kind::kCoefficient;
      written.terms.push_back(
          subtree_of(open->nodes, open->terms[node.variable - intercepts].root));
      constant.term = written.terms.size();
    }
    for (std::size_t group = 0; group < groups.size() && model.differs[node.variable]; ++group)
      constant.by_group.push_back(groups[group][node.variable]);
    written.constants.push_back(constant);
  }
  std::stable_sort(written.constants.begin(), written.constants.end(),
                   [](const Constant& a, const Constant& b) { return a.slot < b.slot; });
  return written;
}

}  // namespace

Candidate report_template(const Problem& problem, const Template& pattern, const Model& model,
                          const Solution& solution, EquationFitter& fitter,
                          const SegmentedRows& validation) {
  // A group that has no training rows gets the typical values.
  GroupValues groups(problem.spec.groups, solution.typical());
  for (std::size_t place = 0; place < solution.segments; ++place) {
    std::vector<double>& own = groups[fitter.rows().segments[place].group];
    std::copy_n(solution.row(place), own.size(), own.begin());
  }
  Candidate candidate;
  candidate.model = write_model(pattern, model, groups);
  candidate.formula = candidate.model.tree;
  candidate.core = core_of(pattern, model);
  candidate.features = FeatureCounter().count(candidate.core);
  candidate.training = errors_of(problem, fitter, solution);
  candidate.digits = digits_of(fitter, solution);
  judge_as_printed(problem.spec.rules, candidate);
  if (validation.segments.empty()) return candidate;
  Solution unseen{0, validation.segments.size(), {}, {}};
  for (const SegmentedRows::Segment& segment : validation.segments) {
    const std::vector<double>& own = groups[segment.group];
    unseen.values.insert(unseen.values.end(), own.begin(), own.end());
  }
  EquationFitter judge(validation, problem);
  judge.load(fitter.equation());
  candidate.validation = errors_of(problem, judge, unseen);
  return candidate;
}

}  // namespace legible
