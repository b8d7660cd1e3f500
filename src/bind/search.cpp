#include <Rcpp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "bind/r_candidates.h"
#include "bind/r_constraints.h"
#include "bind/r_host.h"
#include "bind/r_problem.h"
#include "bind/r_settings.h"
#include "bind/r_tuning.h"
#include "exports_formula.h"
#include "formula/conversion.h"
#include "search/paper/strategy.h"
#include "search/run.h"
#include "search/tuned/mutator.h"
#include "search/tuned/proposers.h"
#include "search/tuned/strategy.h"

namespace {

using legible::column_of;
using legible::count_in;
using Rcpp::Named;

constexpr int kMostGivenTokens = 1000;
constexpr std::array kEndings = {"budget",    "exact fit",         "stall",         "time limit",
                                 "interrupt", "nothing to search", "settled choice"};
constexpr std::array kObjections = {"",     "size",  "operator", "pole",  "undefined", "constant",
                                    "wave", "spike", "shape",    "units", "uses"};

// The paper's algorithm sees every column as the user gave it.
void choose_strategy(const Rcpp::List& settings, legible::Request& request) {
  const bool published = Rcpp::as<std::string>(settings["method"]) == "paper";
  request.make_strategy = published ? legible::make_paper_strategy : legible::make_tuned_strategy;
  request.spec.scaling.rescale = !published;
  request.spec.sample_rows = legible::count_in(settings, "sample_rows", 1, 1e10);
  request.spec.rules.of_law.max_size =
      static_cast<int>(legible::count_in(settings, "max_size_of_law", 0, 1000));
  request.spec.rules.of_law.allows_poles = Rcpp::as<bool>(settings["law_may_have_poles"]);
  request.spec.rules.of_law.allows_inverse_sines = Rcpp::as<bool>(settings["law_may_invert_sines"]);
  request.settings.seeks_law = Rcpp::as<bool>(settings["seeks_law"]);
}

// A stored fit may have been edited.
void check_structure(const legible::Request& request) {
  const legible::Specification& spec = request.spec;
  if (spec.pattern.tree.empty()) return;
  if (spec.pattern.columns != request.training.columns.size()) Rcpp::stop("malformed template");
  for (const legible::Table* table : {&request.training, &request.validation}) {
    for (const legible::WeightedRow& row : table->rows) {
      const int group = table->groups == nullptr ? 1 : table->groups[row.index];
      if (group < 1 || static_cast<std::size_t>(group) > spec.groups) Rcpp::stop("unknown group");
    }
  }
}

Rcpp::List write_history(const std::vector<legible::Snapshot>& history) {
  using legible::Snapshot;
  return Rcpp::List::create(Named("evaluations") = column_of(history, &Snapshot::evaluations),
                            Named("error") = column_of(history, &Snapshot::best_error),
                            Named("front_size") = column_of(history, &Snapshot::front_size));
}

}  // namespace

Rcpp::List cpp_nsgp(const Rcpp::List& tables, const Rcpp::List& variables,
                    const Rcpp::List& settings, const Rcpp::List& given, SEXP progress) {
  const auto levels = Rcpp::as<std::vector<int>>(variables["level"]);
  legible::Request request;
  request.spec = legible::specification_from_r(settings);
  request.settings = legible::settings_from_r(settings);
  choose_strategy(settings, request);
  legible::read_tuning(settings, request.spec);
  legible::read_constraints(settings["constraints"], levels.size(), request.spec);
  request.training = legible::table_from_r(tables["training"], levels);
  request.validation = legible::table_from_r(tables["validation"], levels);
  request.starts = legible::trees_from_r(given["starts"], levels.size(), kMostGivenTokens);
  request.state.explorations = count_in(given, "explorations", 0, 1e9);
  request.state.survivors =
      legible::trees_from_r(given["survivors"], levels.size(), kMostGivenTokens);
  request.threads = count_in(settings, "threads", 1, 1024);
  request.max_seconds = legible::number_in(settings, "max_time", 1e-6, R_PosInf);
  request.host = legible::r_host(progress);
  if (request.training.rows.empty()) Rcpp::stop("no training rows");
  check_structure(request);

  const legible::Outcome outcome = legible::run_nsgp(std::move(request));
  const auto objection = [](legible::Objection one) {
    return std::string(kObjections.at(static_cast<std::size_t>(one)));
  };
  return Rcpp::List::create(
      Named("objections") = column_of(outcome.objections, objection),
      Named("candidates") =
          legible::write_candidates(outcome.candidates, variables["code"], variables["core_code"]),
      Named("survivors") = legible::trees_to_r(outcome.state.survivors),
      Named("explorations") = static_cast<double>(outcome.state.explorations),
      Named("n_best") = static_cast<double>(outcome.state.n_best),
      Named("null_loss") = outcome.null_loss, Named("outcome_scale") = outcome.outcome_scale,
      Named("history") = write_history(outcome.history),
      Named("ending") = kEndings.at(static_cast<std::size_t>(outcome.ending)),
      Named("outcome_variance") = outcome.outcome_variance,
      Named("nodes_evaluated") = outcome.tally.nodes);
}

