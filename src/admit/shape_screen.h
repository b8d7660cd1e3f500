#ifndef LEGIBLE_ADMIT_SHAPE_SCREEN_H
#define LEGIBLE_ADMIT_SHAPE_SCREEN_H

#include <map>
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
  bool has_wrong_slope(const TermSum& sum, const Shapes::Bend& bend, double direction);
  bool has_wrong_curve(const TermSum& sum, const Shapes::Bend& bend);

  const Shapes& shapes_;
  const Dataset<float>& rows_;
  Sites<float> scattered_;
  std::map<std::size_t, Sites<float>> lines_;  // Along each column whose curvature was looked at.
  std::vector<std::uint8_t> wanted_;
};

}  // namespace legible

#endif
