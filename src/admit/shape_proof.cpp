#include "admit/shape_proof.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "admit/shape_algebra.h"

namespace legible {

namespace {

using Box = ShapeAlgebra::Box;
using Polynomial = ShapeAlgebra::Polynomial;

constexpr int kMostBoxes = 1500;
constexpr int kDeepestSplit = 120;

enum class Verdict : std::uint8_t { kProved, kRefuted, kUndecided };

// Shows by branch and bound that a polynomial is nowhere negative.
class SignProof {
 public:
  SignProof(ShapeAlgebra& algebra, Polynomial claim, Box box)
      : algebra_(algebra), claim_(std::move(claim)), box_(std::move(box)) {
    for (const std::size_t variable : std::vector(algebra.variables())) {
      Polynomial slope = algebra.slope(claim_, variable);
      if (!slope.empty()) sides_.push_back({variable, std::move(slope), box_[variable].width()});
    }
  }

  Verdict on_box(int depth = 0) {
    if (--boxes_left_ < 0 || depth > kDeepestSplit) return Verdict::kUndecided;
    algebra_.look_at(box_);
    if (algebra_.range(claim_).low >= 0) return Verdict::kProved;
    const Side* widest = nullptr;
    std::pair<double, double> widest_reach{-1.0, 0.0};
    double greatest_fall = 0.0;
    for (const Side& side : sides_) {
      const Interval along = box_[side.variable];
      if (along.width() == 0.0) continue;
      const Interval slope = algebra_.range(side.slope);
      // Where the claim is monotone, its least value lies on a face.
      if (slope.low >= 0) return on_part(side, {along.low, along.low}, depth);
      if (slope.high <= 0) return on_part(side, {along.high, along.high}, depth);
      const std::pair reach{magnitude(slope).high * along.width() / 2, along.width() / side.whole};
      greatest_fall += reach.first;
      if (reach > widest_reach) widest = &side;
      widest_reach = std::max(widest_reach, reach);
    }
    const Interval central = at_centre();
    if (central.high < 0) return Verdict::kRefuted;
    if (central.low - greatest_fall >= 0) return Verdict::kProved;
    if (widest == nullptr) return Verdict::kUndecided;
    const Interval along = box_[widest->variable];
    const Verdict lower = on_part(*widest, {along.low, along.middle()}, depth);
    if (lower != Verdict::kProved) return lower;
    return on_part(*widest, {along.middle(), along.high}, depth);
  }

 private:
  struct Side {
    std::size_t variable;
    Polynomial slope;
    double whole;  // Its width at the start.
  };

  Verdict on_part(const Side& side, Interval part, int depth) {
    const Interval whole = std::exchange(box_[side.variable], part);
    const Verdict verdict = on_box(depth + 1);
    box_[side.variable] = whole;
    return verdict;
  }

  Interval at_centre() {
    for (const std::size_t variable : algebra_.variables()) centre_[variable] = box_[variable];
    for (const Side& side : sides_) {
      const double middle = box_[side.variable].middle();
      centre_[side.variable] = {middle, middle};
    }
    algebra_.look_at(centre_);
    return algebra_.range(claim_);
  }

  ShapeAlgebra& algebra_;
  Polynomial claim_;
  Box box_;
  Box centre_ = box_;
  std::vector<Side> sides_;
  int boxes_left_ = kMostBoxes;
};

class Prover {
 public:
  Prover(const Shapes& shapes, const Tree& formula)
      : shapes_(shapes),
        algebra_(shapes.box),
        formula_(algebra_.read(formula, formula.size() - 1)) {}

  bool has(const Shapes::Bend& bend) {
    if (bend.order == 1) return is_monotone(formula_, bend.column, bend.sign);
    // A second derivative says nothing of a cusp, so any cusp must lie on the edge of the box.
    for (const Polynomial& radicand : std::vector(algebra_.radicands())) {
      const Polynomial least = ShapeAlgebra::constant(std::numeric_limits<double>::min());
      if (!is_monotone(radicand, bend.column, 1.0) && !is_monotone(radicand, bend.column, -1.0) &&
          !is_never_negative(ShapeAlgebra::sum(radicand, least, -1.0))) {
        return false;
      }
    }
    const Tree& link = shapes_.response;
    const Polynomial response = algebra_.read(link, link.size() - 1, {formula_});
    return is_monotone(algebra_.slope(response, bend.column), bend.column, bend.sign);
  }

  bool stays_within(Interval limits) {
    const auto above = [&](double limit, double sign) {
      return !std::isfinite(limit) || is_never_negative(ShapeAlgebra::sum(
                                          ShapeAlgebra::constant(-sign * limit), formula_, sign));
    };
    return above(limits.low, 1.0) && above(limits.high, -1.0);
  }

 private:
  bool is_monotone(const Polynomial& of, std::size_t column, double sign) {
    return is_never_negative(ShapeAlgebra::sum({}, algebra_.slope(of, column), sign));
  }

  bool is_plainly_never_negative(const Polynomial& claim) {
    algebra_.look_at(shapes_.box);
    return algebra_.range(claim).low >= 0;
  }

  // Each form has the claim's sign, and each is tighter than the others on some formulas.
  bool is_never_negative(const Polynomial& claim) {
    if (is_plainly_never_negative(claim)) return true;
    std::vector<Polynomial> forms{algebra_.without_factors(claim)};
    const std::optional<Polynomial> open = algebra_.expanded(forms.front());
    if (open && *open != forms.front()) forms.push_back(algebra_.without_factors(*open));
    if (is_plainly_never_negative(forms.back())) return true;
    if (forms.back().size() <= 2 * forms.front().size()) std::swap(forms.front(), forms.back());
    for (const Polynomial& form : forms) {
      const Verdict verdict = SignProof(algebra_, form, shapes_.box).on_box();
      algebra_.look_at(shapes_.box);
      if (verdict != Verdict::kUndecided) return verdict == Verdict::kProved;
    }
    return false;
  }

  const Shapes& shapes_;
  ShapeAlgebra algebra_;
  Polynomial formula_;
};

bool passes_through(const Shapes& shapes, const Shapes::Point& point, const Tree& formula,
                    double miss) {
  Shapes there;
  there.box = shapes.box;
  for (std::size_t column = 0; column < point.at.size(); ++column) {
    if (!std::isnan(point.at[column])) there.box[column] = {point.at[column], point.at[column]};
  }
  const double slack = miss * shapes.spread + 1e-12 * std::abs(point.value);
  return Prover(there, formula).stays_within({point.value - slack, point.value + slack});
}

}  // namespace

bool proves_shapes(const Shapes& shapes, const Tree& formula, double miss) {
  if (!shapes.any()) return true;
  Prover prover(shapes, formula);
  const auto is_hit = [&](const Shapes::Point& point) {
    return passes_through(shapes, point, formula, miss);
  };
  const auto is_kept = [&](const Shapes::Bend& bend) { return prover.has(bend); };
  return std::all_of(shapes.points.begin(), shapes.points.end(), is_hit) &&
         prover.stays_within(shapes.bounds) &&
         std::all_of(shapes.bends.begin(), shapes.bends.end(), is_kept);
}

}  // namespace legible
