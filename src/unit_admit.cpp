// Written by tools/objects.R.
#include "admit/artefacts.cpp"
#include "admit/dimension_check.cpp"
#include "admit/gate.cpp"
#include "admit/shape_algebra.cpp"
#include "admit/shape_proof.cpp"
#include "admit/shape_screen.cpp"
