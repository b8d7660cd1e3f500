#ifndef LEGIBLE_FIT_PLAIN_H
#define LEGIBLE_FIT_PLAIN_H

#include <optional>
#include <vector>

#include "data/table.h"
#include "formula/complexity.h"
#include "formula/term_sum.h"

namespace legible {

// The predictor behind a variable. The indicators of a factor's levels share one.
struct Source {
  std::size_t predictor = 0;
  std::size_t levels = 0;  // How many indicators it has; 0 for a number.
  bool is_ordered = false;
};

using Sources = std::vector<Source>;

Sources sources_of(const Table& table);

// A comparison, the indicator of a level, or a sum of such indicators for one factor.
bool is_condition(const Tree& nodes, std::size_t root, const Sources& sources);

// Whether these distinct columns leave out none that lies between them.
bool is_run(const std::vector<std::size_t>& columns);

// Calls visit(root, divides) for each operand of a product, numbers aside.
template <typename Visit>
void for_each_factor(const Tree& nodes, std::size_t root, const Visit& visit,
                     bool divides = false) {
  const Op op = nodes[root].op;
  if (op == Op::kNegate) return for_each_factor(nodes, root - 1, visit, divides);
  if (is_product(op)) {
    for_each_factor(nodes, left_of(nodes, root), visit, divides);
    for_each_factor(nodes, root - 1, visit, divides != (op == Op::kDivide));
  } else if (op != Op::kConstant) {
    visit(root, divides);
  }
}

// Of a product, apart from its numbers.
double count_factors(const Tree& nodes, std::size_t root);

// Whether the formula is one exp() and nothing more, and so a sum under a log link.
bool is_log_linear(const TermSum& sum);

// The roots of the terms as a reader meets them: those under the link, if there is one.
std::vector<std::size_t> summands_of(const TermSum& sum, const Sources& sources);

// Whether a term can be taken in at once. ?legible_choice has the definition.
bool is_plain(const Tree& nodes, std::size_t root, const Sources& sources);

// Whether a condition is inside a function or a sum, rather than a factor of the term.
bool has_nested_condition(const Tree& nodes, std::size_t root, const Sources& sources);

// The features of a term, in which a condition counts as one variable.
Features term_features(const Tree& nodes, std::size_t root, const Sources& sources);

}  // namespace legible

#endif
