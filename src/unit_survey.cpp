// Written by tools/objects.R.
#include "survey/sgd.cpp"
