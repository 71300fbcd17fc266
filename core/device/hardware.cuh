#pragma once

// Everything that kernels ask of the hardware. The tests' emulator replaces this one header, so a kernel that uses
// nothing else runs on the CPU.

#include <texfft/core/device/complex.cuh>

#define TEXFFT_DEVICE __device__ __forceinline__
/// Declares a kernel of `threads` a block, with few enough registers for `blocks` of them on a multiprocessor.
#define TEXFFT_KERNEL(threads, blocks) __global__ void __launch_bounds__(threads, blocks)
#define TEXFFT_CONSTANT __constant__
/// Declares a function that is called, and not inlined.
#define TEXFFT_CALLED __device__ __noinline__
/// Declares a kernel's parameter whose address may be taken without a copy.
#define TEXFFT_IN_PLACE __grid_constant__

namespace texfft::detail {

using TextureHandle = unsigned long long;

// Grids and blocks are one-dimensional.
TEXFFT_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
TEXFFT_DEVICE int block_threads() { return static_cast<int>(blockDim.x); }
TEXFFT_DEVICE unsigned block_index() { return blockIdx.x; }
TEXFFT_DEVICE unsigned grid_blocks() { return gridDim.x; }

/// The block's dynamic shared memory.
TEXFFT_DEVICE char* shared_memory() {
  extern __shared__ __align__(16) char texfft_shared_memory[];
  return texfft_shared_memory;
}

TEXFFT_DEVICE void block_barrier() { __syncthreads(); }

/// Programmatic dependent launch: lets the next launch start early, and waits for all stores of the one before. A
/// kernel that is launched with `Grid::dependent` calls it before it touches memory or exits.
TEXFFT_DEVICE void follow_previous_launch() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;\ngriddepcontrol.wait;" ::: "memory");
#endif
}

/// Waits for every thread of the cluster. It orders what each did to its own block's shared memory, and nothing else:
/// the barrier's default fence waits for global memory too, which measured 3% of a transform of 2^16 points.
TEXFFT_DEVICE void cluster_barrier() {
  asm volatile(
      "fence.release.sync_restrict::shared::cta.cluster;\n"
      "barrier.cluster.arrive.relaxed.aligned;\n"
      "barrier.cluster.wait.aligned;" ::
          : "memory");
}

/// Counts the bytes that a cluster stores into one of its blocks, round after round. Each block has one, at the same
/// place in its shared memory.
struct Mbarrier {
  unsigned long state;
};

TEXFFT_DEVICE unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// The place that `local` names, but in the shared memory of block `rank` of the cluster.
TEXFFT_DEVICE unsigned cluster_address(const void* local, int rank) {
  unsigned remote = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(shared_address(local)), "r"(rank));
  return remote;
}

/// One thread opens the block's mbarrier, once. A cluster barrier must come before each round of stores.
TEXFFT_DEVICE void init_mbarrier(Mbarrier* mbarrier) {
  asm volatile("mbarrier.init.shared.b64 [%0], 1;\nfence.mbarrier_init.release.cluster;" ::"r"(shared_address(mbarrier))
               : "memory");
}

/// Starts a store to `local` in block `rank`, whose mbarrier counts it as it lands.
template <class Real>
TEXFFT_DEVICE void cluster_store(Complex<Real>* local, Mbarrier* mbarrier, int rank, Complex<Real> value) {
  const unsigned to = cluster_address(local, rank);
  const unsigned counter = cluster_address(mbarrier, rank);
  if constexpr (sizeof(Real) == 4) {
    asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.f32 [%0], {%1, %2}, [%3];" ::"r"(to),
                 "f"(value.re), "f"(value.im), "r"(counter)
                 : "memory");
  } else {
    asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.f64 [%0], {%1, %2}, [%3];" ::"r"(to),
                 "d"(value.re), "d"(value.im), "r"(counter)
                 : "memory");
  }
}

