#include "fit/loss.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

namespace legible {

namespace {

template <typename T>
constexpr double kEpsilon = std::numeric_limits<T>::epsilon();
template <typename T>
constexpr double kTiny = 1e8 * std::numeric_limits<T>::min();

// The families of glm().
template <typename T>
class Exponential : public Loss<T> {
 public:
  explicit Exponential(const Family& family) : link_(family.link) {}

  Block<T> first_guess(Block<T> outcome) const final {
    const Block<T> mean = first_mean(outcome);
    switch (link_) {
      case Link::kIdentity:
        break;
      case Link::kLog:
        return mean.log();
      case Link::kLogit:
        return (mean / (1.0 - mean)).log();
      case Link::kProbit:
        return (mean / (1.0 - mean)).log() * 0.6;
      case Link::kCloglog:
        return (-(1.0 - mean).log()).log();
      case Link::kInverse:
        return 1.0 / mean;
      case Link::kSqrt:
        return mean.sqrt();
    }
    return mean;
  }

  Block<T> mean(Block<T> predictor) const final { return inverse(predictor).mean; }

  typename Loss<T>::Working at(Block<T> predictor, Block<T> outcome) const final {
    const auto [mean, slope] = inverse(predictor);
    const bool is_plain = slope_is_variance(link_);
    const Block<T> sd = is_plain ? slope.sqrt() : root_variance(mean);
    return {deviance(mean, outcome), is_plain ? sd : slope / sd, (outcome - mean) / sd};
  }

 protected:
  // a * log(a / b), which is 0 where a is, and undefined where b is negative.
  static Block<T> entropy(Block<T> a, Block<T> b) { return a * (a.at_least(kTiny<T>) / b).log(); }

 private:
  struct Inverse {
    Block<T> mean;
    Block<T> slope;
  };

  virtual Block<T> first_mean(Block<T> outcome) const = 0;
  virtual Block<T> root_variance(Block<T> mean) const = 0;
  virtual bool slope_is_variance(Link /*link*/) const { return false; }
  virtual Block<T> deviance(Block<T> mean, Block<T> outcome) const = 0;

  // Probabilities stop just short of 0 and 1, as in glm().
  static Block<T> inside(Block<T> chance) {
    return chance.at_least(kEpsilon<T>).with(Op::kMin, 1.0 - kEpsilon<T>);
  }

  Inverse inverse(Block<T> predictor) const {
    switch (link_) {
      case Link::kIdentity:
        break;
      case Link::kLog: {
        const Block<T> mean = predictor.exp().at_least(kTiny<T>);
        return {mean, mean};
      }
      case Link::kLogit: {
        const Block<T> mean = inside(predictor.then(Op::kLogistic));
        return {mean, mean * (1.0 - mean)};
      }
      case Link::kProbit:
        return {inside(predictor.then(Op::kNormal)),
                (predictor.squared() * -0.5).exp() * 0.3989422804014327};
      case Link::kCloglog: {
        const Block<T> rate = predictor.with(Op::kMin, 10.0).exp();
        const Block<T> survival = (-rate).exp();
        return {inside(1.0 - survival), rate * survival};
      }
      case Link::kInverse: {
        const Block<T> mean = 1.0 / predictor;
        return {mean, -mean.squared()};
      }
      case Link::kSqrt:
        return {predictor * predictor.abs(), predictor * 2.0};
    }
    return {predictor, predictor.constant(1.0)};
  }

  Link link_;
};

template <typename T>
class Gaussian final : public Exponential<T> {
 public:
  using Exponential<T>::Exponential;

 private:
  Block<T> first_mean(Block<T> outcome) const override { return outcome; }
  Block<T> root_variance(Block<T> mean) const override { return mean.constant(1.0); }
  Block<T> deviance(Block<T> mean, Block<T> outcome) const override {
    return (outcome - mean).squared();
  }
};

template <typename T>
class Binomial final : public Exponential<T> {
 public:
  using Exponential<T>::Exponential;

