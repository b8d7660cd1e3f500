#include "data/probes.h"

#include <algorithm>
#include <cmath>

#include "support/random.h"

namespace legible {

namespace {

constexpr std::size_t kAnchors = 256;
constexpr std::size_t kAround = 512;
constexpr std::size_t kAlong = 128;
constexpr double kReach = 0.25;  // Beyond a row, as a share of its distance from another.

template <typename T>
Dataset<T> blank_rows(std::size_t rows, std::size_t variables, InstructionSet instruction_set) {
  Dataset<T> data;
  data.rows = rows;
  data.instruction_set = instruction_set;
  data.columns.resize(variables);
  for (AlignedBuffer<T>& column : data.columns) column.make_room(rows);
  return data;
}

void fill_along(float* out, const std::vector<double>& sorted) {
  constexpr std::size_t kHalf = kAlong / 2;
  for (std::size_t step = 0; step < kHalf; ++step) {
    const double share = (static_cast<double>(step) + 0.5) / kHalf;
    const auto gap = static_cast<std::size_t>(share * static_cast<double>(sorted.size() - 1));
    const double next = sorted[std::min(gap + 1, sorted.size() - 1)];
    out[step] = static_cast<float>(sorted.front() + share * (sorted.back() - sorted.front()));
    out[kHalf + step] = static_cast<float>(sorted[gap] / 2 + next / 2);
  }
}

// A column that spans decades moves by ratios. None crosses zero unless its rows do.
void fill_around(double* out, const double* anchors, std::size_t rows,
                 const std::vector<double>& sorted) {
  const Interval range{sorted.front(), sorted.back()};
  const bool by_ratios = range.low > 0 && range.high > 30 * range.low;
  const double margin = kReach * range.width();
  const double low =
      range.low >= 0 ? std::max(range.low / 2, range.low - margin) : range.low - margin;
  const double high =
      range.high <= 0 ? std::min(range.high / 2, range.high + margin) : range.high + margin;
  // Every column draws the same pairs.
  Random random(rows);
  for (std::size_t probe = 0; probe < kAround; ++probe) {
    const double from = anchors[probe % rows];
    const double to = anchors[random.below(rows)];
    const double between = random.uniform();
    const double share = random.chance(0.5) ? -kReach : between;
    const double moved = by_ratios ? from * std::pow(to / from, share) : from + share * (to - from);
    out[probe] = sorted.size() <= 2 ? from : std::clamp(moved, low, high);
  }
}

}  // namespace

Probes::Probes(const Table& sample, const Scaling& scaling, InstructionSet instruction_set) {
  const std::vector<View>& views = scaling.search_views();
  Table first = sample;
  first.rows.resize(std::min(kAnchors, sample.rows.size()));
  anchors = make_dataset<double>(first, {}, instruction_set);
  around = blank_rows<double>(kAround, views.size(), instruction_set);
  along = blank_rows<float>(kAlong, views.size(), instruction_set);
  for (std::size_t view = 0; view < views.size(); ++view) {
    add_view(anchors, view, first, views[view]);
    const double* const values = anchors.columns[view].data();
    std::vector<double> sorted(values, values + anchors.rows);
    std::sort(sorted.begin(), sorted.end());
    sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
    fill_along(along.columns[view].data(), sorted);
    fill_around(around.columns[view].data(), values, anchors.rows, sorted);
  }
}

}  // namespace legible