/// Every thread waits until the `bytes` of a round have landed in this block, and then sees them. Rounds count from 0.
TEXFFT_DEVICE void await_stores(Mbarrier* mbarrier, int round, int bytes) {
  if (thread_index() == 0) {
    asm volatile("mbarrier.arrive.expect_tx.relaxed.cta.shared.b64 _, [%0], %1;" ::"r"(shared_address(mbarrier)),
                 "r"(bytes)
                 : "memory");
  }
  asm volatile(
      "{\n.reg .pred landed;\n"
      "again: mbarrier.try_wait.parity.relaxed.cluster.shared.b64 landed, [%0], %1;\n"
      "@!landed bra again;\n}\n"
      "fence.acquire.sync_restrict::shared::cluster.cluster;" ::"r"(shared_address(mbarrier)),
      "r"(round % 2)
      : "memory");
}

/// Returns the counter's value and adds one, in one step.
TEXFFT_DEVICE unsigned fetch_and_increment(unsigned* counter) { return atomicAdd(counter, 1U); }

/// Adds in one step, and orders nothing.
template <class T>
TEXFFT_DEVICE void atomic_add(T* address, T value) {
  atomicAdd(address, value);
}
TEXFFT_DEVICE void atomic_add(Index* address, Index value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(address), value);
}
/// Each part in one step.
template <class Real>
TEXFFT_DEVICE void atomic_add(Complex<Real>* address, Complex<Real> value) {
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1201
  if constexpr (sizeof(Real) == sizeof(float)) {
    asm volatile("red.global.add.v2.f32 [%0], {%1, %2};" ::"l"(address), "f"(value.re), "f"(value.im));
    return;
  }
#endif
  atomicAdd(&address->re, value.re);
  atomicAdd(&address->im, value.im);
}

