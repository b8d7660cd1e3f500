#ifndef LEGIBLE_DATA_TABLE_H
#define LEGIBLE_DATA_TABLE_H

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/dataset.h"
#include "data/interval.h"

namespace legible {

// A variable in the caller's memory: numbers, or the indicator of one level of a factor.
struct Column {
  const double* numbers = nullptr;
  const int* codes = nullptr;
  int level = 0;
  bool is_ordered = false;  // Whether the factor's levels are.

  double operator[](std::size_t row) const {
    return numbers != nullptr ? numbers[row] : static_cast<double>(codes[row] == level);
  }
};

struct WeightedRow {
  std::uint32_t index;
  double weight;
};

// Some rows of the caller's data, which is not copied.
struct Table {
  std::vector<Column> columns;
  Column outcome;
  std::vector<WeightedRow> rows;
  const double* offset = nullptr;  // Added to the linear predictor.
  const int* groups = nullptr;     // From 1.
  // Further columns of the outcome, such as its limits. Each family's loss says what they are.
  std::vector<const double*> response = {};
  const int* clusters = nullptr;  // Rows with one number are not independent.
};

// Merges equal rows by adding their weights, so a weight of 2 is exactly a repeated row. Returns
// at most `count` of them, in an order that is random but depends only on their contents.
Table merge_and_sample(Table& table, std::size_t count, std::uint64_t seed);

// Adds rows to a sample wherever a column nearly always has one value, and the sample has too few
// of the exceptions. They are weighted to stand for all the exceptions.
void include_rare_rows(const Table& table, Table& sample);

struct Summary {
  double mean;
  double sd;
  Interval range;
};

Summary summarise(const Column& column, const std::vector<WeightedRow>& rows);

// Copies the outcome and weights; add_view() then copies the variables that are needed.
template <typename T>
Dataset<T> make_dataset(const Table& table, View outcome, InstructionSet instruction_set);

// Copies what losses other than squared error need.
template <typename T>
void add_outcome(Dataset<T>& data, const Table& table, View outcome);
template <typename T>
void add_view(Dataset<T>& data, std::size_t variable, const Table& table, View view);

}  // namespace legible

#endif