Rcpp::List cpp_fit_constants(const Rcpp::List& table, const std::vector<int>& levels,
                             const Rcpp::List& settings, const Rcpp::List& tokens) {
  const legible::Problem problem(legible::table_from_r(table, levels),
                                 legible::specification_from_r(settings));
  std::vector<legible::Tree> trees = legible::trees_from_r(tokens, levels.size());
  for (legible::Tree& tree : trees) {
    legible::TermSum sum = legible::as_summands(tree);
    const legible::Reporter reporter(problem, problem.sample, legible::columns_of({sum}));
    legible::Fitter<double>(reporter.training(), problem.final_target).fit_fully(sum, false);
    tree = reporter.score(sum, tree).formula;
  }
  return legible::trees_to_r(trees);
}

Rcpp::List cpp_mutate(const Rcpp::List& table, const std::vector<int>& levels,
                      const Rcpp::List& settings, const Rcpp::List& tokens, int count) {
  legible::Specification spec = legible::specification_from_r(settings);
  legible::read_tuning(settings, spec);
  const legible::Problem problem(legible::table_from_r(table, levels), spec);
  const std::vector<legible::Tree> given = legible::trees_from_r(tokens, levels.size());
  const auto data = problem.search_data<float>(problem.sample.rows.size());
  legible::Mutator mutator(data, problem.target, problem.spec.rules.operators,
                           problem.spec.switches);
  legible::TermSum parent;
  legible::TermSum donor;
  legible::raw_to_search(problem.scaling, legible::as_summands(given.at(0)), parent);
  legible::raw_to_search(problem.scaling, legible::as_summands(given.at(1)), donor);
  std::vector<legible::Tree> children;
  for (int child = 0; child < count; ++child) {
    legible::Random random(problem.spec.seed, 0, children.size());
    legible::TermSum sum = parent;
    mutator.mutate(sum, donor, random);
    legible::search_to_core(problem.scaling, legible::TermSum(sum), sum);
    legible::write_formula(sum, children.emplace_back());
  }
  return legible::trees_to_r(children);
}

std::vector<std::string> cpp_proposers() {
  const std::vector<std::string_view> names = legible::proposer_names();
  return {names.begin(), names.end()};
}

Rcpp::List cpp_rank(const std::vector<double>& error, const std::vector<double>& complexity) {
  std::vector<legible::Standing> points;
  for (std::uint32_t id = 0; id < error.size(); ++id) {
    if (!std::isfinite(error[id] + complexity.at(id))) Rcpp::stop("objectives must be finite");
    points.push_back({complexity[id], error[id], id});
  }
  legible::Ranker().rank(points);
  std::sort(points.begin(), points.end(), [](const auto& a, const auto& b) { return a.id < b.id; });
  return Rcpp::List::create(Named("rank") = column_of(points, &legible::Standing::rank),
                            Named("crowding") = column_of(points, &legible::Standing::crowding));
}
