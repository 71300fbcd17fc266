#pragma once

// Stands in for core/device/hardware.cuh, which states the contracts. It includes no standard header, as that would
// take longer to compile than most kernels.

#include <texfft/core/device/complex.cuh>
#include <texfft/tests/emulator/device/module.hpp>

#define TEXFFT_DEVICE inline
// A function's alignment is the one number that can be attached here and read back from the shared object: it carries
// the launch bound, rounded up to a power of two.
#define TEXFFT_KERNEL(threads, blocks) __attribute__((aligned(1 << (31 - __builtin_clz(2 * (threads) - 1))))) void
#define TEXFFT_CONSTANT __attribute__((visibility("default")))
#define TEXFFT_CALLED inline
#define TEXFFT_IN_PLACE

// What formulas and users' hooks may take from CUDA.
#define __device__  // NOLINT(bugprone-reserved-identifier)
#define TEXFFT_UNARY(name)                  \
  extern "C" float name##f(float) noexcept; \
  extern "C" double name(double) noexcept
#define TEXFFT_BINARY(name)                        \
  extern "C" float name##f(float, float) noexcept; \
  extern "C" double name(double, double) noexcept
TEXFFT_UNARY(fabs);
TEXFFT_UNARY(sqrt);
TEXFFT_UNARY(exp);
TEXFFT_UNARY(expm1);
TEXFFT_UNARY(log);
TEXFFT_UNARY(log1p);
TEXFFT_UNARY(log2);
TEXFFT_UNARY(log10);
TEXFFT_UNARY(sin);
TEXFFT_UNARY(cos);
TEXFFT_UNARY(tan);
TEXFFT_UNARY(sinh);
TEXFFT_UNARY(cosh);
TEXFFT_UNARY(tanh);
TEXFFT_UNARY(asin);
TEXFFT_UNARY(acos);
TEXFFT_UNARY(atan);
TEXFFT_UNARY(erf);
TEXFFT_UNARY(floor);
TEXFFT_UNARY(ceil);
TEXFFT_UNARY(rint);
TEXFFT_UNARY(trunc);
TEXFFT_BINARY(pow);
TEXFFT_BINARY(hypot);
TEXFFT_BINARY(atan2);
TEXFFT_BINARY(copysign);
TEXFFT_BINARY(fmod);
TEXFFT_BINARY(fmax);

namespace texfft::emulator {

inline const Hardware* hardware;

template <class T>
inline T* aligned(T* address) {
  if (reinterpret_cast<unsigned long>(address) % sizeof(T) != 0) hardware->misaligned(address, sizeof(T));
  return address;
}

/// Refuses another GPU's memory. Only a GPU that has access to some pays for the search.
template <class T>
inline T* own(T* address, const char* access) {
  if (hardware->has_peers) hardware->require_own(address, access);
  return address;
}

template <auto Kernel, class = decltype(Kernel)>
struct Entry;

template <auto Kernel, class... Parameters>
struct Entry<Kernel, void (*)(Parameters...)> {
  static constexpr int kBytes[] = {sizeof(Parameters)..., 0};

  static void clear_padding(void** arguments) {
#if __has_builtin(__builtin_clear_padding)
    (__builtin_clear_padding(static_cast<Parameters*>(*arguments++)), ...);
#endif
  }

  /// Braces evaluate their arguments in order, which a call does not.
  struct Call {
    explicit Call(const Parameters&... values) {
      const volatile auto kernel = Kernel;  // so that the compiler keeps it as declared
      kernel(values...);
    }
  };

  static void run(void** arguments) { Call{*static_cast<const Parameters*>(*arguments++)...}; }
};

}  // namespace texfft::emulator

