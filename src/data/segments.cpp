#include "data/segments.h"

#include <algorithm>

namespace legible {

namespace {

std::size_t group_of(const Table& table, const WeightedRow& row) {
  return table.groups == nullptr ? 0 : static_cast<std::size_t>(table.groups[row.index] - 1);
}

}  // namespace

std::vector<std::vector<WeightedRow>> rows_by_group(const Table& table) {
  std::vector<std::vector<WeightedRow>> groups;
  for (const WeightedRow& row : table.rows) {
    groups.resize(std::max(groups.size(), group_of(table, row) + 1));
    groups[group_of(table, row)].push_back(row);
  }
  std::stable_sort(groups.begin(), groups.end(),
                   [](const auto& a, const auto& b) { return a.size() > b.size(); });
  while (!groups.empty() && groups.back().empty()) groups.pop_back();
  return groups;
}

SegmentedRows::SegmentedRows(const Table& table, const std::vector<std::size_t>& columns,
                             std::size_t most_groups, std::size_t most_rows,
                             InstructionSet instruction_set) {
  const std::vector<std::vector<WeightedRow>> groups = rows_by_group(table);
  const std::size_t count = std::min(most_groups, groups.size());
  Table laid_out{table.columns, table.outcome, {}, table.offset, nullptr, table.response};
  double total = 0.0;
  for (std::size_t index = 0; index < count; ++index) {
    const std::vector<WeightedRow>& own = groups[index * groups.size() / count];
    Segment segment{group_of(table, own.front()), laid_out.rows.size(),
                    std::min(most_rows, own.size()), 0.0};
    for (std::size_t row = 0; row < segment.rows; ++row) {
      segment.weight += laid_out.rows.emplace_back(own[row]).weight;
    }
    laid_out.rows.resize(padded(laid_out.rows.size()), {own.front().index, 0.0});
    total += segments.emplace_back(segment).weight;
  }
  for (Segment& segment : segments) segment.weight /= total;
  data = make_dataset<double>(laid_out, {}, instruction_set);
  add_outcome(data, laid_out, {});
  for (const std::size_t column : columns) add_view(data, column, laid_out, {column});
}

}  // namespace legible
