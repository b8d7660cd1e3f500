#include "admit/shape_screen.h"

#include <array>
#include <cmath>
#include <iterator>

namespace legible {

namespace {

constexpr std::size_t kScattered = 128;
constexpr std::size_t kLines = 6;
constexpr std::size_t kOnLine = 16;
// What single precision leaves uncertain, as a share of the numbers that are added up.
constexpr double kRounding = 3e-6;

std::vector<Shapes::Bend> curves_of(const Shapes& shapes) {
  std::vector<Shapes::Bend> curves;
  std::copy_if(shapes.bends.begin(), shapes.bends.end(), std::back_inserter(curves),
               [](const Shapes::Bend& bend) { return bend.order == 2; });
  return curves;
}

// Every other line has its points crowded towards the low end.
double share_along(std::size_t line, std::size_t step) {
  return std::pow(static_cast<double>(step) / (kOnLine - 1), line % 2 == 0 ? 1 : 3);
}

double value_at(const Tree& tree, std::size_t root, double input) {
  const Node& node = tree[root];
  if (is_leaf(node.op)) return node.op == Op::kConstant ? node.value : input;
  const double left = value_at(tree, left_of(tree, root), input);
  return apply_op(node.op, left, is_binary(node.op) ? value_at(tree, root - 1, input) : left);
}

}  // namespace

ShapeScreen::ShapeScreen(const Shapes& shapes, const Dataset<float>& rows)
    : shapes_(shapes),
      curves_(curves_of(shapes)),
      sites_(rows, kScattered + curves_.size() * kLines * kOnLine) {}

double ShapeScreen::coordinate(std::size_t site, std::size_t column) const {
  const Interval range = shapes_.box[column];
  if (site < kScattered) return scattered(site, column, range);
  const std::size_t line = (site - kScattered) / kOnLine;
  if (curves_[line / kLines].column != column) return scattered(line, column, range);
  return range.low + range.width() * share_along(line, site % kOnLine);
}

bool ShapeScreen::has_wrong_slope(const TermSum& sum, std::size_t column, double sign) {
  // Each part of the slope gets the benefit of its rounding.
  std::array<float, kScattered> hopeful{};
  for (std::size_t node = 0, term = 0; node < sum.nodes.size(); ++node) {
    if (node > sum.terms[term].root) ++term;
    if (sum.nodes[node].op != Op::kVariable || sites_.column_of(sum.nodes[node]) != column)
      continue;
    const auto slope = sites_.slope(node);
    const auto factor = static_cast<float>(sign * slope.factor * sum.terms[term].coefficient);
    for (std::size_t site = 0; site < kScattered; ++site) {
      const float part = factor * slope.values[site];
      hopeful[site] += part + static_cast<float>(kRounding) * std::abs(part);
    }
  }
  return std::any_of(hopeful.begin(), hopeful.end(), [](float slope) { return slope < 0; });
}

bool ShapeScreen::has_wrong_curve(const std::vector<double>& values, std::size_t curve) const {
  const Tree& link = shapes_.response;
  for (std::size_t line = curve * kLines; line < (curve + 1) * kLines; ++line) {
    std::array<double, kOnLine> response{};
    double largest = 1.0;
    for (std::size_t step = 0; step < kOnLine; ++step) {
      response[step] = value_at(link, link.size() - 1, values[kScattered + line * kOnLine + step]);
      largest = std::max(largest, std::abs(response[step]));
    }
    for (std::size_t step = 1; step + 1 < kOnLine; ++step) {
      const double before = share_along(line, step - 1);
      const double part =
          (share_along(line, step) - before) / (share_along(line, step + 1) - before);
      const double chord = response[step - 1] + part * (response[step + 1] - response[step - 1]);
      if (curves_[curve].sign * (response[step] - chord) > kRounding * largest) return true;
    }
  }
  return false;
}

bool ShapeScreen::refutes(const TermSum& sum, double direction, bool keeps_curvature) {
  sites_.place(sum.nodes, true,
               [&](std::size_t site, std::size_t column) { return coordinate(site, column); });
  const std::vector<double>& values = sites_.evaluate(sum);
  for (std::size_t curve = 0; keeps_curvature && curve < curves_.size(); ++curve) {
    if (has_wrong_curve(values, curve)) return true;
  }
  wanted_.resize(sum.nodes.size());
  for (std::size_t node = 0; node < sum.nodes.size(); ++node) {
    const Op op = sum.nodes[node].op;
    wanted_[node] = is_leaf(op) ? static_cast<std::uint8_t>(op == Op::kVariable)
                                : wanted_[node - 1] | wanted_[left_of(sum.nodes, node)];
  }
  sites_.differentiate(wanted_);
  return std::any_of(shapes_.bends.begin(), shapes_.bends.end(), [&](const Shapes::Bend& bend) {
    return bend.order == 1 && has_wrong_slope(sum, bend.column, direction * bend.sign);
  });
}

}  // namespace legible
