// Elementary functions on vectors. Each kernels_*.cpp compiles this for its own instruction set,
// having defined LEGIBLE_TARGET, kVectorBytes, vector_sqrt() and any_top_bit(). Everything here has
// internal linkage, so the linker cannot swap one set's code for another's.
#ifndef LEGIBLE_FORMULA_KERNEL_MATH_H
#define LEGIBLE_FORMULA_KERNEL_MATH_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "formula/kernel_pair.h"

namespace legible {
namespace {

constexpr double factorial(std::size_t n) {
  return n < 2 ? 1.0 : static_cast<double>(n) * factorial(n - 1);
}

// Taylor coefficients of (exp(r) - 1) / r in r, and of (sin(r) - r) / r^3 and 2 atanh(r) / r in
// r^2.
constexpr double exp_term(std::size_t k) { return 1.0 / factorial(k + 1); }
constexpr double sin_term(std::size_t k) {
  return (k % 2 == 0 ? -1.0 : 1.0) / factorial(2 * k + 3);
}
constexpr double log_term(std::size_t k) { return 2.0 / static_cast<double>(2 * k + 1); }

// Of atan(r) / r in r^2.
constexpr double atan_term(std::size_t k) { return (k % 2 == 0 ? 0.5 : -0.5) * log_term(k); }

template <std::size_t Count>
constexpr std::array<double, Count> taylor_series(double (*term)(std::size_t)) {
  std::array<double, Count> terms{};
  for (std::size_t k = 0; k < Count; ++k) terms[k] = term(k);
  return terms;
}

template <typename T>
struct Precision;

// Constants are split into parts short enough that their products with a quotient are exact.
template <>
struct Precision<float> {
  using Word = std::uint32_t;
  static constexpr std::array<float, 3> kPi = {0x1.92p+1F, 0x1.fbp-11F, 0x5.4442dp-23F};
  static constexpr std::array<float, 2> kLog2 = {0x0.b172p0F, 0x1.7f7d1cp-20F};
  static constexpr Word kRootHalfBits = 0x3F3504F3U;
  static constexpr float kLargestAngle = 32768.0F;
  static constexpr float kLargestExponent = 110.0F;
  static constexpr float kNormalExponent = 87.0F;
  // Minimax fits of the three series, each a term or two shorter than Taylor's at this accuracy.
  static constexpr std::array<float, 5> kExp = {1.0F, 0.4999923071F, 0.1666711528F, 0.0418902736F,
                                                0.008312497135F};
  static constexpr std::array<float, 4> kSin = {-0.1666665944F, 0.008333063132F, -1.980935926e-4F,
                                                2.605211493e-6F};
  static constexpr std::array<float, 4> kLog = {2.0F, 0.666667762F, 0.399775596F, 0.2987136154F};
  static constexpr std::array<double, 9> kAtan = taylor_series<9>(atan_term);
  // The normal tail beyond x, over t * exp(-x^2 / 2), in 2 t - 1 with t = 5 / (5 + x). It
  // interpolates at the Chebyshev points.
  static constexpr std::array<float, 10> kNormalTail = {
      0.153838599F,  0.133076517F,   0.0990616537F,   0.0627058294F,    0.0329996449F,
      0.0138301973F, 0.00417258614F, 0.000580223516F, -0.000178249333F, -8.70096385e-05F};
  // For tanh, which needs exp(r) - 1 itself to be accurate.
  static constexpr std::array<double, 7> kExpLessOne = taylor_series<7>(exp_term);
};

template <>
struct Precision<double> {
  using Word = std::uint64_t;
  static constexpr std::array<double, 3> kPi = {0x1.921fb54p+1, 0x4.42d184p-31,
                                                0x6.9898cc51701b8p-59};
  static constexpr std::array<double, 2> kLog2 = {0x0.b17217f7dp0, 0x1.cf79abc9e3b3ap-40};
  static constexpr Word kRootHalfBits = 0x3FE6A09E667F3BCDULL;
  static constexpr double kLargestAngle = 4e6;
  static constexpr double kLargestExponent = 760.0;
  static constexpr double kNormalExponent = 708.0;
  static constexpr std::array<double, 13> kExp = taylor_series<13>(exp_term);
  static constexpr std::array<double, 10> kSin = taylor_series<10>(sin_term);
  static constexpr std::array<double, 11> kLog = taylor_series<11>(log_term);
  static constexpr std::array<double, 20> kAtan = taylor_series<20>(atan_term);
  static constexpr std::array<double, 24> kNormalTail = {
      0.15383860995001258,     0.13307650057801138,     0.099061123193996126,
      0.062706631334257176,    0.033004073234037937,    0.013823727741391342,
      0.0041590133606638942,   0.00059867535206952697,  -0.00015957388568575725,
      -0.00010897979548908732, -1.1875117032688183e-05, 9.9524729350153607e-06,
      3.3361687039280987e-06,  -7.9589143615840991e-07, -5.5377232667458814e-07,
      6.6741207016719542e-08,  8.6691220389515071e-08,  -7.7506618448716803e-09,
      -1.3480322359544063e-08, 1.4136091307961813e-09,  1.8537318074054237e-09,
      -2.6442059255633881e-10, -1.5685592727271839e-10, 2.8383843787161206e-11};
  static constexpr std::array<double, 13> kExpLessOne = kExp;
};

template <typename T, std::size_t Bytes>
struct Math {
  using Word = typename Precision<T>::Word;
  using Vector = typename VectorOf<T, Bytes>::Type;
  using Words = typename VectorOf<Word, Bytes>::Type;
  using Marks = typename VectorOf<Word, kVectorBytes>::Type;

