#include "ode/series.h"

#include <algorithm>

namespace legible::ode {

namespace {

constexpr std::size_t kLeastPieceRows = 5;
constexpr std::size_t kLeastPieces = 6;
constexpr double kWideGap = 1.4;

// How often a column passes from well below its mean to well above it, or back.
std::size_t count_swings(const std::vector<double>& column, const Piece& series) {
  std::vector<WeightedRow> rows;
  for (std::size_t row = series.first; row < series.end; ++row)
    rows.push_back({static_cast<std::uint32_t>(row), 1.0});
  const Summary summary = summarise({column.data()}, rows);
  std::size_t swings = 0;
  double side = 0.0;
  for (const WeightedRow& row : rows) {
    const double distance = column[row.index] - summary.mean;
    if (std::abs(distance) < summary.sd / 2) continue;
    if (distance * side < 0) ++swings;
    side = distance;
  }
  return swings;
}

// The shortest pieces cover about a quarter of a cycle.
std::size_t count_shortest_pieces(const Data& data, const Piece& series) {
  if (std::count(data.is_measured.begin(), data.is_measured.end(), false) > 0) return 1;
  std::size_t count = kLeastPieces;
  for (std::size_t state = 0; state < data.states; ++state)
    count = std::max(count, 2 * count_swings(data.filled[state], series));
  return std::min(count, (series.end - series.first) / kLeastPieceRows);
}

}  // namespace

double Data::mean_duration() const {
  double total = 0.0;
  for (const Piece& one : series) total += duration(one);
  return total / static_cast<double>(series.size());
}

double Data::between(std::size_t column, std::size_t row, double time) const {
  const std::vector<double>& values = filled[column];
  if (time <= times[row]) return values[row];
  const double share = (time - times[row]) / (times[row + 1] - times[row]);
  return values[row] + share * (values[row + 1] - values[row]);
}

std::vector<double> Data::interpolated_path() const {
  std::vector<double> path(measured.size());
  for (std::size_t cell = 0; cell < path.size(); ++cell)
    path[cell] = filled[cell % states][cell / states];
  return path;
}

std::vector<Pieces> shooting_levels(const Data& data) {
  std::vector<std::size_t> counts;
  counts.reserve(data.series.size());
  for (const Piece& series : data.series) counts.push_back(count_shortest_pieces(data, series));
  std::vector<Pieces> levels;
  while (levels.empty() || levels.back().size() > data.series.size()) {
    Pieces& pieces = levels.emplace_back();
    for (const Piece& series : data.series) {
      const std::size_t count = std::max<std::size_t>(counts[series.series], 1);
      const std::size_t rows = series.end - series.first;
      for (std::size_t piece = 0; piece < count; ++piece) {
        pieces.push_back({series.series, series.first + rows * piece / count,
                          series.first + rows * (piece + 1) / count});
      }
      counts[series.series] = (count + 1) / 4;
    }
  }
  return levels;
}

Pieces cut_at_gaps(const Data& data, const Pieces& pieces) {
  Pieces cut;
  for (const Piece& piece : pieces) {
    const Piece& series = data.series[piece.series];
    const double usual = data.duration(series) / static_cast<double>(series.end - series.first);
    cut.push_back(piece);
    for (std::size_t row = piece.first + 1; row < piece.end; ++row) {
      if (data.times[row] - data.times[row - 1] <= kWideGap * usual) continue;
      cut.back().end = row;
      cut.push_back({piece.series, row, piece.end});
    }
  }
  return cut;
}

Table as_table(const std::vector<std::vector<double>>& columns,
               const std::vector<double>& outcome) {
  Table table;
  for (const std::vector<double>& column : columns) table.columns.push_back({column.data()});
  table.outcome = {outcome.data()};
  for (std::uint32_t row = 0; row < outcome.size(); ++row) table.rows.push_back({row, 1.0});
  return table;
}

}  // namespace legible::ode
