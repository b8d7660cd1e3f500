#include <Rcpp.h>

#include <algorithm>
#include <vector>

#include "bind/r_problem.h"
#include "exports_family.h"
#include "fit/loss.h"

Rcpp::List cpp_loss(const Rcpp::List& family, const Rcpp::List& table,
                    const std::vector<double>& predictor) {
  constexpr double kSmoothing = 1e-11;
  constexpr std::size_t kBlockRows = legible::BlockArena<double>::kMostRows;
  const legible::Table rows = legible::table_from_r(table, {});
  if (rows.rows.empty() || rows.rows.size() != predictor.size()) Rcpp::stop("malformed rows");
  auto data = legible::make_dataset<double>(rows, {}, legible::InstructionSet::kBaseline);
  legible::add_outcome(data, rows, {});
  std::vector<double> values = predictor;
  values.resize(legible::padded(data.rows), predictor.back());

  const auto loss = legible::make_loss(legible::family_from_r(family), data);
  loss->profile({values.data(), 0, values.size(), kSmoothing});
  legible::BlockArena<double> arena(legible::kernels_of(data));
  std::vector<double> losses;
  std::vector<double> root_weights;
  std::vector<double> residuals;
  double total = 0.0;
  for (std::size_t first = 0; first < data.rows; first += kBlockRows) {
    arena.start(std::min(kBlockRows, values.size() - first));
    const auto working = loss->at(arena.column(values.data() + first), first);
    const auto append = [&](std::vector<double>& all, legible::Block<double> block) {
      const double* const own = (block + 0.0).values().data;
      all.insert(all.end(), own, own + std::min(kBlockRows, data.rows - first));
    };
    append(losses, working.loss);
    append(root_weights, working.root_weight);
    append(residuals, working.residual);
    total += working.loss.total(arena.column(data.root_weights.data() + first));
  }
  return Rcpp::List::create(Rcpp::Named("loss") = losses, Rcpp::Named("root_weight") = root_weights,
                            Rcpp::Named("residual") = residuals,
                            Rcpp::Named("parameters") = loss->parameters(),
                            Rcpp::Named("error") = loss->error(total).value);
}
