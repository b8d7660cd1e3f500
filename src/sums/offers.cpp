#include "sums/offers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "formula/printer.h"

namespace legible::sums {

namespace {

// With no more values than this, each has a bin.
constexpr std::size_t kMostDiscreteValues = 24;
constexpr std::array kBinEdges = {0.02, 0.05, 0.1,  0.17, 0.25, 0.33, 0.42, 0.5,
                                  0.58, 0.67, 0.75, 0.83, 0.9,  0.95, 0.98};
constexpr std::size_t kMostCodes = 8;
constexpr double kFrequentShare = 0.04;
// Over a narrower ratio of values, all powers look alike.
constexpr double kLeastRatioForPowers = 1.25;

struct Bin {
  Interval range;
  double weight = 0.0;
  double mean = 0.0;
  double sd = 0.0;  // In units of the predictor's.
};

// A frequent value has a bin of its own.
std::vector<Bin> choose_bins(const std::vector<double>& values, const std::vector<double>& shares) {
  std::vector<Bin> bins;
  double below = 0.0;
  bool is_open = false;
  const auto edge_after = [](double share) {
    return std::upper_bound(kBinEdges.begin(), kBinEdges.end(), share + 1e-9);
  };
  for (std::size_t at = 0; at < values.size(); ++at) {
    const bool is_alone = values.size() <= kMostDiscreteValues ||
                          shares[at] >= std::max(kFrequentShare, 4.0 / double(values.size()));
    if (!is_open || is_alone) bins.push_back({{values[at], values[at]}});
    bins.back().range.high = values[at];
    bins.back().weight += shares[at];
    is_open = !is_alone && edge_after(below) == edge_after(below + shares[at]);
    below += shares[at];
  }
  return bins;
}

std::vector<Bin> bin_rows(const Dataset<double>& data, Predictor& predictor) {
  const double* const x = data.columns[predictor.columns.front()].data();
  const auto weight = [&](std::size_t row) { return std::pow(data.root_weights.data()[row], 2); };
  std::vector<std::uint32_t> order(data.rows);
  std::iota(order.begin(), order.end(), 0U);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return x[a] < x[b]; });
  std::vector<double> shares;
  for (const std::uint32_t row : order) {
    if (shares.empty() || x[row] != predictor.distinct.back()) {
      predictor.distinct.push_back(x[row]);
      shares.push_back(0.0);
    }
    shares.back() += weight(row);
  }
  std::vector<Bin> bins = choose_bins(predictor.distinct, shares);
  predictor.n_bins = bins.size();
  predictor.bins.resize(data.rows);
  std::uint16_t bin = 0;
  for (const std::uint32_t row : order) {
    if (x[row] > bins[bin].range.high) ++bin;
    predictor.bins[row] = bin;
    bins[bin].mean += weight(row) / bins[bin].weight * (x[row] - bins[bin].range.low);
  }
  for (Bin& one : bins) one.mean += one.range.low;
  if (bins.size() == predictor.distinct.size()) return bins;
  for (std::size_t row = 0; row < data.rows; ++row) {
    Bin& own = bins[predictor.bins[row]];
    const double offset = predictor.offsets.emplace_back((x[row] - own.mean) / predictor.sd);
    own.sd += weight(row) / own.weight * offset * offset;
  }
  for (Bin& one : bins) one.sd = std::sqrt(one.sd);
  return bins;
}

// A short number that divides the rows as `own` does, whose neighbour on the other side is `other`.
double round_threshold(double own, double other) {
  for (int digits = 3; digits < 15; ++digits) {
    for (const double near : {own, own / 2 + other / 2}) {
      const double round = round_to_digits(near, digits);
      if (round == own || (round > std::min(own, other) && round < std::max(own, other))) {
        return round;
      }
    }
  }
  return own;
}

class OfferList {
 public:
  OfferList(const Design& design, std::size_t index, Predictor& predictor)
      : design_(design),
        rules_(design.problem().spec.rules),
        index_(index),
        column_(predictor.columns.front()),
        predictor_(predictor),
        bins_(bin_rows(design.data(), predictor)) {}

  void add_all() {
    add(Basis::kLinear);
    if (bins_.size() > 2) {
      add_curves();
      add_knots();
    }
    add_special_values();
  }

 private:
  double quantile(double share) const {
    const std::vector<double>& values = predictor_.distinct;
    return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
  }

  void add_curves() {
    const Interval range = design_.problem().scaling.core_domain().ranges[column_];
    for (const double share : {0.1, 0.3, 0.5, 0.7, 0.9}) {
      add(Basis::kParabola, quantile(share));
      add(Basis::kShifted, quantile(share), true);
    }
    if (std::abs(predictor_.origin) < 8 * predictor_.sd) add(Basis::kSquare);
    if (bins_.size() > 3) {
      // A faster decay than this is over before the second value, and so is a step.
      const double fastest = 2 / (predictor_.distinct[1] - predictor_.distinct[0]);
      for (const double rate : {0.5, 1.5, 5.0}) {
        if (rate / predictor_.sd <= fastest) add(Basis::kDecay, rate / predictor_.sd);
      }
    }
    if (range.low < 0 || range.high < kLeastRatioForPowers * range.low) return;
    add(Basis::kRoot);
    if (range.low > 0) {
      add(Basis::kLog);
      add(Basis::kReciprocal);
    }
    if (bins_.size() <= 3) return;
    for (const double power : {-2.1, -0.6, 0.3, 1.4, 2.7}) {
      if (power > 0 || range.low > 0) add(Basis::kPower, power);
    }
    for (const double share : {0.05, 0.25, 0.6}) {
      const double size = std::max(quantile(share), predictor_.distinct[1]);
      add(Basis::kSaturating, size);
      if (range.low == 0) add(Basis::kShiftedLog, size / 2);
    }
  }

