#ifndef LEGIBLE_SEARCH_PROBLEM_H
#define LEGIBLE_SEARCH_PROBLEM_H

#include <algorithm>
#include <cstddef>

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

  // The first rows of the sample in search units, with a target of mean 0 and variance 1.
  template <typename T>
  Dataset<T> search_data(std::size_t most_rows) const {
    Table first = sample;
    first.rows.resize(std::min(most_rows, sample.rows.size()));
    Dataset<T> data = make_dataset<T>(first, units.outcome_view(), settings.instruction_set);
    for (std::size_t view = 0; view < units.search_views().size(); ++view) {
      add_view(data, view, first, units.search_views()[view]);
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
