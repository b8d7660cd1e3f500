#ifndef LEGIBLE_FIT_PROBLEM_H
#define LEGIBLE_FIT_PROBLEM_H

#include <algorithm>

#include "admit/gate.h"
#include "data/scaling.h"
#include "fit/prices.h"
#include "fit/switches.h"
#include "fit/target.h"
#include "formula/complexity.h"
#include "formula/template.h"

namespace legible {

// What is to be found. nsgp() and nsgp_control() document these.
struct Specification {
  Family family;
  Rules rules;
  Penalty penalty;
  Prices prices;
  Switches switches;
  double observations = 0.0;  // How many independent rows the data is worth.
  std::size_t groups = 1;
  Template pattern;  // Its tree is empty unless there is a template, or groups.
  Scaling::Options scaling;
  std::size_t sample_rows = 16384;  // The most rows that the search sees.
  std::uint64_t seed = 0;
  InstructionSet instruction_set = InstructionSet::kAvx512;
};

// A specification and its data. Workers share it and never change it.
struct Problem {
  Problem(Table training_rows, Specification specification);

  // Whether there is neither a template nor groups.
  bool is_plain() const { return spec.pattern.tree.empty(); }
  bool is_sampled() const { return sample.rows.size() < training.rows.size(); }
  bool is_trivial() const { return scaling.search_views().empty() || !target.varies(); }

  GateContext gate_context(const Dataset<float>& rows) const {
    return {spec.rules, scaling, rows, probes, final_target.view.scale};
  }

  // The error of the null model, as a fit to the final target measures it.
  double final_null_error() const;
  // The same in the outcome's own units.
  double raw_null_error() const;

  // The first rows of the sample, on the search scale.
  template <typename T>
  Dataset<T> search_data(std::size_t most_rows) const {
    Table first = sample;
    first.rows.resize(std::min(most_rows, sample.rows.size()));
    return search_data<T>(first);
  }

  template <typename T>
  Dataset<T> search_data(const Table& table) const {
    Dataset<T> data = target_data<T>(table, target, spec.instruction_set);
    for (std::size_t view = 0; view < scaling.search_views().size(); ++view) {
      add_view(data, view, table, scaling.search_views()[view]);
    }
    return data;
  }

  Specification spec;
  Table training;
  Template pattern;  // The open one, for a plain formula.
  Table sample;      // The rows that the search sees.
  Scaling scaling;
  Probes probes;
  Target target;  // For the search.
  // For finished formulas: the outcome itself, or in a power of ten if it is huge or tiny.
  Target final_target;
};

}  // namespace legible

#endif
