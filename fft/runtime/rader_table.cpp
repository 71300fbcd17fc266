#include <texfft/fft/runtime/rader_table.hpp>

#include <texfft/core/integers.hpp>
#include <texfft/core/shared_pool.hpp>
#include <texfft/core/text.hpp>
#include <texfft/lut/root_table.hpp>

namespace texfft::detail {

std::shared_ptr<const RaderTable> RaderTable::get(const std::vector<RaderSpectrum>& spectra, Precision precision,
                                                  int gpu) {
  static SharedPool<RaderTable> tables;
  std::string key = concat(Context::of(gpu).id(), name_of(precision));
  for (const auto& [prime, generator, points, reals] : spectra) key += concat(shape_text({prime, points}), reals);
  return tables.get(key, [&] { return std::make_shared<RaderTable>(spectra, precision, gpu); });
}

RaderTable::RaderTable(const std::vector<RaderSpectrum>& spectra, Precision precision, int gpu)
    : fill_(Kernel::load(
          {{"texfft/fft/device/rader_table.cuh"}, concat("fill_rader_table<", real_type(precision), ">")}, gpu)) {
  const std::size_t entry_bytes = ElementType{precision, Domain::complex}.bytes();
  std::size_t entries = 0;
  for (const RaderSpectrum& spectrum : spectra) entries += spectrum.entries();
  memory_ = allocate(gpu, entries * entry_bytes);

  auto* next = static_cast<std::byte*>(memory_.get());
  for (const RaderSpectrum& spectrum : spectra) {
    const Index prime = spectrum.prime;
    const auto roots = RootTable::get({{0, prime, 1, prime}, {prime, spectrum.points, 1, spectrum.points}},
                                      Storage::global, Precision::f64, gpu);
    const Grid grid = {.blocks = ceil_div(spectrum.entries(), kTableThreads), .threads = kTableThreads};
    run_now(gpu, "building the table of Rader's algorithm",
            [&](Stream stream) { fill_->launch(grid, stream, next, roots->handle().memory, spectrum); });
    next += spectrum.entries() * entry_bytes;
  }
}

}  // namespace texfft::detail