  static constexpr std::size_t kLanes = Bytes / sizeof(T);
  static constexpr Word kFractionBits = std::numeric_limits<T>::digits - 1;
  static constexpr Word kSignShift = 8 * sizeof(T) - 1;
  static constexpr Word kSignBit = Word{1} << kSignShift;
  static constexpr Word kBias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr T kUnitSpacing = static_cast<T>(Word{1} << kFractionBits);
  // Adding this rounds to a whole number and leaves it in the low bits.
  static constexpr T kRounder = T{1.5} * kUnitSpacing;
  static constexpr T kInfinity = std::numeric_limits<T>::infinity();
  static constexpr T kNan = std::numeric_limits<T>::quiet_NaN();
  static constexpr T kSmallestNormal = std::numeric_limits<T>::min();

  static LEGIBLE_INLINE Words words(Vector x) { return recast<Words>(x); }
  static LEGIBLE_INLINE Vector load(const T* from) { return load_as<Vector>(from); }
  static LEGIBLE_INLINE Vector all(T value) { return value - Vector{}; }
  static LEGIBLE_INLINE Vector abs(Vector x) { return recast<Vector>(words(x) & ~kSignBit); }
  static LEGIBLE_INLINE Vector flip(Vector x, Words sign) {
    return recast<Vector>(words(x) ^ sign);
  }
  static LEGIBLE_INLINE Vector finite_or_zero(Vector x) {
    return choose(abs(x) < kInfinity, x, Vector{});
  }

  // Sets the top bit where x is NaN or at least `limit` in magnitude. Integer sums leave the
  // multipliers free.
  static LEGIBLE_INLINE Marks mark_beyond(Vector x, T limit) {
    return merged((words(x) + (kSignBit - recast<Word>(limit))) ^ words(x));
  }
  template <typename Bits>
  static LEGIBLE_INLINE bool any(Bits marks) {
    return any_top_bit(recast<typename VectorOf<T, kVectorBytes>::Type>(merged(marks)));
  }

  static LEGIBLE_INLINE bool any_above(Vector x, T limit) { return any(x > limit); }

  // Lanes are named one by one: taking the vector's address would keep a sum out of registers.
  template <typename Wide, std::size_t... Lane>
  static LEGIBLE_INLINE T fold(Wide x, std::index_sequence<Lane...> /*half*/) {
    constexpr std::size_t kHalf = sizeof...(Lane);
    if constexpr (kHalf == 1) {
      return x[0] + x[1];
    } else {
      using Half = typename VectorOf<T, kHalf * sizeof(T)>::Type;
      return fold(Half{x[Lane]...} + Half{x[kHalf + Lane]...},
                  std::make_index_sequence<kHalf / 2>{});
    }
  }
  static LEGIBLE_INLINE T total(Vector x) {
    return fold(x, std::make_index_sequence<kLanes / 2>{});
  }

  template <const auto& Terms, std::size_t K = 0>
  static LEGIBLE_INLINE Vector series(Vector x) {
    constexpr T kCoefficient = static_cast<T>(Terms[K]);
    if constexpr (K + 1 == Terms.size()) {
      return all(kCoefficient);
    } else {
      return series<Terms, K + 1>(x) * x + kCoefficient;
    }
  }

  // x - quotient * (the sum of `Parts`)
  template <const auto& Parts, std::size_t K = 0>
  static LEGIBLE_INLINE Vector remainder(Vector x, Vector quotient) {
    if constexpr (K == Parts.size()) {
      return x;
    } else {
      constexpr T kPart = Parts[K];
      return remainder<Parts, K + 1>(x - quotient * kPart, quotient);
    }
  }

  static LEGIBLE_INLINE Vector round(Vector x) { return (x + kRounder) - kRounder; }
  static LEGIBLE_INLINE Vector two_to(Vector whole) {
    return recast<Vector>(words(whole + (kRounder + kBias)) << kFractionBits);
  }

  // Splits exp(x) into 2^twos * (1 + the result).
  template <const auto& Terms = Precision<T>::kExp>
  static LEGIBLE_INLINE Vector exp_fraction(Vector x, Vector& twos) {
    twos = round(x * static_cast<T>(1.4426950408889634));
    const Vector r = remainder<Precision<T>::kLog2>(x, twos);
    return r * series<Terms>(r);
  }

  // Whether any lane's exponential is denormal, infinite or nearly so.
  static LEGIBLE_INLINE bool any_extreme(Vector exponents) {
    return __builtin_expect(any_above(abs(exponents), Precision<T>::kNormalExponent), false);
  }