  // Thresholds are shown as they are, and so cannot be in z-scores.
  bool allows_conditions() const {
    return rules_.operators.has(Op::kAbove) && !design_.problem().spec.scaling.standardize;
  }

  void add_knots() {
    for (std::size_t bin = 0; bin + 1 < bins_.size(); ++bin) {
      const double knot = bins_[bin].range.high;
      if (allows_conditions()) {
        const double next = bins_[bin + 1].range.low;
        add(Basis::kAbove, round_threshold(knot, next));
        add(Basis::kBelow, round_threshold(next, knot), true);
      }
      if (knot == predictor_.distinct.front()) continue;
      add(Basis::kRightHinge, knot);
      add(Basis::kLeftHinge, knot);
      if (predictor_.distinct.front() >= 0) add(Basis::kCap, knot, true);
    }
  }

  // Few values may be codes for categories, whose ends a step can take. Among many, a special value
  // is a frequent extreme, zero, or a negative code.
  void add_special_values() {
    if (!allows_conditions()) return;
    const bool is_binary = bins_.size() == 2;
    for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
      const bool is_end = bin == 0 || bin + 1 == bins_.size();
      const double value = bins_[bin].range.low;
      const bool may_be_special = predictor_.distinct.size() <= kMostCodes
                                      ? is_binary || !is_end
                                      : is_end || (value <= 0 && value == std::round(value));
      if (!may_be_special || bins_[bin].range.width() > 0 || bins_[bin].weight < kFrequentShare) {
        continue;
      }
      add(Basis::kEqual, value, is_binary);
      if (!is_binary && !is_end) add(Basis::kUnequal, value, true);
    }
  }

  static double value_at(const Tree& tree, std::size_t root, double x) {
    const Node& node = tree[root];
    if (is_leaf(node.op)) return node.op == Op::kConstant ? node.value : x;
    const double right = value_at(tree, root - 1, x);
    return apply_op(node.op, is_binary(node.op) ? value_at(tree, left_of(tree, root), x) : right,
                    right);
  }

  void add(Basis basis, double constant = 0.0, bool needs_parent = false) {
    Offer offer;
    offer.factor = numeric_factor(basis, index_, column_, constant, predictor_.origin);
    offer.needs_parent = needs_parent;
    offer.has_number =
        offer.factor.is_step() ? !predictor_.offsets.empty() : offer.factor.is_tunable();
    const Tree& tree = offer.factor.tree;
    if (basis < Basis::kAbove && !OperatorLists(rules_.operators).cover(tree)) return;
    if (basis != Basis::kLinear && tree.size() == 1) return;
    if (rules_.units.any() &&
        !DimensionCheck(rules_.units).count(as_one_term(tree), rules_.units.outcome)) {
      return;
    }
    // The chord between two points a standard deviation either side of the bin's mean.
    offer.lines.make_room(padded(2 * bins_.size()));
    double* const levels = offer.lines.data();
    double* const slopes = levels + bins_.size();
    double largest = 0.0;
    for (std::size_t at = 0; at < bins_.size(); ++at) {
      const Bin& bin = bins_[at];
      const double from = std::max(bin.range.low, bin.mean - bin.sd * predictor_.sd);
      const double to = std::min(bin.range.high, bin.mean + bin.sd * predictor_.sd);
      const double first = value_at(tree, tree.size() - 1, from);
      const double rise = to > from ? value_at(tree, tree.size() - 1, to) - first : 0.0;
      slopes[at] = to > from ? rise / ((to - from) / predictor_.sd) : 0.0;
      levels[at] = first + slopes[at] * ((bin.mean - from) / predictor_.sd);
      largest = std::max(largest, std::abs(levels[at]));
    }
    if (!(largest > 0) || !std::isfinite(largest)) return;
    for (std::size_t at = 0; at < 2 * bins_.size(); ++at) levels[at] /= largest;
    offer.price = design_.score().of_factors(tree, tree.size() - 1);
    predictor_.offers.push_back(std::move(offer));
  }

  const Design& design_;
  const Rules& rules_;
  std::size_t index_;
  std::size_t column_;
  Predictor& predictor_;
  std::vector<Bin> bins_;
};

}  // namespace

void make_offers(const Design& design, std::size_t index, Predictor& predictor) {
  const Problem& problem = design.problem();
  const std::size_t column = predictor.columns.front();
  const View view = problem.scaling.core_view(column);
  const Summary summary = summarise(problem.sample.columns[column], problem.sample.rows);
  predictor.sd = summary.sd / view.scale;
  if (!(predictor.sd > 0)) return;
  const double low = view.of(summary.range.low);
  if (std::abs(low) > 3 * predictor.sd) {
    const double step = std::pow(10.0, std::round(std::log10(predictor.sd)));
    predictor.origin = round_to_digits(std::round(low / step) * step, 15);
  }
  OfferList(design, index, predictor).add_all();
}

}  // namespace legible::sums
