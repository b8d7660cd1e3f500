#include "sums/scanner.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace legible::sums {

namespace {

constexpr std::size_t kSuggestionsPerScan = 3;
constexpr std::size_t kMostLevelsToMove = 64;
constexpr std::size_t kMostLevelsWithMiddles = 16;
// Beyond this a set's worth is understated, as its square is that of independent rows.
constexpr std::size_t kMostLinesToWhiten = 256;

double rough_price(const Design& design, const Term& term, double error) {
  const Score& score = design.score();
  double price = 0.0;
  for (const Factor& factor : term.factors) {
    price += score.of_factors(factor.tree, factor.tree.size() - 1) +
             (factor.is_tunable() ? score.of_number(0.0, error) : 0.0);
  }
  return price + score.of_product(term.factors.size());
}

// Rows are too short for the call of a kernel to pay. Compilers make vector code of this.
inline void add_row(double* __restrict out, double factor, const double* __restrict row,
                    std::size_t width) {
  for (std::size_t first = 0; first < width; first += kScanLanes) {
    out[first] += factor * row[first];
    out[first + 1] += factor * row[first + 1];
    out[first + 2] += factor * row[first + 2];
    out[first + 3] += factor * row[first + 3];
  }
}

}  // namespace

void Scanner::add_up(const Term& parent, const Predictor& predictor) {
  const std::size_t width = state_->width;
  const bool has_slopes = !predictor.offsets.empty();
  totals_.make_room(2 * predictor.n_bins * width);
  std::fill_n(totals_.data(), 2 * predictor.n_bins * width, 0.0);
  moments_.assign(predictor.n_bins, {});
  const double* const values = parent.values->data();
  const double* const root_weights = state_->solver.root_weights();
  const double* const by_row = state_->by_row;
  double* const levels = totals(0);
  double* const slopes = totals(predictor.n_bins);
  for (std::size_t row = 0, rows = design_.data().rows; row < rows; ++row) {
    const double weight = values[row] * root_weights[row];
    if (weight == 0.0) continue;
    const std::size_t bin = predictor.bins[row];
    Moments& own = moments_[bin];
    add_row(levels + bin * width, weight, by_row + row * width, width);
    own.count += weight * weight;
    const double tilted = has_slopes ? weight * predictor.offsets[row] : 0.0;
    if (tilted == 0.0) continue;
    add_row(slopes + bin * width, tilted, by_row + row * width, width);
    own.first += weight * tilted;
    own.second += tilted * tilted;
  }
}

