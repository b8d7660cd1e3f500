#include "data/orders.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace legible {

namespace {

constexpr std::size_t kMostColumns = 30;
// With this many exceptions among mismatched rows, chance would hardly leave none among real ones.
constexpr std::size_t kLeastExceptions = 7;

void add_order(const Table& table, std::size_t lesser, std::size_t greater,
               std::vector<Domain::Order>& orders) {
  const Column& low = table.columns[lesser];
  const Column& high = table.columns[greater];
  double gap = std::numeric_limits<double>::infinity();
  double ratio = gap;
  double exceptions = 0.0;
  constexpr std::size_t kMismatches = 8;
  for (std::size_t place = 0; place < table.rows.size(); ++place) {
    const std::size_t row = table.rows[place].index;
    if (high[row] <= low[row]) return;
    gap = std::min(gap, high[row] - low[row]);
    ratio = low[row] > 0 ? std::min(ratio, high[row] / low[row]) : 0.0;
    for (std::size_t shift = 1; shift <= kMismatches; ++shift) {
      exceptions += high[table.rows[(place + shift) % table.rows.size()].index] <= low[row]
                        ? 1.0 / kMismatches
                        : 0.0;
    }
  }
  if (exceptions < kLeastExceptions) return;
  orders.push_back({lesser, greater, 1.0, gap / 2});
  if (ratio > 1) orders.push_back({lesser, greater, std::sqrt(ratio), 0.0});
}

}  // namespace

std::vector<Domain::Order> find_orders(const Table& table) {
  std::vector<Domain::Order> orders;
  for (std::size_t lesser = 0;
       lesser < table.columns.size() && table.columns.size() <= kMostColumns; ++lesser) {
    for (std::size_t greater = 0; greater < table.columns.size(); ++greater) {
      if (table.columns[lesser].numbers != nullptr && table.columns[greater].numbers != nullptr)
        add_order(table, lesser, greater, orders);
    }
  }
  return orders;
}

Domain::Order in_views(Domain::Order order, View lesser, View greater) {
  order.gap = (order.gap + order.slope * lesser.shift - greater.shift) / greater.scale;
  order.slope *= lesser.scale / greater.scale;
  return order;
}

}  // namespace legible