 private:
  Block<T> first_mean(Block<T> outcome) const override { return outcome * 0.5 + 0.25; }
  Block<T> root_variance(Block<T> mean) const override { return (mean * (1.0 - mean)).sqrt(); }
  bool slope_is_variance(Link link) const override { return link == Link::kLogit; }
  Block<T> deviance(Block<T> mean, Block<T> outcome) const override {
    const Block<T> failures = 1.0 - outcome;
    const bool are_classes = failures.total(outcome) == 0;
    if (are_classes) return (mean * outcome + (1.0 - mean) * failures).log() * -2.0;
    return (this->entropy(outcome, mean) + this->entropy(failures, 1.0 - mean)) * 2.0;
  }
};

template <typename T>
class Poisson final : public Exponential<T> {
 public:
  using Exponential<T>::Exponential;
  double first_fit_bound() const override { return 0.3; }

 private:
  Block<T> first_mean(Block<T> outcome) const override { return outcome + 0.5; }
  Block<T> root_variance(Block<T> mean) const override { return mean.sqrt(); }
  bool slope_is_variance(Link link) const override { return link == Link::kLog; }
  Block<T> deviance(Block<T> mean, Block<T> outcome) const override {
    return (this->entropy(outcome, mean) - (outcome - mean)) * 2.0;
  }
};

template <typename T>
class NegativeBinomial final : public Exponential<T> {
 public:
  explicit NegativeBinomial(const Family& family) : Exponential<T>(family), theta_(family.theta) {}
  double first_fit_bound() const override { return 0.3; }

 private:
  Block<T> first_mean(Block<T> outcome) const override { return outcome + 0.5; }
  Block<T> root_variance(Block<T> mean) const override {
    return (mean + mean.squared() * (1.0 / theta_)).sqrt();
  }
  Block<T> deviance(Block<T> mean, Block<T> outcome) const override {
    return (this->entropy(outcome, mean) - this->entropy(outcome + theta_, mean + theta_)) * 2.0;
  }

  double theta_;
};

// Near 1 the two parts cancel, but that loses no more than rounding the ratio already has.
template <typename T>
Block<T> gamma_deviance(Block<T> ratio) {
  return (ratio - 1.0 - ratio.log()) * 2.0;
}

template <typename T>
class Gamma final : public Exponential<T> {
 public:
  using Exponential<T>::Exponential;
  double first_fit_bound() const override { return 0.5; }

 private:
  Block<T> first_mean(Block<T> outcome) const override { return outcome; }
  Block<T> root_variance(Block<T> mean) const override { return mean; }
  Block<T> deviance(Block<T> mean, Block<T> outcome) const override {
    return gamma_deviance(outcome / mean);
  }
};

// The gamma deviance of the outcome's size. Below a hundredth of the outcome it goes on as a
// parabola, so that a prediction of the wrong sign is poor but not undefined.
template <typename T>
class Relative final : public Loss<T> {
 public:
  explicit Relative(const Family& /*family*/) {}
  double first_fit_bound() const override { return 0.7; }

  typename Loss<T>::Working at(Block<T> predictor, Block<T> outcome) const override {
    const Block<T> share = predictor / outcome;
    const Block<T> ratio = 1.0 / share.at_least(kLeastShare);
    const Block<T> shortfall = (kLeastShare - share).at_least(0.0) * (1.0 / kLeastShare);
    const Block<T> beyond = shortfall * (shortfall + 2.0 * (1.0 / kLeastShare - 1.0));
    return {gamma_deviance(ratio) + beyond, ratio / outcome, (1.0 - share) * ratio};
  }

 private:
  static constexpr double kLeastShare = 0.01;
};

// Student's t with 3 degrees of freedom, and the scale that suits each formula.
template <typename T>
class Robust final : public Loss<T> {
 public:
  explicit Robust(const Family& /*family*/) {}

  void find_scale(const typename Loss<T>::Average& average, double smoothing,
                  bool is_near) override {
    double step = is_near ? improve_scale(average) : 1.0;
    if (!(std::abs(step) < 0.5)) {
      // For this distribution the geometric mean of the squares is 0.41 of the squared scale.
      const auto log_square = [](Block<T> residual) { return (residual.squared() + kLeast).log(); };
      variance_ = std::exp(average(log_square)) / 0.41;
      step = improve_scale(average);
    }
    // Residuals beyond the range of single precision never let the scale settle.
    for (int round = 0; round < kMostRounds && std::abs(step) > 5.0 * smoothing; ++round)
      step = improve_scale(average);
  }

