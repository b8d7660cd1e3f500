#include "bind/r_candidates.h"

#include <algorithm>
#include <array>

#include "bind/r_problem.h"
#include "formula/printer.h"

namespace legible {

namespace {

using Rcpp::Named;

// A row for each number of each formula.
Rcpp::List write_constants(const std::vector<Candidate>& candidates,
                           const std::vector<std::string>& names) {
  constexpr std::array kKinds = {"intercept", "coefficient", "inner", "named"};
  std::vector<int> formulas;
  std::vector<Constant> constants;
  std::vector<double> values;
  std::vector<std::string> terms;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    for (const Constant& constant : candidates[index].model.constants) {
      formulas.push_back(static_cast<int>(index) + 1);
      constants.push_back(constant);
      const WrittenModel& model = candidates[index].model;
      values.push_back(model.tree[constant.place].value);
      const bool multiplies = constant.kind == Constant::Kind::kCoefficient;
      terms.push_back(multiplies ? print_formula(model.terms[constant.term - 1], names) : "");
    }
  }
  const auto place = [](const Constant& one) { return static_cast<int>(one.place) + 1; };
  const auto kind = [&](const Constant& one) {
    return std::string(kKinds.at(static_cast<std::size_t>(one.kind)));
  };
  return Rcpp::List::create(
      Named("formula") = formulas, Named("place") = column_of(constants, place),
      Named("term") = terms, Named("kind") = column_of(constants, kind),
      Named("fitted") = column_of(constants, &Constant::fitted), Named("value") = values,
      Named("slot") = column_of(constants, &Constant::slot),
      Named("groups") = column_of(constants, &Constant::by_group));
}

Rcpp::List write_errors(const std::vector<Errors>& errors) {
  return Rcpp::List::create(Named("share") = column_of(errors, &Errors::share),
                            Named("loss") = column_of(errors, &Errors::loss),
                            Named("mse") = column_of(errors, &Errors::squared));
}

}  // namespace

Rcpp::List write_candidates(const std::vector<Candidate>& candidates,
                            const std::vector<std::string>& names,
                            const std::vector<std::string>& core_names) {
  const auto formula = [&](const Candidate& one) { return print_formula(one.formula, names); };
  const auto label = [&](const Candidate& one) {
    return print_formula(one.formula, names, one.digits);
  };
  const auto core = [&](const Candidate& one) { return print_formula(one.core, core_names); };
  const auto model = [](const Candidate& one) { return one.model.tree; };
  const auto constants = [](const Candidate& one) {
    return static_cast<int>(std::count_if(one.core.begin(), one.core.end(), [](const Node& node) {
      return node.op == Op::kConstant;
    }));
  };
  return Rcpp::List::create(
      Named("formula") = column_of(candidates, formula),
      Named("label") = column_of(candidates, label), Named("core") = column_of(candidates, core),
      Named("n_constants") = column_of(candidates, constants),
      Named("features") = features_to_r(column_of(candidates, &Candidate::features)),
      Named("description") = column_of(candidates, &Candidate::description),
      Named("start") = column_of(candidates, &Candidate::start),
      Named("digits") = column_of(candidates, &Candidate::digits),
      Named("price") = column_of(candidates, &Candidate::price),
      Named("freedom") = column_of(candidates, &Candidate::freedom),
      Named("admitted") = column_of(candidates, &Candidate::is_admitted),
      Named("optimism") = column_of(candidates, &Candidate::optimism),
      Named("models") = trees_to_r(column_of(candidates, model)),
      Named("constants") = write_constants(candidates, names),
      Named("training") = write_errors(column_of(candidates, &Candidate::training)),
      Named("validation") = write_errors(column_of(candidates, &Candidate::validation)));
}

}  // namespace legible