#define TEXFFT_EXPORT_KERNEL(...)                                                                    \
  using TexfftEntry = texfft::emulator::Entry<&__VA_ARGS__>;                                         \
  extern "C" __attribute__((visibility("default"))) const texfft::emulator::Module texfft_module = { \
      #__VA_ARGS__, &texfft::emulator::hardware, TexfftEntry::kBytes, TexfftEntry::clear_padding, TexfftEntry::run};

namespace texfft::detail {

using TextureHandle = unsigned long long;

inline int thread_index() { return emulator::hardware->thread_index; }
inline int block_threads() { return emulator::hardware->block_threads; }
inline unsigned block_index() { return emulator::hardware->block_index; }
inline unsigned grid_blocks() { return emulator::hardware->grid_blocks; }
inline char* shared_memory() { return emulator::hardware->shared_memory; }

inline void block_barrier() { emulator::hardware->block_barrier(); }
inline void cluster_barrier() { emulator::hardware->cluster_barrier(); }

/// The launches of a stream never overlap here.
inline void follow_previous_launch() {}

struct Mbarrier {
  unsigned long state;
};

inline void init_mbarrier(Mbarrier* mbarrier) {
  emulator::aligned(mbarrier)->state = ~0UL;  // spoils whatever else is kept there
  emulator::hardware->init_mbarrier();
}

inline void await_stores(Mbarrier* /*mbarrier*/, int round, int bytes) {
  emulator::hardware->await_stores(round, bytes);
}

template <class Real>
inline void cluster_store(Complex<Real>* local, Mbarrier* /*mbarrier*/, int rank, Complex<Real> value) {
  void* remote = emulator::hardware->cluster_address(emulator::aligned(local), sizeof(value), rank);
  *static_cast<Complex<Real>*>(remote) = value;
}

inline unsigned fetch_and_increment(unsigned* counter) {
  return emulator::hardware->increment(emulator::own(counter, "an atomic"));
}
inline void release_increment(unsigned* counter) { fetch_and_increment(counter); }
inline unsigned acquire_load(const unsigned* counter) {
  return emulator::hardware->poll(emulator::own(counter, "an acquiring load"));
}
template <class T>
inline void atomic_add(T* address, T value) {
  *emulator::own(emulator::aligned(address), "an atomic") = *address + value;
}

template <class To, class From>
inline To same_bits(From value) {
  return __builtin_bit_cast(To, value);
}

template <class T>
inline T load_streaming(const T* address) {
  return *emulator::aligned(emulator::own(address, "a streaming load"));
}

template <class T>
inline T load_coherent(const T* address) {
  return *emulator::aligned(emulator::own(address, "a load from L2"));
}

template <class T>
inline T load_read_only(const T* address) {
  return *emulator::aligned(emulator::own(address, "a read-only load"));
}

template <class T>
inline T load_from_peer(const T* address) {
  emulator::hardware->require_reachable(address);
  return *emulator::aligned(address);
}

template <class T>
inline void store_streaming(T* address, T value) {
  *emulator::aligned(emulator::own(address, "a store")) = value;
}

template <class T>
inline T texture_fetch(TextureHandle texture, int x) {
  T texel;
  emulator::hardware->fetch(texture, 1, x, 0, &texel, sizeof(T));
  return texel;
}

template <class T>
inline T texture_fetch(TextureHandle texture, int x, int y) {
  T texel;
  emulator::hardware->fetch(texture, 2, x, y, &texel, sizeof(T));
  return texel;
}

template <class T>
inline T texture_sample(TextureHandle texture, float x, float y) {
  T texel;
  emulator::hardware->sample(texture, x, y, &texel, sizeof(T));
  return texel;
}

inline float multiply_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double multiply_add(double a, double b, double c) { return __builtin_fma(a, b, c); }

inline float square_root(float x) { return sqrtf(x); }
inline double square_root(double x) { return sqrt(x); }
inline float rough_quotient(float a, float b) { return a / b; }
inline float rough_reciprocal_root(float x) { return 1 / sqrtf(x); }
inline float raised(float x, float exponent) { return powf(x, exponent); }
inline double raised(double x, double exponent) { return pow(x, exponent); }

/// What was there reads as NaN.
inline void discard(void* address) { __builtin_memset(emulator::own(address, "a discard"), 0xff, 128); }

template <class T>
T* pinned(T* address) {
  return address;
}

inline int opaque(int number) { return number; }

/// Touches the address, so that one outside its array is a fault.
inline void prefetch(const void* address) {
  (void)*static_cast<const volatile char*>(emulator::own(address, "a prefetch"));
}

/// Whole quarter turns are taken out first, so that they stay exact.
template <class Real>
inline Complex<Real> exp_j_pi(Real x) {
  const long quarters = __builtin_lround(2.0 * x);
  const long double angle = (x - 0.5 * quarters) * 3.14159265358979323846264338327950288L;
  Complex<Real> z = {static_cast<Real>(__builtin_cosl(angle)), static_cast<Real>(__builtin_sinl(angle))};
  for (long turns = -quarters & 3; turns > 0; --turns) z = quarter_turn(z);
  return z;
}

/// Cutting the angle to 2^-24 of a turn gives the hardware's worst error, 2^-21.4.
inline Complex<float> fast_exp_j(float x) {
  const double step = 6.283185307179586 / (1 << 24);
  const double angle = static_cast<long>(x / step) * step;
  return {static_cast<float>(__builtin_cos(angle)), static_cast<float>(__builtin_sin(angle))};
}

}  // namespace texfft::detail
