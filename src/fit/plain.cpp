#include "fit/plain.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {

constexpr int kMostOccurrences = 3;
constexpr Interval kPlainExponents{0.1, 10.0};

// Whole squares and cubes read as products.
bool is_function(const Tree& nodes, std::size_t root) {
  const Op op = nodes[root].op;
  const bool is_cube =
      op == Op::kPower && nodes[root - 1].op == Op::kConstant && nodes[root - 1].value == 3.0;
  return !entry_of(op).arithmetic && op != Op::kSquare && !is_cube;
}

bool has_plain_exponent(const Tree& nodes, std::size_t power) {
  const Node& exponent = nodes[power - 1];
  return exponent.op == Op::kConstant && std::abs(exponent.value) >= kPlainExponents.low &&
         std::abs(exponent.value) <= kPlainExponents.high;
}

bool is_variable(const Node& node) { return node.op == Op::kVariable; }

// Each sum inside it only shifts one variable's function, or is that of two bare variables.
bool has_plain_sums(const Tree& nodes, std::size_t root) {
  for (std::size_t sum = first_of(nodes, root); sum <= root; ++sum) {
    if (!is_sum(nodes[sum].op) || nodes[sum].length == 3) continue;
    if (std::count_if(&nodes[first_of(nodes, sum)], &nodes[sum], is_variable) > 1) return false;
  }
  return true;
}

bool has_plain_functions(const Tree& nodes, std::size_t root) {
  for (std::size_t outer = first_of(nodes, root); outer <= root; ++outer) {
    if (!is_function(nodes, outer)) continue;
    const Op op = nodes[outer].op;
    if (is_periodic(op) || (op == Op::kPower && !has_plain_exponent(nodes, outer))) return false;
    for (std::size_t inner = first_of(nodes, outer); inner < outer; ++inner) {
      if (is_function(nodes, inner)) return false;
    }
  }
  return true;
}

bool is_power_of_variables(const Tree& nodes, std::size_t root) {
  const Op op = nodes[root].op;
  if (op != Op::kPower && op != Op::kSquare && op != Op::kSqrt) return op == Op::kVariable;
  bool are_variables = true;
  for_each_factor(nodes, left_of(nodes, root), [&](std::size_t factor, bool /*divides*/) {
    are_variables = are_variables && nodes[factor].op == Op::kVariable;
  });
  return are_variables;
}

void add_summand_roots(const Tree& nodes, std::size_t root, const Sources& sources,
                       std::vector<std::size_t>& roots) {
  if (is_sum(nodes[root].op) && !is_condition(nodes, root, sources)) {
    add_summand_roots(nodes, left_of(nodes, root), sources, roots);
    add_summand_roots(nodes, root - 1, sources, roots);
  } else if (nodes[root].op != Op::kConstant) {
    roots.push_back(root);
  }
}

void add_features(const Tree& nodes, std::size_t root, const Sources& sources,
                  FeatureCounter& counter) {
  const Op op = nodes[root].op;
  if (is_leaf(op) || is_condition(nodes, root, sources)) return counter.add_leaf();
  add_features(nodes, left_of(nodes, root), sources, counter);
  if (is_binary(op)) add_features(nodes, root - 1, sources, counter);
  if (op == Op::kSquare) counter.add_leaf();
  counter.add_operation(is_binary(op) || op == Op::kSquare ? 2 : 1, entry_of(op).arithmetic);
}

}  // namespace

Sources sources_of(const Table& table) {
  Sources sources;
  const std::vector<Column>& columns = table.columns;
  for (std::size_t first = 0, predictor = 0; first < columns.size(); ++predictor) {
    const int* const codes = columns[first].codes;
    std::size_t end = first + 1;
    while (codes != nullptr && end < columns.size() && columns[end].codes == codes &&
           columns[end].level > columns[end - 1].level) {
      ++end;
    }
    sources.resize(end, {predictor, codes != nullptr ? end - first : 0, columns[first].is_ordered});
    first = end;
  }
  return sources;
}

bool is_condition(const Tree& nodes, std::size_t root, const Sources& sources) {
  if (nodes[root].op == Op::kAbove) return true;
  const Node& first = nodes[first_of(nodes, root)];
  if (first.op != Op::kVariable || sources[first.variable].levels == 0) return false;
  return std::all_of(&first, &nodes[root] + 1, [&](const Node& node) {
    return node.op == Op::kAdd ||
           (node.op == Op::kVariable &&
            sources[node.variable].predictor == sources[first.variable].predictor);
  });
}

bool is_run(const std::vector<std::size_t>& columns) {
  const auto [first, last] = std::minmax_element(columns.begin(), columns.end());
  return *last - *first + 1 == columns.size();
}

double count_factors(const Tree& nodes, std::size_t root) {
  if (!is_product(nodes[root].op)) return nodes[root].op == Op::kConstant ? 0.0 : 1.0;
  return count_factors(nodes, left_of(nodes, root)) + count_factors(nodes, root - 1);
}

bool is_log_linear(const TermSum& sum) {
  return sum.terms.size() == 1 && sum.intercept == 0.0 && sum.nodes.back().op == Op::kExp;
}

std::vector<std::size_t> summands_of(const TermSum& sum, const Sources& sources) {
  std::vector<std::size_t> roots;
  for (const TermSum::Term& term : sum.terms) {
    add_summand_roots(sum.nodes, term.root - (is_log_linear(sum) ? 1 : 0), sources, roots);
  }
  return roots;
}

bool has_nested_condition(const Tree& nodes, std::size_t root, const Sources& sources) {
  bool found = false;
  for_each_factor(nodes, root, [&](std::size_t factor, bool /*divides*/) {
    if (is_condition(nodes, factor, sources)) return;
    for (std::size_t node = first_of(nodes, factor); node < factor; ++node) {
      found = found || is_condition(nodes, node, sources);
    }
  });
  return found;
}

bool is_plain(const Tree& nodes, std::size_t root, const Sources& sources) {
  std::ptrdiff_t occurrences = 0;
  bool are_powers = true;
  bool are_plain = true;
  for_each_factor(nodes, root, [&](std::size_t factor, bool /*divides*/) {
    const bool is_test = is_condition(nodes, factor, sources);
    const auto variables =
        std::count_if(&nodes[first_of(nodes, factor)], &nodes[factor] + 1, is_variable);
    occurrences += is_test && nodes[factor].op != Op::kAbove ? 1 : variables;
    if (is_test) return;
    are_powers = are_powers && is_power_of_variables(nodes, factor);
    are_plain = are_plain && has_plain_functions(nodes, factor) && has_plain_sums(nodes, factor);
  });
  return are_plain && (occurrences <= kMostOccurrences || are_powers) &&
         !has_nested_condition(nodes, root, sources);
}

Features term_features(const Tree& nodes, std::size_t root, const Sources& sources) {
  FeatureCounter counter;
  add_features(nodes, root, sources, counter);
  return counter.finish();
}

}  // namespace legible
