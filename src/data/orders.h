#ifndef LEGIBLE_DATA_ORDERS_H
#define LEGIBLE_DATA_ORDERS_H

#include <vector>

#include "data/domain.h"
#include "data/table.h"

namespace legible {

// Pairs of columns of which one is the greater on every row although their ranges overlap, as an
// end is greater than its start. Each pair is given half the room that the rows leave.
std::vector<Domain::Order> find_orders(const Table& table);

// The same order, between views of its columns.
Domain::Order in_views(Domain::Order order, View lesser, View greater);

}  // namespace legible

#endif
