#include "ode/evolved.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "fit/plain.h"
#include "formula/simplifier.h"
#include "ode/subsets.h"
#include "search/run.h"
#include "search/tuned/strategy.h"

namespace legible::ode {

namespace {

constexpr std::size_t kMostRateRows = 200;
constexpr std::size_t kGenerations = 25;
constexpr int kLargestFormula = 24;

// The value and slope at a row of a line through a state's nearby residuals.
std::pair<double, double> smoothed_residual(const Data& data, const Fit& fit, const Piece& piece,
                                            std::size_t row, std::size_t state) {
  const std::size_t reach = std::max<std::size_t>(2, (piece.end - piece.first) / 40);
  const std::size_t first = row - std::min(reach, row - piece.first);
  const std::size_t end = std::min(row + reach + 1, piece.end);
  const auto count = static_cast<double>(end - first);
  double time = 0.0;
  for (std::size_t near = first; near < end; ++near) time += data.times[near] / count;
  double mean = 0.0;
  double product = 0.0;
  double square = 0.0;
  for (std::size_t near = first; near < end; ++near) {
    const double residual = data.filled[state][near] - fit.path[near * data.states + state];
    mean += residual / count;
    product += residual * (data.times[near] - time);
    square += (data.times[near] - time) * (data.times[near] - time);
  }
  return {mean + product / square * (data.times[row] - time), product / square};
}

struct RateRows {
  std::vector<std::vector<double>> columns;
  std::vector<double> outcome;
};

RateRows rate_rows(const Context& at, const Fit& fit, const Pieces& pieces, std::size_t hole) {
  const Data& data = at.data;
  const Form::Hole& own = at.form.holes[hole];
  const std::size_t first_hole = data.columns() + fit.system.count_numbers();
  // The second formula is the hole alone.
  Form alone = at.form;
  alone.rates = {at.form.rates[own.state], {}};
  push_variable(alone.rates.back(), data.columns() + at.form.named.size() + hole);
  Rates rates(write_rates(alone, fit.system, Writing::kWithHoles),
              first_hole + at.form.holes.size());
  double* const point = rates.variables();
  RateRows rows{std::vector<std::vector<double>>(own.columns.size()), {}};
  const std::size_t stride = data.rows() / kMostRateRows + 1;
  for (const Piece& piece : pieces) {
    const std::vector<double> numbers = values_of(fit.system, piece.series);
    std::copy(numbers.begin(), numbers.end(), point + data.columns());
    for (std::size_t row = piece.first; row < piece.end; ++row) {
      if (row % stride != 0) continue;
      for (std::size_t column = 0; column < data.columns(); ++column) {
        point[column] =
            column < data.states ? fit.path[row * data.states + column] : data.filled[column][row];
      }
      std::array<double, 2> values{};
      rates.evaluate(values.data());
      const double wanted = values[0] + smoothed_residual(data, fit, piece, row, own.state).second;
      for (std::size_t state = 0; state < data.states; ++state)
        point[state] += smoothed_residual(data, fit, piece, row, state).first;
      rates.evaluate(values.data());
      const double needed =
          values[1] + (wanted - values[0]) / rates.differentiate()[first_hole + hole];
      if (!std::isfinite(needed)) continue;
      rows.outcome.push_back(needed);
      for (std::size_t index = 0; index < own.columns.size(); ++index)
        rows.columns[index].push_back(point[own.columns[index]]);
    }
  }
  return rows;
}

// Multiplies out each sum in a numerator, since equations share their terms one by one.
void expand_term(const Tree& term, const OpSet& operators, std::vector<Tree>& out) {
  std::optional<std::size_t> sum;
  for_each_factor(term, term.size() - 1, [&](std::size_t factor, bool divides) {
    if (!divides && is_sum(term[factor].op)) sum = factor;
  });
  if (!sum) return out.push_back(term);
  for (const std::size_t summand : {left_of(term, *sum), *sum - 1}) {
    Tree part;
    splice(part, term, *sum, term, summand);
    Simplifier simplifier(operators);
    if (!simplifier.read(as_one_term(part))) continue;
    TermSum simple;
    simplifier.write(simple);
    for (const TermSum::Term& one : simple.terms) {
      if (simple.nodes[one.root].length < term.size())
        expand_term(subtree_of(simple.nodes, one.root), operators, out);
    }
  }
}

// Far from 0, the frequency in sin(w * x) would be bent to give the phase, so that gets its own
// number.
Tree with_phases(Tree term, const Data& data) {
  for (std::size_t root = term.size(); root-- > 0;) {
    if (!is_periodic(term[root].op) || term[root].length != 4 || term[root - 1].op != Op::kMultiply)
      continue;
    const std::size_t place = is_free(term[root - 2]) ? root - 3 : root - 2;
    const Node frequency = term[place == root - 2 ? root - 3 : root - 2];
    if (!is_free(frequency) || term[place].op != Op::kVariable) continue;
    const std::vector<double>& values = data.filled[term[place].variable];
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    if (std::max(*low, -*high) < (*high - *low) / 2) continue;
    const double period = 2 * kPi / frequency.value;
    Tree shifted{term[place]};
    push_constant(shifted, period * std::round(*low / period));
    push_op(shifted, Op::kSubtract);
    Tree whole;
    splice(whole, term, place, shifted, shifted.size() - 1);
    term = std::move(whole);
  }
  return term;
}

}  // namespace

std::vector<Tree> evolved_terms(const Context& at, const Fit& fit, const Pieces& pieces,
                                std::size_t hole, const Specification& spec, Settings settings) {
  const RateRows rows = rate_rows(at, fit, pieces, hole);
  if (rows.outcome.size() < 10) return {};
  settings.generations = std::min(settings.generations, kGenerations);
  Request request;
  request.spec = spec;
  request.spec.observations = static_cast<double>(rows.outcome.size());
  request.spec.rules.max_size = std::min(spec.rules.max_size, kLargestFormula);
  request.settings = settings;
  request.make_strategy = make_tuned_strategy;
  request.training = request.validation = as_table(rows.columns, rows.outcome);
  request.validation.rows.clear();
  request.max_seconds = HUGE_VAL;
  request.host = [&](double /*share*/) { return at.cancellation.requested(); };
  std::vector<Tree> terms;
  std::unordered_set<std::uint64_t> seen;
  for (const Candidate& candidate : run_nsgp(std::move(request)).candidates) {
    std::vector<Tree> expanded;
    for (const Tree& term : candidate.model.terms)
      expand_term(term, spec.rules.operators, expanded);
    for (Tree& term : expanded) {
      for (Node& node : term) {
        if (node.op == Op::kVariable) node.variable = at.form.holes[hole].columns[node.variable];
      }
      term = with_phases(std::move(term), at.data);
      const std::size_t inner = std::count_if(term.begin(), term.end(), is_free);
      if (inner < kWidestBlock && seen.insert(structure_of(term)).second)
        terms.push_back(std::move(term));
    }
  }
  return terms;
}

}  // namespace legible::ode
