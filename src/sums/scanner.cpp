#include "sums/scanner.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace legible::sums {

namespace {

constexpr std::size_t kSuggestionsPerScan = 3;
constexpr std::size_t kMostLevelsToMove = 64;

double rough_price(const Design& design, const Term& term, double error) {
  const Score& score = design.score();
  double price = 0.0;
  for (const Factor& factor : term.factors) {
    price += score.of_factors(factor.tree, factor.tree.size() - 1) +
             (factor.is_tunable() ? score.of_number(0.0, error) : 0.0);
  }
  return price + score.of_product(term.factors.size());
}

}  // namespace

void Scanner::add_up(const Term& parent, const Predictor& predictor) {
  const std::size_t width = state_->width;
  const bool has_slopes = !predictor.offsets.empty();
  totals_.make_room(2 * predictor.n_bins * width);
  std::fill_n(totals_.data(), 2 * predictor.n_bins * width, 0.0);
  moments_.assign(predictor.n_bins, {});
  const auto add_scaled = design_.kernels().add_scaled;
  const double* const values = parent.values->data();
  const double* const root_weights = state_->solver.root_weights();
  for (std::size_t row = 0; row < design_.data().rows; ++row) {
    const double weight = values[row] * root_weights[row];
    if (weight == 0.0) continue;
    const std::size_t bin = predictor.bins[row];
    const double* const own = state_->by_row + row * width;
    add_scaled(totals(bin), weight, own, width);
    moments_[bin].count += weight * weight;
    const double tilted = has_slopes ? weight * predictor.offsets[row] : 0.0;
    if (tilted == 0.0) continue;
    add_scaled(totals(predictor.n_bins + bin), tilted, own, width);
    moments_[bin].first += weight * tilted;
    moments_[bin].second += tilted * tilted;
  }
}

// The parent itself, the parent times another factor of the predictor, or without a predictor any
// term that has one factor more.
void Scanner::find_replaceable(const Term& parent, std::size_t predictor) {
  replaceable_.clear();
  const Sum& sum = state_->sum;
  const std::uint64_t hash = parent.hash();
  for (std::size_t index = 0; index < sum.terms.size(); ++index) {
    const Term& term = sum.terms[index];
    const auto is_the_difference = [&](const Factor& factor) {
      return (predictor == kNoPredictor || factor.predictor == predictor) &&
             term.hash() - factor.hash == hash;
    };
    if (term.hash() == hash ||
        std::any_of(term.factors.begin(), term.factors.end(), is_the_difference)) {
      replaceable_.emplace_back(index, rough_price(design_, term, sum.fit.error));
    }
  }
}

// `products` are a column's with the basis and the residual.
double Scanner::worth(const double* products, double square, double price) const {
  const Solver& solver = state_->solver;
  const double explained = std::inner_product(products, products + solver.size(), products, 0.0);
  const Projection column{products[solver.size()], square, square - explained, products};
  double best =
      solver.nats(Solver::gain_of_adding(column)) - design_.score().of_term(state_->sum.fit.error);
  for (const auto& [term, refund] : replaceable_) {
    best = std::max(best, solver.nats(solver.gain_of_swapping(term, column)) + refund);
  }
  return best - base_price_ - price;
}

double Scanner::worth_of_offer(const Offer& offer, const Predictor& predictor) {
  const std::size_t width = state_->width;
  const auto add_scaled = design_.kernels().add_scaled;
  double* const products = products_.data();
  std::fill_n(products, width, 0.0);
  double square = 0.0;
  for (std::size_t bin = 0; bin < predictor.n_bins; ++bin) {
    const double level = offer.levels[bin];
    const double slope = offer.slopes[bin];
    const Moments& own = moments_[bin];
    if (own.count == 0.0) continue;
    if (level != 0.0) add_scaled(products, level, totals(bin), width);
    if (slope != 0.0) add_scaled(products, slope, totals(predictor.n_bins + bin), width);
    square += level * (level * own.count + 2 * slope * own.first) + slope * slope * own.second;
  }
  const double number =
      offer.factor.is_tunable() ? design_.score().of_number(0.0, state_->sum.fit.error) : 0.0;
  return worth(products, square, offer.price + number);
}

