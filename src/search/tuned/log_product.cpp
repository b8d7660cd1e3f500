#include "search/tuned/log_product.h"

#include <algorithm>
#include <cmath>

#include "search/tuned/race.h"

namespace legible {

namespace {

constexpr std::size_t kLogRows = 128;
constexpr std::size_t kMostBases = 9;
constexpr double kLargestExponent = 8.0;
// Over a narrower range a wave is a mere bend, and over a wider one the rows cannot follow it.
constexpr Interval kAngles{1.0, 500.0};
constexpr double kAmpleVariance = 1e-3;  // Of a logarithm.
constexpr double kLargestRate = 30.0;    // In an exponential.
constexpr int kProductSteps = 30;

using Monomial = LogProduct::Monomial;
using FactorKind = LogProduct::Factor::Kind;

Tree joined(Tree left, Op op, const Tree& right = {}) {
  left.insert(left.end(), right.begin(), right.end());
  push_op(left, op);
  return left;
}

using Points = std::vector<std::vector<double>>;  // The raw columns of each row.

std::vector<double> values_on(const Points& points, const Tree& tree) {
  std::vector<double> values;
  values.reserve(points.size());
  for (const auto& point : points) values.push_back(value_at(tree, tree.size() - 1, point));
  return values;
}

std::vector<Tree> enumerate_atoms(const std::vector<Tree>& bases, const Points& points,
                                  const OpSet& operators) {
  std::vector<Tree> arguments = bases;
  for (std::size_t second = 1; second < bases.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      for (const Op op : {Op::kAdd, Op::kSubtract, Op::kMultiply})
        arguments.push_back(joined(bases[first], op, bases[second]));
    }
  }
  std::vector<Tree> atoms{{Node{1.0}}};
  for (const Tree& argument : arguments) {
    const std::vector<double> values = values_on(points, argument);
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    if (is_sum(argument.back().op) || (*low < 0 && *high > 0)) atoms.push_back(argument);
    if (is_sum(argument.back().op)) atoms.push_back(joined(argument, Op::kSquare));
    for (const Op wave : {Op::kSin, Op::kCos}) {
      if (!operators.has(wave) || !kAngles.holds(*high - *low)) continue;
      atoms.push_back(joined(argument, wave));
      if (argument.size() == 1) atoms.push_back(joined(atoms.back(), Op::kSquare));
    }
  }
  return atoms;
}

void push_on_logs(Tree& out, const LogRows& rows, const Monomial& monomial, bool has_free_size) {
  out.push_back(has_free_size ? Node{monomial.log_size} : fixed_constant(monomial.log_size));
  for (std::size_t base = 0; base < rows.bases.size(); ++base) {
    if (monomial.exponents[base].fixed && monomial.exponents[base].value == 0.0) continue;
    out.push_back(monomial.exponents[base]);
    push_variable(out, base);
    push_op(out, Op::kMultiply);
    push_op(out, Op::kAdd);
  }
  push_op(out, Op::kExp);
  push_variable(out, rows.bases.size() + monomial.atom);
  push_op(out, Op::kMultiply);
}

void multiply_by_power(Tree& product, const Tree& base, double exponent) {
  if (exponent == 0.0) return;
  product = joined(product, Op::kMultiply, joined(base, Op::kPower, {Node{exponent}}));
}

Tree power_product(const LogRows& rows, double coefficient, const std::vector<double>& exponents) {
  Tree product{Node{coefficient}};
  for (std::size_t base = 0; base < exponents.size(); ++base)
    multiply_by_power(product, rows.bases[base], exponents[base]);
  return product;
}

// `scale` times the monomial times the bases to `exponents`.
Tree on_raw_scale(const LogRows& rows, const Monomial& monomial, double scale,
                  std::vector<double> exponents) {
  double log_size = monomial.log_size;
  for (std::size_t base = 0; base < exponents.size(); ++base) {
    log_size -= monomial.exponents[base].value * rows.logs[base].mean;
    exponents[base] += monomial.exponents[base].value;
  }
  return joined(power_product(rows, scale * monomial.sign * std::exp(log_size), exponents),
                Op::kMultiply, rows.atoms[monomial.atom]);
}

double as_fraction(double power, double slack) {
  for (const double parts : {2.0, 3.0, 4.0}) {
    const double fraction = std::round(power * parts) / parts;
    if (std::abs(power - fraction) <= slack) return fraction;
  }
  return power;
}

}  // namespace

