#ifndef LEGIBLE_FIT_MODEL_FITTER_H
#define LEGIBLE_FIT_MODEL_FITTER_H

#include <memory>
#include <optional>
#include <vector>

#include "fit/report.h"
#include "fit/sensitivity.h"
#include "formula/model.h"
#include "support/cancellation.h"

namespace legible {

// A fitted model on the core scale, with its score. Errors are shares of the null model's.
struct Polished {
  Model model;
  std::vector<Sensitivity> sensitivities = {};  // One for each hole, with curvatures as shares.
  double error = kUnfit;
  double optimism = 1.0;  // The leave-one-out error over the error.
  double price = 0.0;     // The description, without that of the data.
  double freedom = 0.0;   // The part of the price that the search was free to choose.
  double description = kUnfit;
  std::size_t start = 0;   // Which of the user's starts it is, from 1.
  bool is_shrunk = false;  // Its numbers are those under a prior, and are not to be refitted.
};

// What the workers that finish one search share.
struct FinishingContext {
  const Problem& problem;
  const Template& pattern;
  const Dataset<float>& rows;  // The sample, on the search scale.
  Cancellation& deadline;      // Once it has passed, every step that can be skipped is.
};

// Fits, judges and scores models in double precision. A plain formula takes the fast path of
// sum_fitter.cpp, and any other the general one of template_fitter.cpp. Each worker owns one.
class ModelFitter {
 public:
  struct Effort {
    int steps;
    double useless_above = kUnfit;
    bool warm = true;  // The linear values are already close.
  };

  // `unit` is that of the outcome, as the models give it.
  ModelFitter(const FinishingContext& at, double unit);
  ModelFitter(const ModelFitter&) = delete;
  ModelFitter& operator=(const ModelFitter&) = delete;
  virtual ~ModelFitter() = default;

  // Converts from the search scale, after tuning there if `tunes`.
  virtual Model from_search(const Filling& found, bool tunes) = 0;
  // Returns the error. Unless the model says which values differ by group, all that can do.
  virtual double fit(Model& model, const Effort& effort) = 0;
  // How many values a group has rows for.
  virtual std::size_t most_differing() const { return 0; }
  // Lays out these columns of all the rows, once, for every worker's report().
  virtual void load_all_rows(const Table& validation, const ColumnSet& columns) = 0;
  // Fits to every row. If it `may_be_chosen`, that is to convergence.
  virtual Candidate report(const Polished& polished, bool may_be_chosen) = 0;

  // Simplifies the holes. Fails if a constant is not finite.
  bool simplify(Model& model);
  // Whether the gate passes it, for every group and for a new one.
  bool admits(const Model& model, double error);
  Polished assess(Model model, double error);
  // The same for a model that has been measured, apart from its units.
  void assess(Polished& one, Measurements fit);
  // The error that an exact fit may have, or nothing if this is not one.
  std::optional<double> exact_allowance(double error) const;
  bool is_law(const Model& model, double error) const;
  const Score& score() const { return score_; }
  Gate& gate() { return gate_; }

 protected:
  // Also sets the sensitivities.
  virtual Measurements measure(Polished& one) = 0;
  void copy_score(const Polished& polished, Candidate& candidate) const;

  FinishingContext at_;

 private:
  Score score_;
  Gate gate_;
  Simplifier simplifier_;
};

using ModelFitters = std::vector<std::unique_ptr<ModelFitter>>;

// `variables` are those that the formulas use, on the search scale.
ModelFitters make_sum_fitters(const FinishingContext& at, const ColumnSet& variables,
                              std::size_t count);
ModelFitters make_template_fitters(const FinishingContext& at, std::size_t count);

}  // namespace legible

#endif
