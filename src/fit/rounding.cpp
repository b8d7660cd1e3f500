#include "fit/rounding.h"

#include <algorithm>
#include <cmath>

namespace legible {

std::vector<double> round_numbers_near(double value) {
  constexpr double kNear = 2e-3;
  std::vector<double> found;
  const auto offer = [&](double candidate) {
    const bool near = std::abs(candidate - value) <= kNear * std::abs(value);
    if (near && std::find(found.begin(), found.end(), candidate) == found.end()) {
      found.push_back(candidate);
    }
  };
  const auto offer_digits = [&](int digits) {
    const double places = digits - 1 - std::floor(std::log10(std::abs(value)));
    const double scale = std::pow(10.0, std::abs(places));
    offer(places > 0 ? std::round(value * scale) / scale : std::round(value / scale) * scale);
  };
  offer_digits(1);
  offer_digits(2);
  for (const double unit : {kPi, 1.0, 1.0 / kPi}) {
    for (const double denominator : {1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0}) {
      const double numerator = std::round(value * denominator / unit);
      if (std::abs(numerator) <= 16) offer(numerator * unit / denominator);
    }
  }
  offer_digits(3);
  offer_digits(4);
  return found;
}

void round_coefficients(TermSum& sum, Fitter<double>& fitter, std::size_t rows, double allowed) {
  const auto round = [&](double& number, const std::vector<double>& values) {
    const double fitted = number;
    for (const double value : values) {
      number = value;
      if (fitter.error_of(sum, rows) <= allowed) return;
    }
    number = fitted;
  };
  for (TermSum::Term& term : sum.terms)
    round(term.coefficient, round_numbers_near(term.coefficient));
  round(sum.intercept, {0.0});
  if (sum.intercept != 0.0) round(sum.intercept, round_numbers_near(sum.intercept));
}

}  // namespace legible
