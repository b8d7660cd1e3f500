#ifndef LEGIBLE_ADMIT_SHAPE_SITES_H
#define LEGIBLE_ADMIT_SHAPE_SITES_H

#include <algorithm>
#include <vector>

#include "formula/evaluator.h"
#include "formula/term_sum.h"
#include "support/random.h"

namespace legible {

// A coordinate of one of many points that are scattered over a box. Shapes mostly fail on its
// edges, or close to the low end of a range that spans decades.
inline double scattered(std::size_t site, std::size_t column, Interval range) {
  Random random(0, site, column);
  if (random.chance(site % 2 == 0 ? 0.85 : 0.15))
    return random.chance(0.5) ? range.low : range.high;
  const double share = random.uniform();
  return range.low + range.width() * (random.chance(0.3) ? std::pow(share, 6) : share);
}

// Points that are not rows of the data, at which to evaluate formulas on the scale of a data set.
template <typename T>
class Sites {
 public:
  Sites(const Dataset<T>& like, std::size_t count)
      : like_(like), data_(blank(like, count)), evaluator_(data_, count), values_(count) {}
  Sites(const Sites&) = delete;
  Sites& operator=(const Sites&) = delete;

  // Gives the variables of a formula their values. `coordinate(site, column)` is on the raw scale.
  // If the sites `stay`, a variable that has its values keeps them.
  template <typename Coordinate>
  void place(const Tree& nodes, bool stay, const Coordinate& coordinate) {
    for (const Node& node : nodes) {
      if (node.op != Op::kVariable || (stay && is_placed_[node.variable])) continue;
      const View view = like_.views[node.variable];
      AlignedBuffer<T>& column = data_.columns[node.variable];
      column.make_room(data_.rows);
      for (std::size_t site = 0; site < data_.rows; ++site) {
        column.data()[site] = static_cast<T>(view.of(coordinate(site, view.column)));
      }
      is_placed_[node.variable] = true;
    }
  }

  const std::vector<double>& evaluate(const TermSum& sum) {
    evaluator_.load(sum.nodes);
    evaluator_.forward(0, data_.rows);
    std::fill(values_.begin(), values_.end(), sum.intercept);
    for (const TermSum::Term& term : sum.terms) {
      for (std::size_t site = 0; site < data_.rows; ++site) {
        values_[site] += term.coefficient * value(term.root, site);
      }
    }
    return values_;
  }

  // These describe the formula last evaluated.
  double value(std::size_t node, std::size_t site) const {
    const Operand<T> values = evaluator_.values(node);
    return values.data[site & values.mask];
  }
  void differentiate(const std::vector<std::uint8_t>& wanted) {
    evaluator_.backward(wanted, data_.root_weights.data());
  }
  typename Evaluator<T>::Slope slope(std::size_t node) const { return evaluator_.slope(node); }

  std::size_t column_of(const Node& variable) const {
    return like_.views[variable.variable].column;
  }

 private:
  static Dataset<T> blank(const Dataset<T>& like, std::size_t count) {
    Dataset<T> data;
    data.rows = count;
    data.instruction_set = like.instruction_set;
    data.columns.resize(like.columns.size());
    data.root_weights.make_room(count);
    std::fill_n(data.root_weights.data(), count, T{1});
    return data;
  }

  const Dataset<T>& like_;
  Dataset<T> data_;
  Evaluator<T> evaluator_;
  std::vector<double> values_;
  std::vector<bool> is_placed_ = std::vector<bool>(like_.columns.size());
};

}  // namespace legible

#endif
