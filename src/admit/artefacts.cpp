#include "admit/artefacts.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {

constexpr std::size_t kBlockRows = 256;
// The rows must visit most of a wave's quarter periods, unless it has only a few.
constexpr double kFreeQuarters = 6.0;
constexpr double kLeastCoverage = 0.6;
// Rows taken at one time or dose often share an error, which a wave between them would fit.
constexpr double kLeastCoverageByReplicates = 0.9;
// A term with fewer nodes cannot turn back on itself sharply.
constexpr std::size_t kSmallestSpike = 6;

template <typename T>
Interval range_of(Operand<T> values, std::size_t rows) {
  T low = values.data[0];
  T high = low;
  T check = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const T value = values.data[row & values.mask];
    low = std::min(low, value);
    high = std::max(high, value);
    check += value * 0;
  }
  return check == 0 ? Interval{low, high} : kWholeLine;
}

template <typename T>
Interval range_on_block(Evaluator<T>& evaluator, const Tree& tree) {
  evaluator.load(tree);
  evaluator.forward(0, evaluator.block_rows());
  return range_of(evaluator.values(tree.size() - 1), evaluator.block_rows());
}

double overshoot(Interval away, Interval seen) {
  return std::max({seen.low - away.low, away.high - seen.high, 0.0});
}

bool has_one_variable(const Tree& nodes, std::size_t root) {
  const Node* last = nullptr;
  for (std::size_t node = first_of(nodes, root); node < root; ++node) {
    if (nodes[node].op != Op::kVariable) continue;
    if (last != nullptr && last->variable != nodes[node].variable) return false;
    last = &nodes[node];
  }
  return true;
}

// A power of a wave, its size, or a wave of it, turns twice as often as the wave does.
bool is_folded(const Tree& nodes, std::size_t wave) {
  for (std::size_t outer = wave + 1; outer < nodes.size(); ++outer) {
    const Op op = nodes[outer].op;
    const bool folds = op == Op::kSquare || op == Op::kPower || op == Op::kAbs || is_periodic(op);
    if (folds && first_of(nodes, outer) <= wave) return true;
  }
  return false;
}

bool are_mostly_repeats(std::vector<float>& values) {
  std::sort(values.begin(), values.end());
  const auto distinct = std::unique(values.begin(), values.end()) - values.begin();
  return 2 * static_cast<std::size_t>(distinct) <= values.size();
}

// Whether every value is within `tolerance` of an end of their range, as a share of its width.
bool has_two_values(Operand<double> values, std::size_t rows, double tolerance) {
  const Interval range = range_of(values, rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const double value = values.data[row & values.mask];
    if (std::min(value - range.low, range.high - value) > tolerance * range.width()) return false;
  }
  return true;
}

}  // namespace

bool hides_step(const Tree& nodes, const Dataset<double>& data, double error) {
  constexpr std::size_t kMostRows = 2048;
  const double tolerance = std::min(1e-3, error);
  for (std::size_t root = 0; root < nodes.size(); ++root) {
    const Op op = nodes[root].op;
    const bool is_curve = !is_leaf(op) && (!entry_of(op).arithmetic || op == Op::kDivide);
    const bool is_threshold =
        op == Op::kAbove || op == Op::kMax || op == Op::kMin || op == Op::kAbs;
    if (!is_curve || is_threshold || !has_one_variable(nodes, root)) continue;
    const Tree curve = subtree_of(nodes, root);
    // Polishing fixes a number that no longer matters.
    const auto is_number = [](const Node& node) {
      return node.op == Op::kConstant && node.value != 1;
    };
    if (std::none_of(curve.begin(), curve.end(), is_number)) continue;
    const std::size_t rows = padded(std::min(kMostRows, data.rows));
    Evaluator<double> evaluator(data, rows);
    evaluator.load(curve);
    evaluator.forward(0, rows);
    if (has_two_values(evaluator.values(curve.size() - 1), rows, tolerance)) return true;
  }
  return false;
}

