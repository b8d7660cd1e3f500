// Several vectors that act as one. A series is a long chain of steps that each wait for the last,
// so narrow vectors keep the processor busy only if it works on several chains at once.
// Like kernel_math.h, this is compiled once for each instruction set.
#ifndef LEGIBLE_FORMULA_KERNEL_PAIR_H
#define LEGIBLE_FORMULA_KERNEL_PAIR_H

#include <cstddef>
#include <cstring>
#include <type_traits>

#define LEGIBLE_INLINE LEGIBLE_TARGET __attribute__((always_inline)) inline

namespace legible {
namespace {

// Each half is a vector, or itself a pair.
template <typename Half>
struct Pair {
  Half low;
  Half high;
};

template <typename V>
inline constexpr bool kIsPair = false;
template <typename Half>
inline constexpr bool kIsPair<Pair<Half>> = true;

// `Bytes` of T, in as many of the instruction set's vectors as that takes.
template <typename T, std::size_t Bytes, bool Fits = Bytes <= kVectorBytes>
struct VectorOf {
  using Type __attribute__((vector_size(Bytes))) = T;
};
template <typename T, std::size_t Bytes>
struct VectorOf<T, Bytes, false> {
  using Type = Pair<typename VectorOf<T, Bytes / 2>::Type>;
};

template <typename Half>
LEGIBLE_INLINE Pair<Half> pair_of(Half low, Half high) {
  return {low, high};
}

// A number stands for both halves.
template <typename V>
LEGIBLE_INLINE auto low_of(V x) {
  if constexpr (kIsPair<V>) {
    return x.low;
  } else {
    return x;
  }
}
template <typename V>
LEGIBLE_INLINE auto high_of(V x) {
  if constexpr (kIsPair<V>) {
    return x.high;
  } else {
    return x;
  }
}

#define LEGIBLE_PAIR_OPERATOR(SIGN)                                                        \
  template <typename A, typename B, typename = std::enable_if_t<kIsPair<A> || kIsPair<B>>> \
  LEGIBLE_INLINE auto operator SIGN(A a, B b) {                                            \
    return pair_of(low_of(a) SIGN low_of(b), high_of(a) SIGN high_of(b));                  \
  }
LEGIBLE_PAIR_OPERATOR(+)
LEGIBLE_PAIR_OPERATOR(-)
LEGIBLE_PAIR_OPERATOR(*)
LEGIBLE_PAIR_OPERATOR(/)
LEGIBLE_PAIR_OPERATOR(&)
LEGIBLE_PAIR_OPERATOR(|)
LEGIBLE_PAIR_OPERATOR(^)
LEGIBLE_PAIR_OPERATOR(<<)
LEGIBLE_PAIR_OPERATOR(>>)
LEGIBLE_PAIR_OPERATOR(<)
LEGIBLE_PAIR_OPERATOR(<=)
LEGIBLE_PAIR_OPERATOR(>)
LEGIBLE_PAIR_OPERATOR(>=)
LEGIBLE_PAIR_OPERATOR(==)
#undef LEGIBLE_PAIR_OPERATOR

template <typename Half>
LEGIBLE_INLINE Pair<Half> operator-(Pair<Half> x) {
  return {-x.low, -x.high};
}

template <typename Half>
LEGIBLE_INLINE Pair<Half> vector_sqrt(Pair<Half> x) {
  return {vector_sqrt(x.low), vector_sqrt(x.high)};
}

// Lane by lane, `holds ? yes : no`.
template <typename Mask, typename V>
LEGIBLE_INLINE V choose(Mask holds, V yes, V no) {
  if constexpr (kIsPair<V>) {
    return {choose(holds.low, yes.low, no.low), choose(holds.high, yes.high, no.high)};
  } else {
    return holds ? yes : no;
  }
}

// The bits that are set in any of the vectors.
template <typename V>
LEGIBLE_INLINE auto merged(V bits) {
  if constexpr (kIsPair<V>) {
    return merged(bits.low) | merged(bits.high);
  } else {
    return bits;
  }
}

// These three go vector by vector, since copying a whole pair would keep it out of registers.
template <typename To, typename From>
LEGIBLE_INLINE To recast(From from) {
  if constexpr (kIsPair<To>) {
    using Half = decltype(To::low);
    return {recast<Half>(from.low), recast<Half>(from.high)};
  } else {
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
  }
}

template <typename V, typename T>
LEGIBLE_INLINE V load_as(const T* from) {
  if constexpr (kIsPair<V>) {
    using Half = decltype(V::low);
    return {load_as<Half>(from), load_as<Half>(from + sizeof(Half) / sizeof(T))};
  } else {
    V x;
    std::memcpy(&x, from, sizeof x);
    return x;
  }
}

template <typename V, typename T>
LEGIBLE_INLINE void store(T* to, V x) {
  if constexpr (kIsPair<V>) {
    store(to, x.low);
    store(to + sizeof x.low / sizeof(T), x.high);
  } else {
    std::memcpy(to, &x, sizeof x);
  }
}

}  // namespace
}  // namespace legible

#endif
