#include "search/tuned/product_search.h"

#include <algorithm>
#include <cmath>

#include "formula/block.h"
#include "formula/conversion.h"
#include "search/tuned/log_product.h"
#include "search/tuned/race.h"

namespace legible {

namespace {

constexpr std::size_t kMostMonomials = 4;
constexpr std::size_t kTunedAtEachSite = 3;
constexpr std::size_t kFewBases = 5;
constexpr double kPenaltyOfAtom = 3.0;
// A deeper product is sought only while the last step left less than this share of the error.
constexpr double kMostErrorLeft = 0.6;
constexpr double kMostErrorLeftOfLaw = 0.85;  // Where the misses are known not to be noise.

// Finds the products that have one monomial more than a given one.
class Extender {
 public:
  using Monomial = LogProduct::Monomial;
  using Kind = LogProduct::Factor::Kind;

  Extender(const LogRows& rows, const LogProduct& parent)
      : rows_(rows),
        parent_(parent),
        count_(padded(rows.data.rows)),
        tuner_(rows.data, count_),
        arena_(kernels_of(rows.data)),
        sites_(kNewSites + parent.factors.size()) {}

  std::vector<LogProduct> children(bool frees_exponents, bool is_thorough) {
    TermSum sum = parent_.logarithm(rows_);
    if (!tuner_.linearise(sum)) return {};
    for (const Monomial& monomial : small_monomials(is_thorough)) screen(monomial, sum);
    std::vector<LogProduct> found;
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      std::vector<Offer>& offers = sites_[site];
      std::stable_sort(offers.begin(), offers.end(),
                       [](const Offer& a, const Offer& b) { return a.gain > b.gain; });
      offers.resize(
          std::min(offers.size(), site == kNewSum ? 2 * kTunedAtEachSite : kTunedAtEachSite));
      for (const Offer& offer : offers) {
        LogProduct& product = found.emplace_back(child(site, offer.monomial));
        if (frees_exponents && std::isfinite(product.error)) product.free_exponents(rows_, tuner_);
      }
    }
    return found;
  }

 private:
  // A new factor of each kind, and then a place in each factor that is a sum.
  static constexpr auto kNewSum = static_cast<std::size_t>(Kind::kSum);
  static constexpr std::size_t kNewSites = 3;

  struct Offer {
    Monomial monomial;
    double gain;
  };

  // Those of one or two bases, and each atom alone and beside a power of a monomial in use.
  // A thorough search also puts the likeliest atoms beside every product or ratio of two bases.
  std::vector<Monomial> small_monomials(bool is_thorough) const {
    const std::size_t bases = rows_.bases.size();
    const Monomial one{0, 1.0, 0.0, std::vector<Node>(bases, fixed_constant(0.0))};
    std::vector<Monomial> all;
    for (std::size_t first = 0; first < bases; ++first) {
      for (const double exponent : {1.0, -1.0, 2.0, -2.0, 3.0, 4.0}) {
        all.emplace_back(one).exponents[first].value = exponent;
        const Monomial single = all.back();
        for (std::size_t second = 0; second < first && exponent <= 2; ++second) {
          for (const double other : {exponent, -exponent})
            all.emplace_back(single).exponents[second].value = other;
        }
      }
    }
    const std::size_t count = is_thorough && bases <= kFewBases ? all.size() : 0;
    for (std::size_t atom = 1; atom < rows_.atoms.size(); ++atom) {
      for (std::size_t index = 0; index < count && is_likely(atom); ++index) {
        Monomial monomial = all[index];
        monomial.atom = atom;
        if (std::all_of(monomial.exponents.begin(), monomial.exponents.end(),
                        [](const Node& exponent) { return std::abs(exponent.value) <= 1; }))
          all.push_back(std::move(monomial));
      }
    }
    std::vector<Monomial> partners{one};
    for (const LogProduct::Factor& factor : parent_.factors) {
      if (factor.kind == Kind::kAtom) continue;
      for (const double power : {0.5, 1.0, 2.0}) {
        for (std::size_t base = 0; base < bases; ++base) {
          if (base == 0) partners.push_back(one);
          partners.back().exponents[base].value =
              power * factor.monomials.back().exponents[base].value;
        }
      }
    }
    for (Monomial& partner : partners) {
      for (; partner.atom < rows_.atoms.size(); ++partner.atom) all.push_back(partner);
    }
    return all;
  }

