#ifndef LEGIBLE_DATA_SCALING_H
#define LEGIBLE_DATA_SCALING_H

#include <optional>
#include <vector>

#include "data/domain.h"
#include "data/table.h"

namespace legible {

// A formula is written in one of three scales:
//   raw:    the user's columns, as in the text of the whole formula;
//   core:   raw, or z-scores when the user standardizes; complexity is counted here;
//   search: views of the columns that single precision can hold, of moderate size.
// On the raw and core scales a variable is a column's index; on the search scale it is a view's.
class Scaling {
 public:
  struct Options {
    bool standardize = false;
    bool rescale = true;          // Otherwise the search scale is the core scale.
    bool margins = true;          // Ranges reach a little beyond their last rows.
    std::vector<Interval> reach;  // Empty, or for each column what its range must also cover.
  };

  Scaling(const Table& table, const Table& sample, const Options& options);

  const std::vector<View>& search_views() const { return search_views_; }
  const Domain& search_domain() const { return search_domain_; }
  const Domain& core_domain() const { return core_domain_; }
  // The same without margins.
  const Domain& tight_search_domain() const { return tight_search_domain_; }
  const Domain& tight_core_domain() const { return tight_core_domain_; }
  View core_view(std::size_t column) const { return core_views_[column]; }
  bool search_is_core() const { return search_is_core_; }
  // A constant column has no view.
  std::optional<std::size_t> first_view(std::size_t column) const { return first_view_[column]; }

 private:
  void tighten(const std::vector<Interval>& ranges);
  void add_orders(const Table& table);
  void add_search_views(std::size_t column, const Summary& summary);
  void add_search_view(View view, Interval range);

  bool search_is_core_;
  std::vector<View> core_views_;
  Domain core_domain_;
  std::vector<View> search_views_;
  Domain search_domain_;
  Domain tight_core_domain_;
  Domain tight_search_domain_;
  std::vector<std::optional<std::size_t>> first_view_;
};

}  // namespace legible

#endif