// The best offer of each basis competes, so that the suggestions differ in more than a knot.
void Scanner::scan_offers(const Term& parent, std::size_t index, std::vector<Suggestion>& out) {
  const Predictor& predictor = design_.predictors()[index];
  const bool is_alone = parent.factors.empty() && design_.problem().spec.family.intercept;
  const bool has_room_for_two = design_.occurrences(parent) <= 1;
  const std::uint64_t hash = parent.hash();
  std::vector<std::pair<double, const Offer*>> best(static_cast<std::size_t>(Basis::kLevels),
                                                    {-kUnfit, nullptr});
  for (const Offer& offer : predictor.offers) {
    const Basis basis = offer.factor.basis;
    if ((offer.needs_parent && is_alone) || (state_->is_linear && basis != Basis::kLinear) ||
        (basis == Basis::kSaturating && !has_room_for_two) ||
        (basis == Basis::kDecay && state_->sum.has_log_link) ||
        state_->excluded.count(hash + offer.factor.hash) > 0) {
      continue;
    }
    const double own = worth_of_offer(offer, predictor);
    auto& rival = best[static_cast<std::size_t>(basis)];
    if (own > rival.first) rival = {own, &offer};
  }
  std::stable_sort(best.begin(), best.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  for (std::size_t rank = 0; rank < kSuggestionsPerScan && best[rank].second != nullptr; ++rank) {
    out.push_back({parent.times(best[rank].second->factor), best[rank].first});
  }
}

// Each level alone, and each run from either end when the levels are sorted by their residuals.
void Scanner::scan_levels(const Term& parent, std::size_t index, std::vector<Suggestion>& out) {
  const Predictor& predictor = design_.predictors()[index];
  const std::size_t width = state_->width;
  const bool is_alone = parent.factors.empty() && design_.problem().spec.family.intercept;
  std::vector<std::size_t> order;
  for (std::size_t bin = 0; bin < predictor.columns.size(); ++bin) {
    if (moments_[bin].count > 0) order.push_back(bin);
  }
  const auto residual_of = [&](std::size_t bin) {
    return totals(bin)[state_->solver.size()] / moments_[bin].count;
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return residual_of(a) < residual_of(b); });
  const std::size_t present = order.size() + (moments_.back().count > 0 ? 1 : 0);
  double whole = 0.0;
  for (const Moments& own : moments_) whole += own.count;

  std::vector<std::size_t> columns;
  double square = 0.0;
  const auto restart = [&] {
    columns.clear();
    square = 0.0;
    std::fill_n(products_.data(), width, 0.0);
  };
  const auto include = [&](std::size_t bin) {
    columns.push_back(predictor.columns[bin]);
    square += moments_[bin].count;
    design_.kernels().add_scaled(products_.data(), 1.0, totals(bin), width);
  };
  // Beside an intercept a set is as good as its complement, so the smaller stands for both.
  const auto consider = [&] {
    const bool is_larger = 2 * columns.size() > present ||
                           (2 * columns.size() == present && 2 * square > whole * (1 + 1e-9));
    if (columns.size() == present || (is_alone && is_larger && present == order.size())) return;
    const double own = worth(products_.data(), square,
                             design_.score().of_set(columns.size(), predictor.columns.size()));
    if (out.size() == kSuggestionsPerScan && !(own > out.back().worth)) return;
    Suggestion found{parent.times(levels_factor(index, columns)), own};
    const auto is_same = [&](const Suggestion& one) {
      return one.term.hash() == found.term.hash();
    };
    if (state_->excluded.count(found.term.hash()) > 0 ||
        std::any_of(out.begin(), out.end(), is_same)) {
      return;
    }
    const auto worse = std::find_if(out.begin(), out.end(),
                                    [&](const Suggestion& one) { return one.worth < own; });
    out.insert(worse, std::move(found));
    out.resize(std::min(out.size(), kSuggestionsPerScan));
  };
  for (const std::size_t bin : order) {
    restart();
    include(bin);
    consider();
  }
  for (int end = 0; end < 2; ++end) {
    restart();
    for (const std::size_t bin : order) {
      include(bin);
      if (columns.size() > 1) consider();
    }
    std::reverse(order.begin(), order.end());
  }
  // The sets that are in the sum, with one level more or fewer.
  for (const auto& replaceable : replaceable_) {
    for (const Factor& factor : state_->sum.terms[replaceable.first].factors) {
      if (factor.predictor != index || order.size() > kMostLevelsToMove) continue;
      for (const std::size_t moved : order) {
        restart();
        for (const std::size_t bin : order) {
          const bool is_in =
              std::any_of(factor.tree.begin(), factor.tree.end(), [&](const Node& node) {
                return node.op == Op::kVariable && node.variable == predictor.columns[bin];
              });
          if (is_in != (bin == moved)) include(bin);
        }
        if (!columns.empty()) consider();
      }
    }
  }
}

std::vector<Suggestion> Scanner::scan(const ScanState& state, const Term& parent,
                                      std::size_t predictor) {
  state_ = &state;
  products_.make_room(state.width);
  find_replaceable(parent, predictor);
  base_price_ = rough_price(design_, parent, state.sum.fit.error);
  std::vector<Suggestion> out;
  if (predictor == kNoPredictor) {
    if (state.excluded.count(parent.hash()) > 0) return out;
    weighted_.make_room(design_.rows());
    const Projection own =
        state.solver.project(parent.values->data(), weighted_.data(), products_.data());
    products_.data()[state.solver.size()] = own.with_residual;
    return {{parent, worth(products_.data(), own.square, 0.0)}};
  }
  base_price_ += design_.score().of_product(parent.factors.size() + 1) -
                 design_.score().of_product(parent.factors.size());
  add_up(parent, design_.predictors()[predictor]);
  if (design_.predictors()[predictor].is_factor) {
    scan_levels(parent, predictor, out);
  } else {
    scan_offers(parent, predictor, out);
  }
  return out;
}

}  // namespace legible::sums
