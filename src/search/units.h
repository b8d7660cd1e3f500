#ifndef LEGIBLE_SEARCH_UNITS_H
#define LEGIBLE_SEARCH_UNITS_H

#include <cstddef>
#include <vector>

#include "formula/term_sum.h"
#include "search/settings.h"
#include "search/table.h"

namespace legible {

// A formula is written in one of three units:
//   raw:    the user's columns, as in the text of the whole formula;
//   core:   raw, or z-scores when the user standardizes; complexity is counted here;
//   search: views of the columns that single precision can hold, of moderate size.
// In raw and core units a variable is a column's index; in search units it is a view's.
class Units {
 public:
  Units(const Table& table, const Table& sample, const Settings& settings);

  const std::vector<View>& search_views() const { return search_views_; }
  const Domain& search_domain() const { return search_domain_; }
  const Domain& core_domain() const { return core_domain_; }
  View core_view(std::size_t column) const { return core_views_[column]; }
  View outcome_view() const { return outcome_view_; }

  // Whether converting this formula to core units brings in constants.
  bool is_rescaled(const Tree& in_search_units) const;

  // These convert the variables, and leave coefficients and intercept as they are.
  void search_to_core(const TermSum& sum, TermSum& out) const;
  void core_to_raw(const TermSum& sum, TermSum& out) const;
  void core_to_search(const TermSum& sum, TermSum& out) const;
  void raw_to_search(const TermSum& sum, TermSum& out) const;

 private:
  void add_search_views(std::size_t column, const Summary& summary);
  void add_search_view(View view, Interval range);
  void push_column(Tree& out, std::size_t column, bool undo_view) const;

  bool search_is_core_;
  View outcome_view_;
  std::vector<View> core_views_;
  Domain core_domain_;
  std::vector<View> search_views_;
  Domain search_domain_;
  std::vector<std::size_t> first_view_;  // For each column; constant columns have none.
};

}  // namespace legible

#endif
