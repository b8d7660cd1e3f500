#include "formula/model.h"

#include <algorithm>

namespace legible {

std::size_t Model::count_differing() const {
  return static_cast<std::size_t>(std::count(differs.begin(), differs.end(), true));
}

std::vector<double> typical_values(const std::vector<double>& values, std::size_t rows) {
  std::vector<double> typical(values.size() / rows);
  std::vector<double> column(rows);
  for (std::size_t value = 0; value < typical.size(); ++value) {
    for (std::size_t row = 0; row < rows; ++row) column[row] = values[row * typical.size() + value];
    std::sort(column.begin(), column.end());
    const double low = column[(rows - 1) / 2];
    typical[value] = low + (column[rows / 2] - low) / 2;
  }
  return typical;
}

Filling typical_filling(const Template& pattern, const Model& model) {
  Filling typical = model.groups.front();
  if (model.count_differing() == 0) return typical;
  std::vector<double> values;
  for (const Filling& filling : model.groups) {
    const std::vector<double> own = fill_template(pattern, filling).values;
    values.insert(values.end(), own.begin(), own.end());
  }
  store_values(typical_values(values, model.groups.size()).data(), typical);
  return typical;
}

TermSum as_formula(const Template& pattern, const Filling& filling) {
  if (pattern.is_open()) return filling.holes.front();
  TermSum whole = as_one_term(fill_template(pattern, filling).tree);
  whole.has_intercept = false;
  return whole;
}

Tree core_of(const Template& pattern, const Model& model) {
  Tree core;
  write_core(as_formula(pattern, typical_filling(pattern, model)), core);
  return core;
}

}  // namespace legible
