#include "fit/equation_pins.h"

#include <algorithm>
#include <cmath>

namespace legible {

EquationPins::EquationPins(const Shapes& shapes, const Dataset<double>& data)
    : shapes_(shapes),
      finder_(shapes, data, {}),
      sites_(data, padded(finder_.points().size() + kMostHeldPins)) {
  for (const Shapes::Point& point : finder_.points()) given_.push_back({point, 0.0});
}

double EquationPins::measure(const Tree& formula, std::size_t segment) {
  active_.clear();
  misses_.clear();
  for (const Pin& pin : given_) active_.push_back(&pin);
  for (auto [pin, end] = held_.equal_range(segment); pin != end; ++pin)
    active_.push_back(&pin->second);
  if (active_.empty()) return 0.0;
  formula_.clear();
  formula_.add_term(formula, formula.size() - 1, 1.0);
  sites_.place(formula, false, [&](std::size_t site, std::size_t column) {
    return active_[std::min(site, active_.size() - 1)]->point.at[column];
  });
  const std::vector<double>& values = sites_.evaluate(formula_);
  double squares = 0.0;
  for (const Pin* pin : active_) {
    const double miss = pin->point.value - values[misses_.size()];
    squares += std::pow(misses_.emplace_back(pin->sign * miss > 0 ? 0.0 : miss), 2);
  }
  return squares;
}

void EquationPins::add_rows(GroupEquations& equations, std::size_t place, double weight,
                            const std::vector<std::uint8_t>& wanted, std::size_t count) {
  if (active_.empty()) return;
  sites_.differentiate(wanted);
  std::vector<double> row;
  for (std::size_t site = 0; site < active_.size(); ++site) {
    if (active_[site]->sign != 0.0 && misses_[site] == 0.0) continue;
    row.assign(count, 0.0);
    row.push_back(misses_[site]);
    for (std::size_t node = 0; node < formula_.nodes.size(); ++node) {
      if (!is_free(formula_.nodes[node])) continue;
      const double slope = sites_.slope(node).factor * sites_.slope(node).values[site];
      if (std::isfinite(slope)) row[formula_.nodes[node].variable] += slope;
    }
    for (std::size_t index = 0; index <= count; ++index) {
      for (std::size_t other = 0; other <= index; ++other) {
        equations.products(place, index)[other] += weight * row[index] * row[other];
      }
    }
  }
}

bool EquationPins::pin_excess(const Tree& formula, std::size_t segment) {
  if (!shapes_.is_bounded()) return false;
  const std::optional<Pin> excess = finder_.find_excess(as_one_term(formula));
  if (excess && held_.count(segment) < kMostHeldPins) held_.emplace(segment, *excess);
  return excess.has_value();
}

}  // namespace legible