  static LEGIBLE_INLINE Vector exp(Vector x) {
    Vector twos;
    if (!any_extreme(x)) {
      const Vector significand = exp_fraction(x, twos) + T{1};
      return significand * two_to(twos);
    }
    const Vector limit = all(Precision<T>::kLargestExponent);
    x = choose(x > limit, limit, x);
    x = choose(x < -limit, -limit, x);
    const Vector significand = exp_fraction(x, twos) + T{1};
    // Two steps reach the denormal numbers and overflow where libm does.
    const Vector half = round(twos * T{0.5});
    return significand * two_to(half) * two_to(twos - half);
  }

  static LEGIBLE_INLINE Vector tanh(Vector x) {
    const Vector doubled = abs(x) * T{2};
    Vector twos;
    const Vector fraction =
        exp_fraction<Precision<T>::kExpLessOne>(choose(doubled > T{40}, all(40), doubled), twos);
    const Vector growth = two_to(twos) * fraction + (two_to(twos) - T{1});
    return flip(growth / (growth + T{2}), words(x) & kSignBit);
  }

  // The angle is taken from the nearest of 0, 45 and 90 degrees.
  static LEGIBLE_INLINE Vector atan(Vector x) {
    constexpr T kEighthTurn = static_cast<T>(0.7853981633974483);
    const Vector size = abs(x);
    const auto steep = size > static_cast<T>(2.414213562373095);
    const auto middling = size > static_cast<T>(0.414213562373095);
    const Vector r = choose(steep, all(-1), choose(middling, size - T{1}, size)) /
                     choose(steep, size, choose(middling, size + T{1}, all(1)));
    const Vector base =
        choose(steep, all(2 * kEighthTurn), choose(middling, all(kEighthTurn), Vector{}));
    return flip(base + r * series<Precision<T>::kAtan>(r * r), words(x) & kSignBit);
  }

  static LEGIBLE_INLINE Vector normal(Vector x) {
    const Vector t = T{5} / (abs(x) + T{5});
    const Vector tail = t * series<Precision<T>::kNormalTail>(t + t - T{1}) * exp(x * x * T{-0.5});
    return choose(x < T{0}, tail, T{1} - tail);
  }

  // Right for positive normal numbers. Any other gives an extreme result.
  static LEGIBLE_INLINE Vector log_of_normal(Vector x, Vector bias) {
    constexpr Word kRootHalf = Precision<T>::kRootHalfBits;
    // x = 2^twos * m, with m between sqrt(1/2) and sqrt(2)
    const Words shifted = words(x) + ((kBias << kFractionBits) - kRootHalf);
    const Vector twos = recast<Vector>((shifted >> kFractionBits) | words(all(kUnitSpacing))) -
                        (bias + kUnitSpacing);
    const auto m = recast<Vector>((shifted & ((Word{1} << kFractionBits) - 1)) + kRootHalf);
    const Vector s = (m - T{1}) / (m + T{1});
    // Compilers fuse the earlier of two products into their sum, and seeded results rest on which.
    const Vector of_twos = twos * static_cast<T>(0.6931471805599453);
    return of_twos + s * series<Precision<T>::kLog>(s * s);
  }

  static LEGIBLE_INLINE Vector log(Vector x) {
    Vector result = log_of_normal(x, all(kBias));
    if (!any_extreme(result)) return result;
    const Vector of_denormal = log_of_normal(x * kUnitSpacing, all(kBias + kFractionBits));
    result = choose(x < kSmallestNormal, of_denormal, result);
    result = choose(x < kInfinity, result, x);
    result = choose(x == T{0}, all(-kInfinity), result);
    return choose(x < T{0}, all(kNan), result);
  }

  // sin(x), or cos(x) when `Cosine`, for |x| up to kLargestAngle.
  template <bool Cosine>
  static LEGIBLE_INLINE Vector sine(Vector x) {
    Vector turns = x * static_cast<T>(0.3183098861837907);
    if constexpr (Cosine) turns = turns + T{0.5};
    const Vector rounded = turns + kRounder;
    Vector whole = rounded - kRounder;
    if constexpr (Cosine) whole = whole - T{0.5};
    const Vector r = remainder<Precision<T>::kPi>(x, whole);
    const Vector value = r + r * (r * r) * series<Precision<T>::kSin>(r * r);
    return flip(value, words(rounded) << kSignShift);
  }

  // NaN wherever the base is zero or anything is not finite; the caller asks libm there.
  static LEGIBLE_INLINE Vector power(Vector base, Vector exponent) {
    const Vector logarithm = exponent * log(abs(base));
    const Vector magnitude = exp(logarithm) + logarithm * T{0};
    const Vector with_sign = flip(magnitude, words(exponent + kRounder) << kSignShift);
    const Vector whole = choose(abs(exponent) < kUnitSpacing / 2, round(exponent), all(kNan));
    const Vector of_negative = choose(whole == exponent, with_sign, all(kNan));
    return choose(base < T{0}, of_negative, magnitude);
  }
};

}  // namespace
}  // namespace legible

#endif
