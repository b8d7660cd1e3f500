#include "data/scaling.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/orders.h"

namespace legible {

namespace {

constexpr Interval kTidyMagnitudes{1e-2, 1e3};
// Means, in standard deviations: above the first a centred view is offered too, and above the
// second it is the only one, as single precision would blur the column.
constexpr double kLargeOffset = 20.0;
constexpr double kOverwhelmingOffset = 1e3;

// A pole just outside a range serves only to fit the last row or two, and new rows will hit it.
// So each end moves out by its distance from the third row in, or from the next value if that is
// further, but never across zero.
Interval with_margin(Interval range, const Column& column, const std::vector<WeightedRow>& rows) {
  constexpr double kWidestMargin = 0.05;
  std::vector<double> values;
  values.reserve(rows.size());
  for (const WeightedRow& row : rows) values.push_back(column[row.index]);
  const std::size_t inward = std::min<std::size_t>(2, values.size() - 1);
  const auto beyond = [&](double end, std::size_t rank) {
    std::nth_element(values.data(), values.data() + rank, values.data() + values.size());
    const double widest = kWidestMargin * (range.high - range.low);
    double next = range.middle();
    for (const double value : values) {
      if (value != end && std::abs(value - end) < std::abs(next - end)) next = value;
    }
    const double reach = std::max(std::abs(end - values[rank]), std::abs(end - next));
    return end + std::copysign(std::min(reach, widest), end - range.middle());
  };
  const double low = beyond(range.low, inward);
  const double high = beyond(range.high, values.size() - 1 - inward);
  return {range.low >= 0 ? std::max(low, range.low / 2) : low,
          range.high <= 0 ? std::min(high, range.high / 2) : high};
}

double power_of_ten_near(double magnitude) {
  return std::pow(10.0, std::floor(std::log10(magnitude) + 0.25));
}

double tidy_scale(double magnitude) {
  const bool tidy = magnitude >= kTidyMagnitudes.low && magnitude <= kTidyMagnitudes.high;
  return tidy ? 1.0 : power_of_ten_near(magnitude);
}

}  // namespace

Scaling::Scaling(const Table& table, const Table& sample, const Options& options)
    : search_is_core_(!options.rescale || options.standardize) {
  std::vector<Interval> tight;
  const bool sampled = sample.rows.size() < table.rows.size();
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const bool indicator = table.columns[column].codes != nullptr;
    Summary summary =
        summarise(table.columns[column], sampled && !indicator ? table.rows : sample.rows);
    const bool varies = summary.sd > 0 && std::isfinite(summary.sd);
    tight.push_back(options.reach.empty() ? summary.range
                                          : hull(summary.range, options.reach[column]));
    if (varies && options.margins && !indicator) {
      summary.range = with_margin(summary.range, table.columns[column], sample.rows);
    }
    if (varies && !options.reach.empty())
      summary.range = hull(summary.range, options.reach[column]);
    const bool z_scored = options.standardize && varies && !indicator;
    const View core = z_scored ? View{column, summary.mean, summary.sd} : View{column};
    core_views_.push_back(core);
    core_domain_.ranges.push_back({core.of(summary.range.low), core.of(summary.range.high)});
    first_view_.push_back(varies ? std::optional(search_views_.size()) : std::nullopt);
    if (varies && (search_is_core_ || indicator)) {
      add_search_view(core, summary.range);
    } else if (varies) {
      add_search_views(column, summary);
    }
  }
  // The user's own domain is a box.
  if (options.margins && options.reach.empty()) add_orders(table);
  tighten(tight);
}

void Scaling::tighten(const std::vector<Interval>& ranges) {
  const auto tightened = [&](Domain domain, const std::vector<View>& views) {
    for (std::size_t index = 0; index < views.size(); ++index) {
      const View view = views[index];
      domain.ranges[index] = {view.of(ranges[view.column].low), view.of(ranges[view.column].high)};
    }
    return domain;
  };
  tight_core_domain_ = tightened(core_domain_, core_views_);
  tight_search_domain_ = tightened(search_domain_, search_views_);
}

void Scaling::add_orders(const Table& table) {
  for (Domain::Order order : find_orders(table)) {
    core_domain_.orders.push_back(
        in_views(order, core_views_[order.lesser], core_views_[order.greater]));
    const std::optional<std::size_t> lesser = first_view_[order.lesser];
    const std::optional<std::size_t> greater = first_view_[order.greater];
    if (!lesser || !greater) continue;
    order.lesser = *lesser;
    order.greater = *greater;
    search_domain_.orders.push_back(
        in_views(order, search_views_[*lesser], search_views_[*greater]));
  }
}

void Scaling::add_search_views(std::size_t column, const Summary& summary) {
  const double offset = std::abs(summary.mean) / summary.sd;
  if (offset < kOverwhelmingOffset) {
    add_search_view({column, 0.0, tidy_scale(std::hypot(summary.mean, summary.sd))}, summary.range);
  }
  if (offset > kLargeOffset) {
    const double step = power_of_ten_near(summary.sd);
    add_search_view({column, std::round(summary.mean / step) * step, tidy_scale(summary.sd)},
                    summary.range);
  }
}

void Scaling::add_search_view(View view, Interval range) {
  search_views_.push_back(view);
  search_domain_.ranges.push_back({view.of(range.low), view.of(range.high)});
}

}  // namespace legible
