#include "admit/shape_screen.h"

#include <array>
#include <cmath>

namespace legible {

namespace {

constexpr std::size_t kScattered = 128;
constexpr std::size_t kLines = 6;
constexpr std::size_t kOnLine = 16;
// What single precision leaves uncertain, as a share of the numbers that are added up.
constexpr double kRounding = 3e-6;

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
    : shapes_(shapes), rows_(rows), scattered_(rows, kScattered) {}

bool ShapeScreen::has_wrong_slope(const TermSum& sum, const Shapes::Bend& bend, double direction) {
  const double sign = direction * bend.sign;
  // Each part of the slope gets the benefit of its rounding.
  std::array<float, kScattered> hopeful{};
  for (std::size_t node = 0, term = 0; node < sum.nodes.size(); ++node) {
    if (node > sum.terms[term].root) ++term;
    if (sum.nodes[node].op != Op::kVariable || scattered_.column_of(sum.nodes[node]) != bend.column)
      continue;
    const auto slope = scattered_.slope(node);
    const auto factor = static_cast<float>(sign * slope.factor * sum.terms[term].coefficient);
    for (std::size_t site = 0; site < kScattered; ++site) {
      const float part = factor * slope.values[site];
      hopeful[site] += part + static_cast<float>(kRounding) * std::abs(part);
    }
  }
  return std::any_of(hopeful.begin(), hopeful.end(), [](float slope) { return slope < 0; });
}

bool ShapeScreen::has_wrong_curve(const TermSum& sum, const Shapes::Bend& bend) {
  Sites<float>& sites = lines_.try_emplace(bend.column, rows_, kLines * kOnLine).first->second;
  sites.place(sum.nodes, true, [&](std::size_t site, std::size_t column) {
    const Interval range = shapes_.box[column];
    if (column != bend.column) return scattered(site / kOnLine, column, range);
    return range.low + range.width() * share_along(site / kOnLine, site % kOnLine);
  });
  const std::vector<double>& values = sites.evaluate(sum);
  const Tree& link = shapes_.response;
  for (std::size_t line = 0; line < kLines; ++line) {
    std::array<double, kOnLine> response{};
    double largest = 1.0;
    for (std::size_t step = 0; step < kOnLine; ++step) {
      response[step] = value_at(link, link.size() - 1, values[line * kOnLine + step]);
      largest = std::max(largest, std::abs(response[step]));
    }
    for (std::size_t step = 1; step + 1 < kOnLine; ++step) {
      const double before = share_along(line, step - 1);
      const double part =
          (share_along(line, step) - before) / (share_along(line, step + 1) - before);
      const double chord = response[step - 1] + part * (response[step + 1] - response[step - 1]);
      if (bend.sign * (response[step] - chord) > kRounding * largest) return true;
    }
  }
  return false;
}

bool ShapeScreen::refutes(const TermSum& sum, double direction, bool keeps_curvature) {
  scattered_.place(sum.nodes, true, [&](std::size_t site, std::size_t column) {
    return scattered(site, column, shapes_.box[column]);
  });
  scattered_.evaluate(sum);
  wanted_.resize(sum.nodes.size());
  for (std::size_t node = 0; node < sum.nodes.size(); ++node) {
    const Op op = sum.nodes[node].op;
    wanted_[node] = is_leaf(op) ? static_cast<std::uint8_t>(op == Op::kVariable)
                                : wanted_[node - 1] | wanted_[left_of(sum.nodes, node)];
  }
  scattered_.differentiate(wanted_);
  return std::any_of(shapes_.bends.begin(), shapes_.bends.end(), [&](const Shapes::Bend& bend) {
    const auto is_bent = [&](const Node& node) {
      return node.op == Op::kVariable && scattered_.column_of(node) == bend.column;
    };
    if (std::none_of(sum.nodes.begin(), sum.nodes.end(), is_bent)) return false;
    return bend.order == 1 ? has_wrong_slope(sum, bend, direction)
                           : keeps_curvature && has_wrong_curve(sum, bend);
  });
}

}  // namespace legible
