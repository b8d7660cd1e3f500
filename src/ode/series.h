#ifndef LEGIBLE_ODE_SERIES_H
#define LEGIBLE_ODE_SERIES_H

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/table.h"

namespace legible::ode {

// Whether a state should stay positive: because all its measurements are, or by the user's word.
enum class Positivity : std::uint8_t { kNone, kExpected, kRequired };

// Consecutive rows of one series, which one integration covers from its own initial state.
struct Piece {
  std::size_t series;
  std::size_t first;
  std::size_t end;
};

using Pieces = std::vector<Piece>;

// Rows in order of series and time. The columns are the states, and then the inputs.
struct Data {
  std::size_t states = 0;
  std::vector<double> times;
  Pieces series;
  std::vector<double> measured;  // A row of states for each time, with NaN in the gaps.
  double measurements = 0.0;
  std::vector<std::vector<double>> filled;  // Columns whose gaps are interpolated.
  std::vector<Positivity> positivity;
  std::vector<bool> is_measured;  // For each column.
  std::vector<double> scales;     // Each column's root mean square.

  std::size_t rows() const { return times.size(); }
  std::size_t columns() const { return filled.size(); }
  double duration(const Piece& piece) const { return times[piece.end - 1] - times[piece.first]; }
  double mean_duration() const;
  bool starts_series(const Piece& piece) const { return piece.first == series[piece.series].first; }
  // A column at a time between `row` and the next.
  double between(std::size_t column, std::size_t row, double time) const;
  // The filled states, laid out as `measured` is.
  std::vector<double> interpolated_path() const;
};

// Ways to cut the series for multiple shooting, from short pieces to whole series.
std::vector<Pieces> shooting_levels(const Data& data);

// Cuts pieces where rows are unusually far apart, as interpolation may be far off there.
Pieces cut_at_gaps(const Data& data, const Pieces& pieces);

// The engine's view of some columns, with every row at weight 1.
Table as_table(const std::vector<std::vector<double>>& columns, const std::vector<double>& outcome);

}  // namespace legible::ode

#endif
