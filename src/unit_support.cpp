// Written by tools/objects.R.
#include "support/cancellation.cpp"
#include "support/cholesky.cpp"
#include "support/workers.cpp"