void Scanner::add_up_clusters(const Term& parent, const Predictor& predictor) {
  const std::size_t lines = predictor.n_lines();
  absorbed_.assign(design_.clusters().empty() || lines > kMostLinesToWhiten ? 0 : lines * lines, 0);
  if (absorbed_.empty()) return;
  const std::vector<std::vector<Clusters::Member>>& clusters = design_.clusters().members();
  std::vector<double> along(lines, 0.0);
  std::vector<std::size_t> touched;
  const auto add = [&](std::size_t line, double value) {
    if (std::find(touched.begin(), touched.end(), line) == touched.end()) touched.push_back(line);
    along[line] += value;
  };
  for (std::size_t index = 0; index < clusters.size(); ++index) {
    for (const auto [row, direction] : clusters[index]) {
      const double weight =
          direction * parent.values->data()[row] * state_->solver.root_weights()[row];
      add(predictor.bins[row], weight);
      if (predictor.offsets.empty()) continue;
      add(predictor.n_bins + predictor.bins[row], weight * predictor.offsets[row]);
    }
    for (const std::size_t first : touched) {
      const double part = state_->solver.shared().absorbed[index] * along[first];
      for (const std::size_t second : touched)
        absorbed_[first * lines + second] += part * along[second];
    }
    for (const std::size_t line : touched) along[line] = 0.0;
    touched.clear();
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
  double best = solver.nats(Solver::gain_of_adding(column)) - term_price_;
  for (const auto& [term, refund] : replaceable_) {
    best = std::max(best, solver.nats(solver.gain_of_swapping(term, column)) + refund);
  }
  return best - base_price_ - price;
}

void Scanner::transpose_totals(const Predictor& predictor) {
  const std::size_t lines = predictor.n_lines();
  const std::size_t count = state_->solver.size() + 1;
  by_bin_.make_room(count * padded(lines));
  columns_.clear();
  for (std::size_t index = 0; index < count; ++index) {
    double* const column = by_bin_.data() + index * padded(lines);
    for (std::size_t line = 0; line < lines; ++line) column[line] = totals(line)[index];
    std::fill(column + lines, column + padded(lines), 0.0);
    columns_.push_back(column);
  }
}

double Scanner::worth_of_offer(const Offer& offer, const Predictor& predictor) {
  const double* const levels = offer.lines.data();
  const double* const slopes = levels + predictor.n_bins;
  double* const products = products_.data();
  std::fill_n(products, columns_.size(), 0.0);
  design_.kernels().dots(products, levels, columns_.data(), columns_.size(),
                         padded(predictor.n_lines()));
  double square = 0.0;
  for (std::size_t bin = 0; bin < predictor.n_bins; ++bin) {
    const Moments& own = moments_[bin];
    square += levels[bin] * (levels[bin] * own.count + 2 * slopes[bin] * own.first) +
              slopes[bin] * slopes[bin] * own.second;
  }
  const std::size_t lines = absorbed_.empty() ? 0 : predictor.n_lines();
  for (std::size_t line = 0; line < lines; ++line) {
    square -= levels[line] * dot(levels, &absorbed_[line * lines], lines);
  }
  return worth(products, square, offer.price + (offer.has_number ? number_price_ : 0.0));
}

// The best offer of each basis competes, so that the suggestions differ in more than a knot.
void Scanner::scan_offers(const Term& parent, std::size_t index, std::vector<Suggestion>& out) {
  const Predictor& predictor = design_.predictors()[index];
  const bool is_alone = parent.factors.empty() && design_.problem().spec.family.intercept;
  const bool has_room_for_two = design_.occurrences(parent) <= 1;
  const std::uint64_t hash = parent.hash();
  std::vector<std::pair<double, const Offer*>> best(static_cast<std::size_t>(Basis::kLevels),
                                                    {-kUnfit, nullptr});
  transpose_totals(predictor);
  for (const Offer& offer : predictor.offers) {
    const Basis basis = offer.factor.basis;
    if ((offer.needs_parent && is_alone) ||
        (state_->scope == Scope::kLines && basis != Basis::kLinear) ||
        (state_->scope == Scope::kSteps && basis != Basis::kAbove) ||
        (basis == Basis::kSaturating && !has_room_for_two) ||
        (basis == Basis::kDecay && state_->sum.has_log_link)) {
      continue;
    }
    const double own = worth_of_offer(offer, predictor);
    auto& rival = best[static_cast<std::size_t>(basis)];
    if (own > rival.first && state_->excluded.count(hash + offer.factor.hash) == 0) {
      rival = {own, &offer};
    }
  }
  std::stable_sort(best.begin(), best.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  for (std::size_t rank = 0; rank < kSuggestionsPerScan && best[rank].second != nullptr; ++rank) {
    out.push_back({parent.times(best[rank].second->factor), best[rank].first});
  }
}

// The bins that have rows, sorted by their residuals. Ordered levels keep their order, and those
// between them.
std::vector<std::size_t> Scanner::order_of_levels(const Predictor& predictor) {
  std::vector<std::size_t> order;
  for (std::size_t bin = 0; bin < predictor.columns.size(); ++bin) {
    if (moments_[bin].count > 0) order.push_back(bin);
  }
  if (predictor.is_ordered && !order.empty()) {
    order.resize(order.back() - order.front() + 1);
    std::iota(order.begin(), order.end(), order.front());
    return order;
  }
  const auto residual_of = [&](std::size_t bin) {
    return totals(bin)[state_->solver.size()] / moments_[bin].count;
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return residual_of(a) < residual_of(b); });
  return order;
}

// Each level alone, and each run from either end of their order. A set of ordered levels is always
// a run, which may also lie in the middle.
void Scanner::scan_levels(const Term& parent, std::size_t index, std::vector<Suggestion>& out) {
  const Predictor& predictor = design_.predictors()[index];
  const std::size_t width = state_->width;
  const bool is_alone = parent.factors.empty() && design_.problem().spec.family.intercept;
  std::vector<std::size_t> order = order_of_levels(predictor);
  const std::size_t present = order.size() + (moments_.back().count > 0 ? 1 : 0);
  double whole = 0.0;
  for (const Moments& own : moments_) whole += own.count;

  std::vector<std::size_t> columns;
  double square = 0.0;
  double absorbed = 0.0;
  const auto restart = [&] {
    columns.clear();
    absorbed = 0.0;
    square = 0.0;
    std::fill_n(products_.data(), width, 0.0);
  };
  const auto include = [&](std::size_t bin) {
    columns.push_back(predictor.columns[bin]);
    square += moments_[bin].count;
    for (std::size_t place = 0; !absorbed_.empty() && place < columns.size(); ++place) {
      const std::size_t other = columns[place] - predictor.columns.front();
      absorbed += (other == bin ? 1 : 2) * absorbed_[bin * predictor.n_bins + other];
    }
    add_row(products_.data(), 1.0, totals(bin), width);
  };
  // Beside an intercept a set is as good as its complement, so the smaller stands for both.
  const auto consider = [&] {
    const bool is_larger = 2 * columns.size() > present ||
                           (2 * columns.size() == present && 2 * square > whole * (1 + 1e-9));
    if (columns.size() == present || (is_alone && is_larger && present == order.size())) return;
    if (square == 0.0 || (predictor.is_ordered && !is_run(columns))) return;
    const double own =
        worth(products_.data(), square - absorbed, design_.score().of_levels(columns));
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
  const bool has_middles = predictor.is_ordered && order.size() <= kMostLevelsWithMiddles;
  for (std::size_t first = 1; has_middles && first < order.size(); ++first) {
    restart();
    for (std::size_t last = first; last + 1 < order.size(); ++last) {
      include(order[last]);
      if (last > first) consider();
    }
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
  term_price_ = design_.score().of_term(state.sum.fit.error);
  number_price_ = design_.score().of_number(0.0, state.sum.fit.error);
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
  const Score& score = design_.score();
  const std::size_t factors = parent.factors.size();
  const auto is_parent = [&](const Term& term) { return term.hash() == parent.hash(); };
  const bool has_levels = design_.predictors()[predictor].is_factor ||
                          (factors > 0 && parent.factors.back().basis == Basis::kLevels);
  base_price_ += std::any_of(state.sum.terms.begin(), state.sum.terms.end(), is_parent)
                     ? score.of_extension(factors + 1, has_levels)
                     : score.of_product(factors + 1) - score.of_product(factors);
  add_up(parent, design_.predictors()[predictor]);
  add_up_clusters(parent, design_.predictors()[predictor]);
  if (design_.predictors()[predictor].is_factor) {
    scan_levels(parent, predictor, out);
  } else {
    scan_offers(parent, predictor, out);
  }
  return out;
}

}  // namespace legible::sums
