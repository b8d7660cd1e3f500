#ifndef LEGIBLE_DATA_SEGMENTS_H
#define LEGIBLE_DATA_SEGMENTS_H

#include <vector>

#include "data/dataset.h"
#include "data/table.h"

namespace legible {

// Rows laid out group after group, in the user's own units. Without groups there is one segment.
struct SegmentedRows {
  struct Segment {
    std::size_t group;  // From 0.
    std::size_t first;
    std::size_t rows;  // Without padding.
    double weight;     // Its share of the whole.
  };

  // Keeps groups that are evenly spread by size, largest first, and the first rows of each.
  SegmentedRows(const Table& table, const std::vector<std::size_t>& columns,
                std::size_t most_groups, std::size_t most_rows, InstructionSet instruction_set);

  std::size_t median_rows() const { return segments[segments.size() / 2].rows; }

  Dataset<double> data;
  std::vector<Segment> segments;
};

// The rows of each group that has any, largest first.
std::vector<std::vector<WeightedRow>> rows_by_group(const Table& table);

}  // namespace legible

#endif