  // A wave of one variable, or an atom in use.
  bool is_likely(std::size_t atom) const {
    return rows_.atoms[atom].size() == 2 ||
           std::any_of(parent_.factors.begin(), parent_.factors.end(),
                       [&](const auto& factor) { return factor.monomials.back().atom == atom; });
  }

  NormalEquations::Gain gain_of(Block<double> column) {
    return tuner_.gain((column * arena_.column(tuner_.root_weights())).values().data);
  }

  void offer(std::size_t site, Monomial monomial, double coefficient, double gain) {
    if (!(gain > 0) || !std::isnormal(coefficient)) return;
    monomial.sign = std::copysign(1.0, coefficient);
    monomial.log_size = std::log(std::abs(coefficient));
    sites_[site].push_back({std::move(monomial), gain});
  }

  void screen(const Monomial& monomial, const TermSum& sum) {
    arena_.start(count_);
    Block<double> exponent = arena_.constant(0.0);
    bool is_atom = true;
    for (std::size_t base = 0; base < rows_.bases.size(); ++base) {
      if (monomial.exponents[base].value == 0.0) continue;
      exponent = exponent + arena_.column(rows_.log_of(base)) * monomial.exponents[base].value;
      is_atom = false;
    }
    const Block<double> values = exponent.exp() * arena_.column(rows_.atom(monomial.atom));
    const double* const first = values.values().data;
    const auto [low, high] = std::minmax_element(first, first + count_);

    if (is_atom)
      offer(static_cast<std::size_t>(Kind::kAtom), monomial, 1.0,
            gain_of(values.abs().log()).error);
    offer(static_cast<std::size_t>(Kind::kExponential), monomial, 1.0, gain_of(values).error);
    // A sum bends most where its two parts are alike in size, or nearly cancel.
    for (const double furthest : {*low, *high}) {
      const bool may_cancel = furthest == *low ? furthest < 0 : furthest > 0;
      const double even = std::copysign(1.0, furthest) / std::abs(first[0]);
      for (const double share : {0.7, 0.998}) {
        const double size = may_cancel ? -share / furthest : monomial.atom == 0 ? 1.0 : even;
        offer(kNewSum, monomial, size, gain_of((values * size + 1.0).log()).error);
        if (!may_cancel) break;
      }
    }
    // Tuning cannot move a zero past the rows, so a plain difference is tried as it is.
    double unit = 0.0;
    for (std::size_t base = 0; base < rows_.bases.size(); ++base)
      unit += monomial.exponents[base].value * rows_.logs[base].mean;
    unit = std::exp(unit);
    if (unit * *high > 0.7)
      offer(kNewSum, monomial, -unit, gain_of((1.0 - values * unit).abs().log()).error);
    for (std::size_t index = 0; index < parent_.factors.size(); ++index) {
      if (parent_.factors[index].kind != Kind::kSum) continue;
      const TermSum::Term& term = sum.terms[rows_.bases.size() + index];
      const Block<double> ratio = values / Block(arena_, tuner_.evaluator().values(term.root - 2));
      const NormalEquations::Gain gain = gain_of(ratio);
      offer(kNewSites + index, monomial, gain.coefficient / term.coefficient, gain.error);
    }
  }

  LogProduct child(std::size_t site, Monomial monomial) {
    constexpr int kMostTries = 3;
    LogProduct product;
    // A first step that is too long can make a sum negative.
    for (int tries = 0; tries < kMostTries && !std::isfinite(product.error); ++tries) {
      product = parent_;
      if (site >= kNewSites) {
        product.factors[site - kNewSites].monomials.push_back(monomial);
      } else {
        product.factors.push_back({static_cast<Kind>(site), {monomial}});
      }
      product.fit(rows_, tuner_);
      monomial.log_size -= 1.0;
    }
    return product;
  }

