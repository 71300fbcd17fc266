#include <texfft/fft/runtime/prime_tables.hpp>

#include <algorithm>

#include <texfft/core/factors.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/shared_pool.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/device/chirp_piece.cuh>
#include <texfft/fft/planner/methods/transform.hpp>
#include <texfft/fft/runtime/executable.hpp>
#include <texfft/lut/table.hpp>

namespace texfft::detail {
namespace {

/// A longer spectrum is made in pieces, which bounds the memory that it borrows to two arrays of 256 MiB.
constexpr Index kLargestPiece = Index{1} << 24;

std::shared_ptr<const Kernel> chirp_kernel(std::string_view name, Precision precision, int gpu) {
  return Kernel::load({{"texfft/fft/device/chirp.cuh"}, concat(name, "<", real_type(precision), ">")}, gpu);
}

/// For one transform on the generic kernel, which is not worth the planner's search: a launch for each pass.
Schedule plain_schedule(const Steps& steps, const Target& target) {
  constexpr Index kLongestPass = 512;
  constexpr int kLargestRun = 16;
  Method method;
  for (const Index prime : prime_factors(steps.steps[0].length)) {
    if (method.empty() || method.back().legs[0][0].length * prime > kLongestPass)
      method.push_back({.legs = {LegMethod{PassMethod{.radices = {1}, .lines = 1}}}});
    PassMethod& pass = method.back().legs[0][0];
    if (pass.radices.back() * prime > kLargestRun) pass.radices.push_back(1);
    pass.radices.back() *= static_cast<int>(prime);
    pass.length *= prime;
  }
  const Expected<Schedule> plain = schedule_by(steps.steps, method, target);
  return plain ? *plain : plan_transform(steps, target);
}

/// The kernels that make a piece of `points` frequencies.
struct ChirpBuilder {
  ChirpBuilder(Index points, Index padded, Precision precision, const Options& options)
      : fold(chirp_kernel("fold_chirp", Precision::f64, options.device.ordinal())),
        place(chirp_kernel("place_chirp_spectrum", precision, options.device.ordinal())),
        transform(dense_transform(Kind::complex, {points}, 1, Precision::f64, 1 / static_cast<double>(padded)), options,
                  plain_schedule) {}

  std::shared_ptr<const Kernel> fold;
  std::shared_ptr<const Kernel> place;
  Executable transform;
};

struct PrimeTable {
  DeviceBuffer memory;
  std::shared_ptr<const ChirpBuilder> builder;  ///< kept, so that the next length of this padded size finds it loaded
};

PrimeTable make_chirp_table(const ChirpSpectrum& spectrum, Precision precision, int gpu) {
  const Index padded = product_of(spectrum.digit_lengths);
  const Shape parts = divisors(padded);
  const Index points = *(std::ranges::upper_bound(parts, kLargestPiece) - 1);
  DeviceBuffer memory = allocate(gpu, padded * ElementType{precision, Domain::complex}.bytes());
  const auto builder = shared_on<ChirpBuilder>(gpu, concat(name_of(precision), " ", padded), [&] {
    return std::make_shared<ChirpBuilder>(points, padded, precision,
                                          Options{.device = Device::gpu(gpu),
                                                  .fetch = Fetch::each,
                                                  .workspace = WorkspaceOwner::caller,
                                                  .kernels = Kernels::generic});
  });

  const std::size_t array_bytes = round_up(points * sizeof(Complex<double>), 256);
  const std::size_t workspace_bytes = builder->transform.workspace_bytes();
  const DeviceBuffer borrowed = allocate(gpu, 2 * array_bytes + workspace_bytes);
  auto* signal = static_cast<std::byte*>(borrowed.get());
  std::byte* frequencies = signal + array_bytes;

  ChirpPiece piece = {spectrum.length, spectrum.outputs, points, padded / points};
  std::ranges::copy(spectrum.digit_lengths, piece.extents);
  std::ranges::copy(spectrum.stored_weights, piece.weights);
  const Grid grid = {.blocks = ceil_div(points, kTableThreads), .threads = kTableThreads};
  run_now(gpu, "building a chirp's spectrum", [&](Stream stream) {
    for (; piece.number < piece.pieces; ++piece.number) {
      builder->fold->launch(grid, stream, signal, piece);
      builder->transform.run({{signal, frequencies}}, {stream, {frequencies + array_bytes, workspace_bytes}});
      builder->place->launch(grid, stream, memory.get(), frequencies, piece);
    }
  });
  return {std::move(memory), builder};
}

PrimeTable make_rader_table(const std::vector<RaderSpectrum>& spectra, Precision precision, int gpu) {
  const auto fill = Kernel::load(
      {{"texfft/fft/device/rader_table.cuh"}, concat("fill_rader_table<", real_type(precision), ">")}, gpu);
  const std::size_t entry_bytes = ElementType{precision, Domain::complex}.bytes();
  std::size_t entries = 0;
  for (const RaderSpectrum& spectrum : spectra) entries += spectrum.entries();
  DeviceBuffer memory = allocate(gpu, entries * entry_bytes);

  auto* next = static_cast<std::byte*>(memory.get());
  for (const RaderSpectrum& spectrum : spectra) {
    const Index prime = spectrum.prime;
    const auto roots = root_table({{0, prime, 1, prime}, {prime, spectrum.points, 1, spectrum.points}}, Storage::global,
                                  Precision::f64, gpu);
    const Grid grid = {.blocks = ceil_div(spectrum.entries(), kTableThreads), .threads = kTableThreads};
    run_now(gpu, "building the table of Rader's algorithm",
            [&](Stream stream) { fill->launch(grid, stream, next, roots->handle().memory, spectrum); });
    next += spectrum.entries() * entry_bytes;
  }
  return {std::move(memory)};
}

std::shared_ptr<const void> shared_table(int gpu, const std::string& key, const auto& make) {
  const auto table = shared_on<PrimeTable>(gpu, key, [&] { return std::make_shared<PrimeTable>(make()); });
  return {table, table->memory.get()};
}

}  // namespace

std::shared_ptr<const void> chirp_table(const ChirpSpectrum& spectrum, Precision precision, int gpu) {
  const std::string key = concat("chirp ", name_of(precision), shape_text({spectrum.length, spectrum.outputs}),
                                 shape_text(spectrum.digit_lengths), shape_text(spectrum.stored_weights));
  return shared_table(gpu, key, [&] { return make_chirp_table(spectrum, precision, gpu); });
}

std::shared_ptr<const void> rader_table(const std::vector<RaderSpectrum>& spectra, Precision precision, int gpu) {
  std::string key = concat("rader ", name_of(precision));
  for (const auto& [prime, generator, points, reals] : spectra) key += concat(shape_text({prime, points}), reals);
  return shared_table(gpu, key, [&] { return make_rader_table(spectra, precision, gpu); });
}

}  // namespace texfft::detail
