#include <Rcpp.h>

#include <algorithm>
#include <string>
#include <vector>

#include "bind/r_candidates.h"
#include "bind/r_constraints.h"
#include "bind/r_host.h"
#include "bind/r_problem.h"
#include "bind/r_tuning.h"
#include "exports_sums.h"
#include "formula/printer.h"
#include "sums/classes.h"
#include "sums/lasso.h"
#include "sums/search.h"

namespace {

Rcpp::List write_conditions(const std::vector<legible::sums::Condition>& conditions) {
  using legible::sums::Basis;
  using legible::sums::Condition;
  const auto relation = [](const Condition& one) -> std::string {
    if (one.basis == Basis::kLevels) return "%in%";
    if (one.basis == Basis::kEqual || one.basis == Basis::kUnequal) {
      return one.basis == Basis::kEqual ? "==" : "!=";
    }
    return one.basis == Basis::kAbove ? ">" : "<";
  };
  const auto variables = [](const Condition& one) {
    return legible::column_of(one.columns, [](std::size_t at) { return static_cast<int>(at) + 1; });
  };
  const auto value = [](const Condition& one) {
    legible::Tree number;
    legible::push_constant(number, one.value);
    return legible::print_formula(number, {});
  };
  return Rcpp::List::create(Rcpp::Named("relation") = legible::column_of(conditions, relation),
                            Rcpp::Named("variables") = legible::column_of(conditions, variables),
                            Rcpp::Named("value") = legible::column_of(conditions, value));
}

// Without the number that multiplies it, so that a log link shows.
legible::TermSum as_read(const legible::Tree& formula) {
  std::vector<std::size_t> factors;
  bool divides = false;
  legible::for_each_factor(formula, formula.size() - 1, [&](std::size_t root, bool is_divisor) {
    factors.push_back(root);
    divides = divides || is_divisor;
  });
  return legible::as_one_term(
      factors.size() == 1 && !divides ? legible::subtree_of(formula, factors.front()) : formula);
}

// Reads the problem, and writes what `find(problem, workers, cancellation)` finds.
template <typename Find>
Rcpp::List run_sums(const Rcpp::List& table, const std::vector<int>& levels,
                    const Rcpp::List& settings, SEXP spell, const Find& find) {
  legible::Specification spec = legible::specification_from_r(settings);
  legible::read_tuning(settings, spec);
  legible::read_constraints(settings["constraints"], levels.size(), spec);
  legible::Table training = legible::table_from_r(table, levels);
  if (training.rows.empty()) Rcpp::stop("no training rows");
  legible::Cancellation cancellation(legible::r_host(R_NilValue),
                                     legible::number_in(settings, "max_time", 1e-6, R_PosInf));
  legible::sums::Findings findings;
  {
    legible::Workers workers(legible::count_in(settings, "threads", 1, 1024));
    findings = find(legible::Problem(std::move(training), spec), workers, cancellation);
  }
  const Rcpp::List names = Rcpp::Function(spell)(write_conditions(findings.conditions));
  return Rcpp::List::create(
      Rcpp::Named("candidates") =
          legible::write_candidates(findings.candidates, names["code"], names["core_code"]),
      Rcpp::Named("variables") = names, Rcpp::Named("seeds") = legible::trees_to_r(findings.seeds),
      Rcpp::Named("interrupted") = cancellation.reason() == legible::StopReason::kInterrupt,
      Rcpp::Named("shrunk") = findings.are_shrunk);
}

}  // namespace

Rcpp::List cpp_sums(const Rcpp::List& tables, const Rcpp::List& variables,
                    const Rcpp::List& settings, const Rcpp::List& evolved, SEXP spell) {
  const auto levels = Rcpp::as<std::vector<int>>(variables["level"]);
  const legible::Table validation = legible::table_from_r(tables["validation"], levels);
  const std::vector<legible::Tree> given = legible::trees_from_r(evolved, levels.size());
  const auto find = [&](const legible::Problem& problem, auto& workers, auto& cancellation) {
    return legible::sums::find_sums(problem, validation, given, workers, cancellation);
  };
  return run_sums(tables["training"], levels, settings, spell, find);
}

Rcpp::List cpp_class_sums(const Rcpp::List& table, const Rcpp::List& variables,
                          const Rcpp::List& settings, const Rcpp::List& evolved, SEXP spell) {
  const auto levels = Rcpp::as<std::vector<int>>(variables["level"]);
  std::vector<std::vector<legible::Tree>> given;
  for (const Rcpp::List tokens : evolved)
    given.push_back(legible::trees_from_r(tokens, levels.size()));
  legible::sums::ClassFindings found;
  const auto find = [&](const legible::Problem& problem, auto& workers, auto& cancellation) {
    found = legible::sums::find_class_sums(problem, given, workers, cancellation);
    return found.terms;
  };
  Rcpp::List result = run_sums(table, levels, settings, spell, find);
  result["coefficients"] = found.coefficients;
  result["null_loss"] = found.null_deviance;
  return result;
}

std::vector<std::string> cpp_readings(const Rcpp::List& tokens, const Rcpp::List& variables) {
  const auto terms = Rcpp::as<std::vector<int>>(variables["term"]);
  const auto levels = Rcpp::as<std::vector<int>>(variables["level"]);
  legible::Sources sources;
  for (std::size_t index = 0; index < terms.size(); ++index) {
    sources.push_back({static_cast<std::size_t>(terms[index]), levels.at(index) == 0 ? 0U : 1U});
  }
  return legible::column_of(legible::trees_from_r(tokens, sources.size()),
                            [&](const legible::Tree& tree) {
                              const legible::TermSum sum = as_read(tree);
                              std::string reading = "plain";
                              for (const std::size_t root : legible::summands_of(sum, sources)) {
                                if (legible::has_nested_condition(sum.nodes, root, sources))
                                  return std::string("tangled");
                                if (!legible::is_plain(sum.nodes, root, sources))
                                  reading = "nested";
                              }
                              return reading;
                            });
}

std::vector<double> cpp_lasso(const std::vector<double>& gram, const std::vector<double>& products,
                              const std::vector<double>& penalties,
                              const std::vector<double>& start) {
  const std::size_t count = start.size();
  if (gram.size() != count * count || products.size() != count || penalties.size() != count) {
    Rcpp::stop("malformed lasso");
  }
  return legible::sums::solve_lasso(gram, products, penalties, start);
}