  const LogRows& rows_;
  const LogProduct& parent_;
  std::size_t count_;
  Tuner<double> tuner_;
  BlockArena<double> arena_;
  std::vector<std::vector<Offer>> sites_;
};

// Its error, raised for each atom, since among so many one often fits by luck.
double merit(const LogProduct& product) {
  double error = product.error;
  for (const LogProduct::Factor& factor : product.factors) {
    for (const LogProduct::Monomial& monomial : factor.monomials)
      error *= monomial.atom == 0 ? 1.0 : kPenaltyOfAtom;
  }
  return error;
}

// The best `width` children, of which no two are the same product.
std::vector<LogProduct> next_beam(const SearchContext& at, const LogRows& rows,
                                  const std::vector<LogProduct>& beam, std::size_t width,
                                  bool frees_exponents) {
  std::vector<std::vector<LogProduct>> broods(beam.size());
  at.workers.for_each(beam.size(), at.cancellation, [&](std::size_t index, std::size_t /*worker*/) {
    broods[index] = Extender(rows, beam[index]).children(frees_exponents, at.settings.seeks_law);
  });
  std::vector<LogProduct> all;
  for (const auto& brood : broods) all.insert(all.end(), brood.begin(), brood.end());
  std::stable_sort(all.begin(), all.end(),
                   [](const LogProduct& a, const LogProduct& b) { return merit(a) < merit(b); });
  std::vector<LogProduct> kept;
  for (LogProduct& one : all) {
    if (kept.size() == width || !std::isfinite(one.error)) break;
    if (kept.empty() || merit(one) > 1.01 * merit(kept.back())) kept.push_back(std::move(one));
  }
  return kept;
}

// With round exponents, if that costs nothing or they were free, and without its idle factors.
LogProduct tidied(const LogProduct& found, const LogRows& rows, bool frees_exponents) {
  Tuner<double> tuner(rows.data, rows.data.rows);
  LogProduct product = found;
  product.free_exponents(rows, tuner);
  product.round_exponents(rows, tuner);
  if (!frees_exponents && !(product.error < found.error)) product = found;
  product.prune(rows, tuner);
  return product;
}

// One beam search.
struct Pass {
  bool frees_exponents;
  bool has_exponentials;
  std::optional<Op> wave;
};

// Returns whether it found the law.
bool search_beam(const SearchContext& at, const Pass& pass, std::size_t width,
                 std::vector<TermSum>& out) {
  const LogRows rows(at.problem, pass.has_exponentials, pass.wave);
  if (rows.bases.empty()) return false;
  Tuner<double> tuner(rows.data, rows.data.rows);
  std::vector<LogProduct> beam(1);
  beam.front().fit(rows, tuner);
  LogProduct best = beam.front();
  double least = best.error;
  for (std::size_t depth = 1;; ++depth) {
    for (const bool clears_fractions : {false, true}) {
      for (const double slack : {0.25, 0.005}) {
        if (!std::isfinite(best.error) || (pass.wave && best.error > kNearlyExact)) continue;
        const Tree formula = rows.as_outcome(best.formula(rows, slack, clears_fractions));
        raw_to_search(at.problem.scaling, as_one_term(formula), out.emplace_back());
      }
    }
    if (best.error <= kErrorOfLaw) return true;
    // Each number needs two rows.
    if (depth > kMostMonomials || 2 * (rows.bases.size() + 2) * (depth + 1) > rows.data.rows)
      return false;
    beam = next_beam(at, rows, beam, width, pass.frees_exponents);
    const double before = least;
    for (const LogProduct& one : beam) least = std::min(least, one.error);
    if (!(least < (at.settings.seeks_law ? kMostErrorLeftOfLaw : kMostErrorLeft) * before))
      return false;
    best = {};
    for (std::size_t place = 0; place < std::min(beam.size(), 1 + width / 6); ++place) {
      LogProduct product = tidied(beam[place], rows, pass.frees_exponents);
      if (merit(product) < merit(best)) best = std::move(product);
    }
  }
}

}  // namespace

// Whole exponents meet a law exactly, and free ones reach monomials of many variables.
void search_products(const SearchContext& at, std::size_t width, std::vector<TermSum>& out) {
  const Rules& rules = at.problem.spec.rules;
  const Interval range = summarise(at.problem.sample.outcome, at.problem.sample.rows).range;
  std::vector<Pass> passes{{false, false, {}}, {true, false, {}}};
  if (rules.operators.has(Op::kExp)) passes.push_back({false, true, {}});
  const auto inverts = [&](Op inverse, Interval angles) {
    return (rules.of_law.allows_inverse_sines || rules.operators.has(inverse)) &&
           angles.holds(range.low) && angles.holds(range.high);
  };
  if (inverts(Op::kAsin, {-kPi / 2, kPi / 2})) passes.push_back({false, false, Op::kSin});
  if (inverts(Op::kAcos, {0.0, kPi})) passes.push_back({false, false, Op::kCos});
  for (const Pass& pass : passes) {
    if (search_beam(at, pass, width, out)) return;
  }
}

}  // namespace legible
