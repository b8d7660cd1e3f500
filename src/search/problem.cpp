#include "search/problem.h"

#include <utility>

namespace legible {

namespace {

constexpr std::size_t kMostSearchRows = 16384;

Table draw_sample(Table& training, const Settings& settings) {
  Table sample = merge_and_sample(training, kMostSearchRows, settings.seed);
  if (sample.rows.size() == training.rows.size()) {
    training.rows = sample.rows;
  } else if (settings.paper || summarise(sample.outcome, sample.rows).sd == 0.0) {
    sample.rows = training.rows;
  }
  return sample;
}

}  // namespace

Problem::Problem(Table training_rows, const Settings& run_settings)
    : settings(run_settings),
      training(std::move(training_rows)),
      sample(draw_sample(training, settings)),
      units(training, sample, settings) {}

}  // namespace legible
