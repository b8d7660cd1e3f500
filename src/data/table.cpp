#include "data/table.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "support/bits.h"
#include "support/random.h"

namespace legible {

namespace {

using KeyedRow = std::pair<std::uint64_t, std::uint32_t>;

std::vector<KeyedRow> content_keys(const Table& table, std::uint64_t seed) {
  std::vector<KeyedRow> keys(table.rows.size());
  for (std::size_t place = 0; place < keys.size(); ++place) {
    const double outcome = table.outcome[table.rows[place].index];
    keys[place] = {hash_combine(seed, bits_of(outcome)), static_cast<std::uint32_t>(place)};
  }
  for (auto& [key, place] : keys) {
    if (table.offset != nullptr) {
      key = hash_combine(key, bits_of(table.offset[table.rows[place].index]));
    }
    for (const int* const numbers : {table.groups, table.clusters}) {
      if (numbers == nullptr) continue;
      key = hash_combine(key, static_cast<std::uint64_t>(numbers[table.rows[place].index]));
    }
  }
  for (const double* const column : table.response) {
    for (auto& [key, place] : keys)
      key = hash_combine(key, bits_of(column[table.rows[place].index]));
  }
  const int* last_factor = nullptr;
  for (const Column& column : table.columns) {
    if (column.codes != nullptr && std::exchange(last_factor, column.codes) == column.codes)
      continue;
    for (auto& [key, place] : keys) {
      const std::uint32_t row = table.rows[place].index;
      key =
          hash_combine(key, column.codes != nullptr ? static_cast<std::uint64_t>(column.codes[row])
                                                    : bits_of(column[row]));
    }
  }
  return keys;
}

template <typename T>
void copy_rows(AlignedBuffer<T>& buffer, const Table& table, Column column, View view) {
  const std::size_t rows = table.rows.size();
  buffer.make_room(padded(rows));
  T* const out = buffer.data();
  for (std::size_t place = 0; place < rows; ++place) {
    out[place] = static_cast<T>(view.of(column[table.rows[place].index]));
  }
  if (rows > 0) std::fill(out + rows, out + padded(rows), out[rows - 1]);
}

}  // namespace

Table merge_and_sample(Table& table, std::size_t count, std::uint64_t seed) {
  std::vector<KeyedRow> keys = content_keys(table, seed);
  std::sort(keys.begin(), keys.end());
  Table sample{table.columns,  table.outcome, {}, table.offset, table.groups,
               table.response, table.clusters};
  for (std::size_t at = 0; at < keys.size();) {
    const std::uint64_t key = keys[at].first;
    WeightedRow& kept = table.rows[keys[at].second];
    while (++at < keys.size() && keys[at].first == key) {
      kept.weight += std::exchange(table.rows[keys[at].second].weight, 0.0);
    }
    if (sample.rows.size() < count) sample.rows.push_back(kept);
  }
  table.rows.erase(std::remove_if(table.rows.begin(), table.rows.end(),
                                  [](const WeightedRow& row) { return row.weight == 0.0; }),
                   table.rows.end());
  return sample;
}

void include_rare_rows(const Table& table, Table& sample) {
  constexpr std::size_t kEnough = 8;
  const std::size_t drawn = sample.rows.size();
  const double share = static_cast<double>(drawn) / static_cast<double>(table.rows.size());
  std::unordered_set<std::uint32_t> taken;
  for (const WeightedRow& row : sample.rows) taken.insert(row.index);
  for (const Column& column : table.columns) {
    const auto value_at = [&](std::size_t place) { return column[sample.rows[place].index]; };
    const double usual = value_at(0) == value_at(1) ? value_at(0) : value_at(2);
    std::size_t present = 0;
    for (std::size_t place = 0; place < drawn && present < kEnough; ++place) {
      present += value_at(place) != usual ? 1 : 0;
    }
    if (present == kEnough) continue;
    std::vector<WeightedRow> absent;
    for (const WeightedRow& row : table.rows) {
      if (column[row.index] != usual && taken.count(row.index) == 0) absent.push_back(row);
    }
    const std::size_t added = std::min(kEnough, absent.size());
    for (std::size_t count = 0; count < added; ++count) {
      WeightedRow row = absent[count * absent.size() / added];
      row.weight *= share * static_cast<double>(absent.size()) / static_cast<double>(added);
      taken.insert(row.index);
      sample.rows.push_back(row);
    }
  }
}

// Sums are taken about the first value and divided by the range, so they neither cancel nor
// overflow.
Summary summarise(const Column& column, const std::vector<WeightedRow>& rows) {
  const double origin = column[rows.front().index];
  Interval range{origin, origin};
  for (const WeightedRow& row : rows) {
    range = {std::min(range.low, column[row.index]), std::max(range.high, column[row.index])};
  }
  const double width = range.high - range.low;
  if (width == 0.0) return {origin, 0.0, range};
  double total = 0.0;
  double first = 0.0;
  double second = 0.0;
  for (const WeightedRow& row : rows) {
    const double value = (column[row.index] - origin) / width;
    total += row.weight;
    first += row.weight * value;
    second += row.weight * value * value;
  }
  const double mean = first / total;
  return {origin + mean * width, std::sqrt(std::max(0.0, second / total - mean * mean)) * width,
          range};
}

template <typename T>
Dataset<T> make_dataset(const Table& table, View outcome, InstructionSet instruction_set) {
  Dataset<T> data;
  data.rows = table.rows.size();
  data.instruction_set = instruction_set;
  data.root_weights.make_room(padded(data.rows));
  data.target.make_room(padded(data.rows));
  double total = 0.0;
  for (const WeightedRow& row : table.rows) total += row.weight;
  for (std::size_t place = 0; place < data.rows; ++place) {
    const WeightedRow& row = table.rows[place];
    const double root = std::sqrt(row.weight / total);
    data.root_weights.data()[place] = static_cast<T>(root);
    data.target.data()[place] = static_cast<T>(root * outcome.of(table.outcome[row.index]));
  }
  return data;
}

template <typename T>
void add_view(Dataset<T>& data, std::size_t variable, const Table& table, View view) {
  if (data.columns.size() <= variable) data.columns.resize(variable + 1);
  data.views.resize(data.columns.size());
  data.views[variable] = view;
  copy_rows(data.columns[variable], table, table.columns[view.column], view);
}

template <typename T>
void add_outcome(Dataset<T>& data, const Table& table, View outcome) {
  copy_rows(data.outcome, table, table.outcome, outcome);
  data.offset.make_room(padded(data.rows));
  if (table.offset != nullptr)
    copy_rows(data.offset, table, {table.offset}, {0, 0.0, outcome.scale});
  data.outcome_view = outcome;
  data.response.clear();
  for (const double* const column : table.response) {
    std::vector<double>& own = data.response.emplace_back();
    own.reserve(padded(data.rows));
    for (const WeightedRow& row : table.rows) own.push_back(column[row.index]);
    if (!own.empty()) own.resize(padded(data.rows), own.back());
  }
}

template Dataset<float> make_dataset(const Table&, View, InstructionSet);
template Dataset<double> make_dataset(const Table&, View, InstructionSet);
template void add_outcome(Dataset<float>&, const Table&, View);
template void add_outcome(Dataset<double>&, const Table&, View);
template void add_view(Dataset<float>&, std::size_t, const Table&, View);
template void add_view(Dataset<double>&, std::size_t, const Table&, View);

}  // namespace legible
