#ifndef LEGIBLE_ODE_LINEARISATION_H
#define LEGIBLE_ODE_LINEARISATION_H

#include <cstdint>
#include <vector>

#include "ode/shooting.h"
#include "ode/subsets.h"

namespace legible::ode {

// Where the terms of a rate are evaluated.
enum class About : std::uint8_t {
  // The integral form: each equation alone, at the measurements. It needs no good fit.
  kData,
  // A fit's paths, along which a change in one rate spreads to every state. For systems whose paths
  // are near those, the regression then has the likelihood of the paths.
  kPaths,
};

// How a fit's residuals respond, to first order, to its numbers and to further terms.
class Linearisation {
 public:
  struct Shape {
    Tree tree;
    std::size_t width;  // 1, and 1 for each inner number if those are to move.
  };

  Linearisation(const Context& at, const Fit& fit, const Pieces& pieces, About about,
                InstructionSet instruction_set);

  // False if the fit cannot be integrated.
  bool exists() const { return !responses_.empty(); }
  double work() const { return work_; }

  // The regression for one hole. The `held` numbers may move, and the `removed` coefficients become
  // 0. The unknowns of each piece are projected out. Blocks get no price or structure here, and the
  // evidence is a count of measurements.
  Regression regression(std::size_t hole, const std::vector<std::size_t>& held,
                        const std::vector<std::size_t>& removed, const std::vector<Shape>& shapes,
                        double& work) const;

 private:
  class Terms;

  bool place_cells(std::vector<double>& middles, std::vector<double>& paths);
  void linearise_cells(const std::vector<double>& middles, const std::vector<double>& paths);
  void find_responses();
  void orthonormalise_own(const Piece& piece);
  std::vector<bool> states_reached(std::size_t hole) const;
  // Takes a row of `width` changes for each state across one cell, without any forcing.
  void advance(std::size_t cell, std::vector<double>& changes, std::vector<double>& spare) const;
  double root_weight(std::size_t cell) const;
  double miss(double value, std::size_t cell) const;
  double residual_between(const Piece& piece, std::size_t row, std::size_t state,
                          double time) const;

  const Context& at_;
  const Fit& fit_;
  const Pieces& pieces_;
  About about_;
  InstructionSet instruction_set_;
  const Kernels<double>& kernels_;
  std::size_t numbers_;
  std::size_t causes_;  // The numbers, the holes, and the rate itself.
  std::size_t side_;    // The initial states, the numbers and the residual, padded.
  std::vector<std::size_t> own_;
  // About the data, a state that spans decades is integrated as its logarithm, which is smoother.
  std::vector<bool> is_logged_;
  // The time between two rows is cut into cells, within which everything is held at its middle.
  std::vector<std::size_t> cells_before_;  // For each row.
  std::vector<double> widths_;
  std::vector<std::vector<double>> points_;  // For each column, a value for each cell.
  std::vector<double> transitions_;          // A matrix of states by states for each cell,
  std::vector<double> forcings_;             // and one of states by causes.
  std::vector<bool> couplings_;
  std::vector<double> responses_;  // A weighted row for each measurement.
  double work_ = 0.0;
};

}  // namespace legible::ode

#endif
