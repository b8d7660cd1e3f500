#ifndef LEGIBLE_SEARCH_PROBLEM_H
#define LEGIBLE_SEARCH_PROBLEM_H

#include "search/settings.h"
#include "search/table.h"
#include "search/units.h"

namespace legible {

// What a run is asked to do. Workers share it and never change it.
struct Problem {
  Problem(Table training_rows, const Settings& run_settings);

  bool is_sampled() const { return sample.rows.size() < training.rows.size(); }
  bool is_trivial() const {
    return units.search_views().empty() || !(units.outcome_view().scale > 0);
  }

  // The sample in search units, with a target of mean 0 and variance 1.
  template <typename T>
  Dataset<T> search_data() const {
    Dataset<T> data = make_dataset<T>(sample, units.outcome_view(), settings.instruction_set);
    for (std::size_t view = 0; view < units.search_views().size(); ++view) {
      add_view(data, view, sample, units.search_views()[view]);
    }
    return data;
  }

  Settings settings;
  Table training;
  Table sample;  // The rows that the search sees: all of them, for the paper's algorithm.
  Units units;
};

}  // namespace legible

#endif