/// Adds one, and publishes every store that this thread has made or has seen through a barrier.
TEXFFT_DEVICE void release_increment(unsigned* counter) {
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

/// Reads a counter, and sees what was published with it.
TEXFFT_DEVICE unsigned acquire_load(const unsigned* counter) {
  unsigned value = 0;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
  return value;
}

/// The built-in type that CUDA's loads, stores and textures take in place of `T`.
template <class T>
struct Native {
  using Type = T;
};
template <>
struct Native<Complex<float>> {
  using Type = float2;
};
template <>
struct Native<Complex<double>> {
  using Type = double2;
};

template <class To, class From>
TEXFFT_DEVICE To same_bits(From value) {
  static_assert(sizeof(To) == sizeof(From));
  To result;
  memcpy(&result, &value, sizeof(To));
  return result;
}

/// Loads data that nobody will read again, so that the caches drop it first. L2 fetches the whole line, whose rest is
/// for a neighbouring block. Most trailing passes measured 1 to 5% faster so than with `__ldcs`.
template <class T>
TEXFFT_DEVICE T load_streaming(const T* address) {
  if constexpr (sizeof(T) == 4) {
    float word = 0;
    asm volatile("ld.global.L1::no_allocate.L2::128B.f32 %0, [%1];" : "=f"(word) : "l"(address) : "memory");
    return same_bits<T>(word);
  } else if constexpr (sizeof(T) == 8) {
    float2 words;
    asm volatile("ld.global.L1::no_allocate.L2::128B.v2.f32 {%0, %1}, [%2];"
                 : "=f"(words.x), "=f"(words.y)
                 : "l"(address)
                 : "memory");
    return same_bits<T>(words);
  } else {
    double2 words;
    asm volatile("ld.global.L1::no_allocate.L2::128B.v2.f64 {%0, %1}, [%2];"
                 : "=d"(words.x), "=d"(words.y)
                 : "l"(address)
                 : "memory");
    return same_bits<T>(words);
  }
}

/// Loads from L2, past this multiprocessor's L1: for data that another block of this launch wrote.
template <class T>
TEXFFT_DEVICE T load_coherent(const T* address) {
  return same_bits<T>(__ldcg(reinterpret_cast<const typename Native<T>::Type*>(address)));
}

/// Loads data that nothing writes during this launch.
template <class T>
TEXFFT_DEVICE T load_read_only(const T* address) {
  return same_bits<T>(__ldg(reinterpret_cast<const typename Native<T>::Type*>(address)));
}

/// Loads what an earlier launch wrote, on this GPU or on a peer. This is all that a kernel may aim at a peer: the scope
/// of the counters' atomics is one GPU, and PTX does not say whose L2 a hint, a prefetch or a discard would mean.
template <class T>
TEXFFT_DEVICE T load_from_peer(const T* address) {
  __builtin_assume(__isGlobal(address));
  return *address;
}

/// An address in global memory that the compiler must work out here. It would otherwise do so again inside each guarded
/// load or store.
template <class T>
TEXFFT_DEVICE T* pinned(T* address) {
  asm volatile("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
  return address;
}

/// The same number, of which the compiler then knows nothing.
TEXFFT_DEVICE int opaque(int number) {
  asm("" : "+r"(number));
  return number;
}

/// Starts bringing the cache line at `address` into L2.
TEXFFT_DEVICE void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

/// Lets L2 drop the aligned cache line at `address` without writing it back. It counts as a store of unknown values.
TEXFFT_DEVICE void discard([[maybe_unused]] void* address) {
#if __CUDA_ARCH__ >= 800
  asm volatile("discard.global.L2 [%0], 128;" ::"l"(address) : "memory");
#endif
}

template <class T>
TEXFFT_DEVICE void store_streaming(T* address, T value) {
  using Type = typename Native<T>::Type;
  __stcs(reinterpret_cast<Type*>(address), same_bits<Type>(value));
}

/// A texel is one or two float channels, or four int channels: 16 bytes of any type, which is how doubles travel.
template <int Bytes>
struct Texel;
template <>
struct Texel<4> {
  using Type = float;
};
template <>
struct Texel<8> {
  using Type = float2;
};
template <>
struct Texel<16> {
  using Type = int4;
};

/// Texel `x` of a texture over linear memory.
template <class T>
TEXFFT_DEVICE T texture_fetch(TextureHandle texture, int x) {
  return same_bits<T>(tex1Dfetch<typename Texel<sizeof(T)>::Type>(texture, x));
}

/// Texel (x, y) of a 2D texture. CUDA C++ has only float coordinates for that, which take twice the requests.
template <class T>
TEXFFT_DEVICE T texture_fetch(TextureHandle texture, int x, int y) {
  int4 texel;
  if constexpr (sizeof(T) == 16) {
    asm("tex.2d.v4.s32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
        : "=r"(texel.x), "=r"(texel.y), "=r"(texel.z), "=r"(texel.w)
        : "l"(texture), "r"(x), "r"(y));
  } else {
    asm("tex.2d.v4.f32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
        : "=r"(texel.x), "=r"(texel.y), "=r"(texel.z), "=r"(texel.w)
        : "l"(texture), "r"(x), "r"(y));
  }
  T entry;
  memcpy(&entry, &texel, sizeof(T));
  return entry;
}

/// Samples a 2D texture. Texel (i, j) covers [i, i + 1) x [j, j + 1), and coordinates are clamped to the edge. Plain
/// `tex2D` would send a level of detail with each fetch, as a third coordinate.
template <class T>
TEXFFT_DEVICE T texture_sample(TextureHandle texture, float x, float y) {
  return same_bits<T>(tex2DLod<typename Texel<sizeof(T)>::Type>(texture, x, y, 0));
}

/// a b + c, rounded once.
TEXFFT_DEVICE float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
TEXFFT_DEVICE double multiply_add(double a, double b, double c) { return fma(a, b, c); }

TEXFFT_DEVICE float square_root(float x) { return sqrtf(x); }
TEXFFT_DEVICE double square_root(double x) { return sqrt(x); }
/// These two are within 2 ulp over the whole range, and take no branch.
TEXFFT_DEVICE float rough_quotient(float a, float b) {
  asm("div.full.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
TEXFFT_DEVICE float rough_reciprocal_root(float x) { return rsqrtf(x); }
TEXFFT_DEVICE float raised(float x, float exponent) { return powf(x, exponent); }
TEXFFT_DEVICE double raised(double x, double exponent) { return pow(x, exponent); }

/// exp(j pi x), by the maths library.
template <class Real>
TEXFFT_DEVICE Complex<Real> exp_j_pi(Real x) {
  Complex<Real> z;
  if constexpr (sizeof(Real) == 4) {
    sincospif(x, &z.im, &z.re);
  } else {
    sincospi(x, &z.im, &z.re);
  }
  return z;
}

/// exp(j x) for x in [-pi, pi], by the special-function unit: absolute error up to about 2^-21.
TEXFFT_DEVICE Complex<float> fast_exp_j(float x) {
  Complex<float> z;
  __sincosf(x, &z.im, &z.re);
  return z;
}

}  // namespace texfft::detail
