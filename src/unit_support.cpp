// Written by tools/objects.R.
#include "support/cancellation.cpp"
#include "support/workers.cpp"
