#ifndef LEGIBLE_ADMIT_SHAPE_SCREEN_H
#define LEGIBLE_ADMIT_SHAPE_SCREEN_H

#include <vector>

#include "admit/shape_sites.h"
#include "admit/shapes.h"

namespace legible {

// Looks for a point at which a formula on the search scale bends the wrong way. Finding none proves
// nothing, but it is quick enough to ask of every fitted formula. Each worker owns one.
class ShapeScreen {
 public:
  ShapeScreen(const Shapes& shapes, const Dataset<float>& rows);

  // The formula is fitted to a function of the outcome that rises (1) or falls (-1) with it, and
  // that may not keep its curvature.
  bool refutes(const TermSum& sum, double direction, bool keeps_curvature);

 private:
  double coordinate(std::size_t site, std::size_t column) const;
  bool has_wrong_slope(const TermSum& sum, std::size_t column, double sign);
  bool has_wrong_curve(const std::vector<double>& values, std::size_t curve) const;

  const Shapes& shapes_;
  std::vector<Shapes::Bend> curves_;
  Sites<float> sites_;  // Scattered points, and then some lines for each of the curves.
  std::vector<std::uint8_t> wanted_;
};

}  // namespace legible

#endif