LogRows::LogRows(const Problem& problem, bool has_exponentials, std::optional<Op> wave)
    : wave_(wave) {
  Table table = problem.sample;
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (table.columns[column].codes == nullptr && problem.scaling.first_view(column))
      columns.push_back(column);
  }
  const auto has_zero = [&](const WeightedRow& row) {
    return table.outcome[row.index] == 0.0 ||
           std::any_of(columns.begin(), columns.end(),
                       [&](std::size_t column) { return table.columns[column][row.index] == 0.0; });
  };
  if (columns.empty() || columns.size() > kMostBases) return;
  table.rows.erase(std::remove_if(table.rows.begin(), table.rows.end(), has_zero),
                   table.rows.end());
  if (2 * table.rows.size() < problem.sample.rows.size()) return;
  table.rows.resize(std::min(table.rows.size(), kLogRows));

  for (const std::size_t column : columns) {
    push_variable(bases.emplace_back(), column);
    if (summarise(table.columns[column], table.rows).range.high < 0)
      push_op(bases.back(), Op::kNegate);
  }
  Points points;
  Table laid_out;
  std::vector<double> outcome;
  for (const WeightedRow& row : table.rows) {
    laid_out.rows.push_back({static_cast<std::uint32_t>(points.size()), row.weight});
    points.emplace_back(columns.back() + 1);
    for (const std::size_t column : columns)
      points.back()[column] = table.columns[column][row.index];
    const double value = table.outcome[row.index];
    const double target = wave ? apply_op(*wave, value, 0.0) : value;
    if (outcome.empty()) first_target_ = target;
    outcome.push_back(std::log(std::abs(target)));
  }
  first_row_ = points.front();
  atoms = enumerate_atoms(bases, points, problem.spec.rules.operators);
  for (std::size_t base = 0; has_exponentials && base < columns.size(); ++base) {
    const Interval range = summarise(table.columns[columns[base]], table.rows).range;
    if (std::max(-range.low, range.high) < kLargestRate && range.width() > 0.5)
      bases.push_back(joined(bases[base], Op::kExp));
  }
  if (has_exponentials && (bases.size() == columns.size() || bases.size() > kMostBases)) {
    bases.clear();
    return;
  }
  std::vector<std::vector<double>> values;
  for (const Tree& base : bases)
    values.push_back(values_on(points, joined(joined(base, Op::kAbs), Op::kLog)));
  for (const Tree& one : atoms) values.push_back(values_on(points, one));
  for (const std::vector<double>& column : values) laid_out.columns.push_back({column.data()});
  laid_out.outcome = {outcome.data()};
  data = make_dataset<double>(laid_out, {}, problem.spec.instruction_set);
  for (std::size_t column = 0; column < values.size(); ++column) {
    if (column < bases.size()) logs.push_back(summarise(laid_out.columns[column], laid_out.rows));
    add_view(data, column, laid_out, {column, column < bases.size() ? logs.back().mean : 0.0});
  }
}

Tree LogRows::as_outcome(Tree product) const {
  if (!wave_) return product;
  const double factor = first_target_ / value_at(product, product.size() - 1, first_row_);
  return joined(joined(std::move(product), Op::kMultiply, {Node{factor}}),
                wave_ == Op::kSin ? Op::kAsin : Op::kAcos);
}

TermSum LogProduct::logarithm(const LogRows& rows) const {
  TermSum sum;
  for (std::size_t base = 0; base < rows.bases.size(); ++base) {
    push_variable(sum.nodes, base);
    sum.close_term(powers[base]);
  }
  for (const Factor& factor : factors) {
    if (factor.kind == FactorKind::kExponential) {
      push_on_logs(sum.nodes, rows, factor.monomials.front(), false);
    } else if (factor.kind == FactorKind::kAtom) {
      push_variable(sum.nodes, rows.bases.size() + factor.monomials.front().atom);
    } else {
      push_fixed(sum.nodes, 1.0);
      for (const Monomial& monomial : factor.monomials) {
        push_on_logs(sum.nodes, rows, monomial, true);
        push_op(sum.nodes, monomial.sign > 0 ? Op::kAdd : Op::kSubtract);
      }
    }
    if (factor.kind != FactorKind::kExponential) {
      push_op(sum.nodes, Op::kAbs);
      push_op(sum.nodes, Op::kLog);
    }
    sum.close_term(factor.power);
  }
  return sum;
}

