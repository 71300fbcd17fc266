#pragma once

#include <utility>

#include <texfft/core/device/complex.cuh>

/// The CPU engine runs one transform in each lane of a vector, as a GPU runs one in each group of threads.
namespace texfft::detail::cpu {

inline constexpr int kVectorBytes = 32;

template <class Real>
inline constexpr int kLanes = kVectorBytes / sizeof(Real);

template <class Number>
struct VectorOf {
  using Type [[gnu::vector_size(kVectorBytes)]] = Number;
};

template <class Real>
using Vector = typename VectorOf<Real>::Type;

/// One point of each of kLanes transforms: their real parts, then their imaginary parts.
template <class Real>
using Pack = Complex<Vector<Real>>;

/// A pack, or a single point, times one complex number.
template <class Point, class Real>
Point times(const Point& z, Complex<Real> w) {
  return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}

/// Part by part, since GCC copies a whole pack in pieces of half a vector.
template <class Point>
void put(Point& place, const Point& value) {
  place.re = value.re;
  place.im = value.im;
}

#ifdef __x86_64__
template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_avx2(const Work& work) {
  work();
}
#endif

/// Calls `work`, which is compiled twice with all that it calls: for any processor, and for those with AVX2 and FMA.
template <class Work>
void vectorised(const Work& work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2(work);
#endif
  work();
}

/// Ways to deal the elements of two vectors into two others. Each is one or two instructions a vector.
enum class Deal {
  halves,   ///< the low halves of both, then the high halves
  unzip,    ///< within each half: the even elements of both, then the odd
  zip,      ///< undoes `unzip`
  reverse,  ///< each vector backwards
};

/// The element of a and b, laid end to end, that goes to element `i` of the first result or the `second`.
constexpr int dealt_from(Deal deal, int lanes, int second, int i) {
  const int half = lanes / 2;
  const int start = i / half * half;
  const int place = i % half;
  if (deal == Deal::halves) return i / half * lanes + second * half + place;
  if (deal == Deal::unzip) return 2 * place / half * lanes + start + 2 * place % half + second;
  if (deal == Deal::zip) return place % 2 * lanes + start + (second * half + place) / 2;
  return second * lanes + lanes - 1 - i;
}

template <int... From, class V>
void shuffle(V& result, const V& a, const V& b) {
#if __has_builtin(__builtin_shufflevector)
  result = __builtin_shufflevector(a, b, From...);
#else  // GCC 11
  result = __builtin_shuffle(a, b, decltype(a < b){From...});
#endif
}

template <Deal How, class V>
void deal(V& a, V& b) {
  constexpr int lanes = sizeof(V) / sizeof(a[0]);
  [&]<int... I>(std::integer_sequence<int, I...>) {
    const V old_a = a;
    shuffle<dealt_from(How, lanes, 0, I)...>(a, old_a, b);
    shuffle<dealt_from(How, lanes, 1, I)...>(b, old_a, b);
  }(std::make_integer_sequence<int, lanes>());
}

template <class Real>
void transpose(Vector<Real> (&rows)[kLanes<Real>]) {
  constexpr int half = kLanes<Real> / 2;
#pragma GCC unroll 2
  for (int distance = 1; distance < half; distance *= 2) {
#pragma GCC unroll 8
    for (int i = 0; i < 2 * half; ++i) {
      if ((i & distance) == 0) deal<Deal::unzip>(rows[i], rows[i + distance]);
    }
  }
#pragma GCC unroll 4
  for (int i = 0; i < half; ++i) deal<Deal::halves>(rows[i], rows[i + half]);
}

/// Memory seen as a vector that is aligned only to its element.
template <class Real>
struct [[gnu::packed, gnu::may_alias]] Unaligned {
  Vector<Real> value;
};

/// The kLanes complex numbers at `parts`, one in each lane.
template <class Real>
Pack<Real> load_pack(const Real* parts) {
  const auto* vectors = reinterpret_cast<const Unaligned<Real>*>(parts);
  Pack<Real> pack = {vectors[0].value, vectors[1].value};
  deal<Deal::halves>(pack.re, pack.im);
  deal<Deal::unzip>(pack.re, pack.im);
  return pack;
}

template <class Real>
void store_pack(Real* parts, const Pack<Real>& value) {
  Pack<Real> pack = {value.re, value.im};
  deal<Deal::zip>(pack.re, pack.im);
  deal<Deal::halves>(pack.re, pack.im);
  auto* vectors = reinterpret_cast<Unaligned<Real>*>(parts);
  vectors[0].value = pack.re;
  vectors[1].value = pack.im;
}

}  // namespace texfft::detail::cpu