  typename Loss<T>::Working at(Block<T> predictor, Block<T> outcome) const override {
    const Block<T> residual = outcome - predictor;
    const Block<T> spread = residual.squared() * (1.0 / (kFreedom * variance_)) + 1.0;
    const Block<T> root_weight = ((kFreedom + 1.0) / kFreedom / spread).sqrt();
    return {spread.log(), root_weight, root_weight * residual};
  }

  typename Loss<T>::Error error(double mean_loss) const override {
    const double rate = std::exp((kFreedom + 1.0) * mean_loss);
    return {variance_ * rate, rate};
  }

 private:
  static constexpr int kMostRounds = 100;
  static constexpr double kFreedom = 3.0;
  static constexpr double kLeast = kEpsilon<T> * kEpsilon<T>;

  // Returns the change in the log of the variance.
  double improve_scale(const typename Loss<T>::Average& average) {
    const double share = average([&](Block<T> residual) {
      const Block<T> square = residual.squared() + kLeast;
      return square / (square + kFreedom * variance_);
    });
    const double step = 1.5 * std::log((kFreedom + 1.0) * share);
    variance_ *= std::exp(step);
    return step;
  }

  double variance_ = 1.0;
};

// The check loss, under the parabolas of Hunter and Lange (2000).
template <typename T>
class Quantile final : public Loss<T> {
 public:
  explicit Quantile(const Family& family) : tilt_(2.0 * family.quantile - 1.0) {}

  void find_scale(const typename Loss<T>::Average& average, double smoothing,
                  bool /*is_near*/) override {
    width_ = smoothing * average([](Block<T> residual) { return residual.abs(); }) + kTiny<T>;
  }

  typename Loss<T>::Working at(Block<T> predictor, Block<T> outcome) const override {
    const Block<T> residual = outcome - predictor;
    const Block<T> size = residual.abs();
    const Block<T> root = size.at_least(width_).sqrt();
    return {(size + residual * tilt_) * 0.5, 1.0 / root, residual / root + root * tilt_};
  }

  typename Loss<T>::Error error(double mean_loss) const override {
    return {mean_loss * mean_loss, 0.5 * mean_loss};
  }

 private:
  double tilt_;
  double width_ = 1.0;
};

struct NamedLoss {
  std::string_view name;
  LossTraits traits;
  std::tuple<std::unique_ptr<Loss<float>> (*)(const Family&),
             std::unique_ptr<Loss<double>> (*)(const Family&)>
      makers;
};

template <template <typename> class Kind, typename T>
std::unique_ptr<Loss<T>> make_kind(const Family& family) {
  return std::make_unique<Kind<T>>(family);
}

template <template <typename> class Kind, typename... Traits>
constexpr NamedLoss named_loss(std::string_view name, Traits... held) {
  LossTraits traits;
  ((traits.*held = true), ...);
  return {name, traits, {make_kind<Kind, float>, make_kind<Kind, double>}};
}

using Has = LossTraits;

constexpr std::array kLosses = {
    named_loss<Gaussian>("gaussian", &Has::is_squared, &Has::is_of_residual),
    named_loss<Binomial>("binomial", &Has::is_counted),
    named_loss<Poisson>("poisson", &Has::is_counted),
    named_loss<Gamma>("Gamma", &Has::is_skewed),
    named_loss<Relative>("relative", &Has::is_skewed, &Has::is_relative),
    named_loss<Robust>("robust", &Has::is_of_residual, &Has::is_redescending),
    named_loss<Quantile>("quantile", &Has::is_of_residual, &Has::is_kinked),
    named_loss<NegativeBinomial>("negbin", &Has::is_counted),
};

}  // namespace

std::optional<Family> Family::named(std::string_view name) {
  for (std::size_t place = 0; place < kLosses.size(); ++place) {
    if (kLosses[place].name == name) return Family{place, kLosses[place].traits};
  }
  return std::nullopt;
}

template <typename T>
std::unique_ptr<Loss<T>> make_loss(const Family& family) {
  const NamedLoss& loss = kLosses[family.loss];
  return std::get<std::unique_ptr<Loss<T>> (*)(const Family&)>(loss.makers)(family);
}

template std::unique_ptr<Loss<float>> make_loss(const Family&);
template std::unique_ptr<Loss<double>> make_loss(const Family&);

}  // namespace legible