void LogProduct::fit(const LogRows& rows, Tuner<double>& tuner) {
  powers.resize(rows.bases.size());
  TermSum sum = logarithm(rows);
  tuner.tune(sum, {rows.data.rows, 0});
  const double damping = std::clamp(error, 1e-14, 1e-2);
  tuner.tune(sum, {rows.data.rows, kProductSteps, 1e-3, kUnfit, true, damping});
  error = tuner.error_of(sum, rows.data.rows);
  auto term = sum.terms.begin();
  for (double& power : powers) power = (term++)->coefficient;
  auto node = sum.nodes.begin();
  const auto next_free = [&] {
    node = std::find_if(node, sum.nodes.end(), is_free);
    return (node++)->value;
  };
  for (Factor& factor : factors) {
    factor.power = (term++)->coefficient;
    // Such a sum only imitates exp().
    if (factor.kind == FactorKind::kSum && std::abs(factor.power) > kLargestExponent)
      error = kUnfit;
    for (Monomial& monomial : factor.monomials) {
      if (factor.kind == FactorKind::kSum) monomial.log_size = next_free();
      for (Node& exponent : monomial.exponents) {
        if (is_free(exponent)) exponent.value = next_free();
      }
    }
  }
}

void LogProduct::free_exponents(const LogRows& rows, Tuner<double>& tuner) {
  for (Factor& factor : factors) {
    for (Monomial& monomial : factor.monomials) {
      for (std::size_t base = 0; base < rows.bases.size(); ++base) {
        const double variance = rows.logs[base].sd * rows.logs[base].sd;
        monomial.exponents[base].fixed =
            factor.kind == FactorKind::kAtom || variance < std::min(error, kAmpleVariance);
      }
    }
  }
  fit(rows, tuner);
}

void LogProduct::round_exponents(const LogRows& rows, Tuner<double>& tuner) {
  std::vector<Node*> free;
  for (Factor& factor : factors) {
    for (Monomial& monomial : factor.monomials) {
      for (Node& exponent : monomial.exponents) {
        if (is_free(exponent)) free.push_back(&exponent);
      }
    }
  }
  const auto rounded = [](const Node* exponent) {
    return std::clamp(std::round(2 * exponent->value) / 2, -kLargestExponent, kLargestExponent);
  };
  for (; !free.empty() && std::isfinite(error); free.pop_back()) {
    std::stable_sort(free.begin(), free.end(), [&](const Node* a, const Node* b) {
      return std::abs(a->value - rounded(a)) > std::abs(b->value - rounded(b));
    });
    *free.back() = fixed_constant(rounded(free.back()));
    fit(rows, tuner);
  }
}

void LogProduct::prune(const LogRows& rows, Tuner<double>& tuner) {
  for (std::size_t factor = factors.size(); factor-- > 0;) {
    LogProduct shorter = *this;
    shorter.factors.erase(shorter.factors.begin() + static_cast<std::ptrdiff_t>(factor));
    shorter.fit(rows, tuner);
    if (shorter.error < 1.1 * error + kErrorOfLaw) *this = std::move(shorter);
  }
}

Tree LogProduct::formula(const LogRows& rows, double slack, bool clears_fractions) const {
  std::vector<double> outer = powers;
  Tree product{Node{1.0}};
  for (const Factor& factor : factors) {
    const Monomial& first = factor.monomials.front();
    const double power = as_fraction(factor.power, slack);
    std::vector<double> cleared(outer.size());
    if (factor.kind == FactorKind::kAtom) {
      multiply_by_power(product, rows.atoms[first.atom], power);
    } else if (factor.kind == FactorKind::kExponential) {
      product = joined(product, Op::kMultiply,
                       joined(on_raw_scale(rows, first, factor.power, cleared), Op::kExp));
    } else {
      for (std::size_t base = 0; clears_fractions && base < outer.size(); ++base) {
        for (const Monomial& monomial : factor.monomials)
          cleared[base] = std::max(cleared[base], -monomial.exponents[base].value);
        outer[base] -= cleared[base] * factor.power;
      }
      Tree sum = power_product(rows, 1.0, cleared);
      for (const Monomial& monomial : factor.monomials)
        sum = joined(sum, Op::kAdd, on_raw_scale(rows, monomial, 1.0, cleared));
      multiply_by_power(product, sum, power);
    }
  }
  for (double& power : outer) power = as_fraction(power, slack);
  return joined(product, Op::kMultiply, power_product(rows, 1.0, outer));
}

}  // namespace legible