ArtefactCheck::ArtefactCheck(const Dataset<float>& rows, const Probes& probes)
    : rows_(rows.rows), on_rows_(rows, kBlockRows), along_(probes.along, probes.along.rows) {}

// Goes on for as long as `visit` returns true.
template <typename Visit>
void ArtefactCheck::visit_rows(const Tree& nodes, std::size_t root, const Visit& visit) {
  piece_.clear();
  push_subtree(piece_, nodes, root);
  on_rows_.load(piece_);
  for (std::size_t first = 0; first < padded(rows_); first += on_rows_.block_rows()) {
    const std::size_t count = std::min(on_rows_.block_rows(), padded(rows_) - first);
    on_rows_.forward(first, count);
    if (!visit(on_rows_.values(piece_.size() - 1), count)) return;
  }
}

// Rows are in random order, so a wave that the first few cover many times over needs no more.
bool ArtefactCheck::is_too_fast(const Tree& nodes, std::size_t wave) {
  const double quarter =
      has_one_variable(nodes, wave) && is_folded(nodes, wave) ? kPi / 4 : kPi / 2;
  angles_.clear();
  Interval range{0.0, 0.0};
  visit_rows(nodes, wave - 1, [&](Operand<float> values, std::size_t count) {
    range = angles_.empty() ? range_of(values, count) : hull(range, range_of(values, count));
    if (values.mask != 0) angles_.insert(angles_.end(), values.data, values.data + count);
    return range.width() / quarter * 16 > static_cast<double>(angles_.size());
  });
  const double quarters = range.width() / quarter;
  if (quarters <= kFreeQuarters) return false;
  if (!(kLeastCoverage * quarters < static_cast<double>(angles_.size()))) return true;
  seen_.assign(static_cast<std::size_t>(quarters) + 2, false);
  for (const float value : angles_) {
    seen_[static_cast<std::size_t>((value - range.low) / quarter + 0.4)] = true;
  }
  const double coverage =
      static_cast<double>(std::count(seen_.begin(), seen_.end(), true)) / quarters;
  angles_.resize(std::min(angles_.size(), rows_));
  return coverage < kLeastCoverage ||
         (coverage < kLeastCoverageByReplicates && are_mostly_repeats(angles_));
}

// Between the rows, a term goes beyond its values on them by over half their range.
bool ArtefactCheck::has_spike(const Tree& nodes, std::size_t root) {
  piece_.clear();
  push_subtree(piece_, nodes, root);
  const Interval between = range_on_block(along_, piece_);
  std::optional<Interval> seen;
  bool spike = true;
  visit_rows(nodes, root, [&](Operand<float> values, std::size_t count) {
    seen = seen ? hull(*seen, range_of(values, count)) : range_of(values, count);
    return spike = overshoot(between, *seen) > 0.5 * seen->width();
  });
  return spike;
}

Objection ArtefactCheck::find(const TermSum& sum) {
  const Tree& nodes = sum.nodes;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (is_periodic(nodes[node].op) && is_too_fast(nodes, node)) return Objection::kWave;
  }
  for (const TermSum::Term& term : sum.terms) {
    if (nodes[term.root].length >= kSmallestSpike && has_one_variable(nodes, term.root) &&
        has_spike(nodes, term.root)) {
      return Objection::kSpike;
    }
  }
  return Objection::kNone;
}

double excursion(const TermSum& sum, const Probes& probes) {
  Tree formula;
  write_formula(sum, formula);
  Evaluator<double> on_anchors(probes.anchors, probes.anchors.rows);
  Evaluator<double> around(probes.around, probes.around.rows);
  const Interval seen = range_on_block(on_anchors, formula);
  return seen.width() > 0 ? overshoot(range_on_block(around, formula), seen) / seen.width() : 0.0;
}

}  // namespace legible
