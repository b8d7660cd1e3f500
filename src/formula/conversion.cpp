#include "formula/conversion.h"

#include <algorithm>
#include <cmath>

namespace legible {

namespace {

void push_shifted(Tree& out, double amount) {
  if (amount == 0.0) return;
  push_fixed(out, std::abs(amount));
  push_op(out, amount < 0 ? Op::kSubtract : Op::kAdd);
}

void push_view(Tree& out, View view) {
  push_variable(out, view.column);
  push_shifted(out, -view.shift);
  if (view.scale == 1.0) return;
  push_fixed(out, view.scale);
  push_op(out, Op::kDivide);
}

template <typename PushVariable>
void substitute(const TermSum& sum, TermSum& out, const PushVariable& push) {
  out.nodes.clear();
  for (const Node& node : sum.nodes) {
    if (node.op == Op::kVariable) {
      push(node.variable);
    } else {
      push_node(out.nodes, node);
    }
  }
  out.terms = sum.terms;
  out.intercept = sum.intercept;
  out.has_intercept = sum.has_intercept;
  out.relocate_roots();
}

void push_column(const Scaling& scaling, Tree& out, std::size_t column, bool undo_view) {
  const std::optional<std::size_t> first = scaling.first_view(column);
  if (!first) {
    push_constant(out, scaling.core_domain().ranges[column].low);
    return;
  }
  push_variable(out, *first);
  if (!undo_view) return;
  const View& view = scaling.search_views()[*first];
  if (view.scale != 1.0) {
    push_fixed(out, view.scale);
    push_op(out, Op::kMultiply);
  }
  push_shifted(out, view.shift);
}

}  // namespace

bool is_rescaled(const Scaling& scaling, const Tree& on_search_scale) {
  return !scaling.search_is_core() &&
         std::any_of(on_search_scale.begin(), on_search_scale.end(), [&](const Node& node) {
           if (node.op != Op::kVariable) return false;
           const View& view = scaling.search_views()[node.variable];
           return view.shift != 0.0 || view.scale != 1.0;
         });
}

void search_to_core(const Scaling& scaling, const TermSum& sum, TermSum& out) {
  substitute(sum, out, [&](std::size_t variable) {
    const View& view = scaling.search_views()[variable];
    push_view(out.nodes, scaling.search_is_core() ? View{view.column} : view);
  });
}

void core_to_raw(const Scaling& scaling, const TermSum& sum, TermSum& out) {
  substitute(sum, out,
             [&](std::size_t column) { push_view(out.nodes, scaling.core_view(column)); });
}

void core_to_search(const Scaling& scaling, const TermSum& sum, TermSum& out) {
  substitute(sum, out, [&](std::size_t column) {
    push_column(scaling, out.nodes, column, !scaling.search_is_core());
  });
}

void raw_to_search(const Scaling& scaling, const TermSum& sum, TermSum& out) {
  substitute(sum, out, [&](std::size_t column) { push_column(scaling, out.nodes, column, true); });
}

Filling on_core_scale(const Scaling& scaling, const Filling& on_search_scale) {
  Filling converted = on_search_scale;
  for (std::size_t hole = 0; hole < converted.holes.size(); ++hole)
    search_to_core(scaling, on_search_scale.holes[hole], converted.holes[hole]);
  return converted;
}

}  // namespace legible
