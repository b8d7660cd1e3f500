// Written by tools/objects.R.
#include "data/orders.cpp"
#include "data/probes.cpp"
#include "data/scaling.cpp"
#include "data/segments.cpp"
#include "data/table.cpp"
