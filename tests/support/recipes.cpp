#include <texfft/tests/support/recipes.hpp>

#include <memory>

#include <texfft/fft/plan.hpp>
#include <texfft/tests/support/convolution.hpp>
#include <texfft/tests/support/temporary_file.hpp>

namespace texfft::test {
namespace {

Recipe transform(const std::string& name, const Problem& problem, const Options& options = {}) {
  return {name, [problem, options](Device device) -> Runner {
            Options placed = options;
            placed.device = device;
            return [plan = Plan(problem, placed)](const Buffer& input, const Buffer& output, Stream stream) {
              plan.forward(input.data(), output.data(), stream);
            };
          }};
}

Recipe convolution(const std::string& name, const Convolution& problem) {
  return {name, [problem](Device device) -> Runner {
            const Values filter = random_values(count_of(problem.filter), type_of(problem));
            return [convolver = std::make_shared<Convolver>(make_convolver(problem, filter, {.device = device}))](
                       const Buffer& input, const Buffer& output, Stream stream) {
              convolver->execute(input.data(), output.data(), stream);
            };
          }};
}

}  // namespace

std::vector<Recipe> recipes() {
  static const TemporaryFile ring("recipes", "f32 in-place rows 10 | 0 | 4>6 p8 t32 r1 lag16 each");
  std::vector<Recipe> all = {
      transform("ring", {.shape = {1024}, .batch = 23, .placement = Placement::in_place}, {.tuning = ring.path()}),
      transform("real chirp", {.shape = {202}, .batch = 3, .kind = Kind::real_to_complex}),
      convolution("signal", {.signal = {3000}, .filter = {33}}),
      convolution("bank", {.signal = {1, 700}, .filter = {3, 10}, .axes = {1}})};
  for (const char* source : {"texture2d", "texture2d-pitched", "global", "constant"}) {
    all.push_back(transform(source, {.shape = {64}, .batch = 5}, {.twiddles = source}));
  }
  return all;
}

Buffer recipe_buffer(Device device, std::uint64_t seed) {
  std::vector<float> values(1 << 16);
  Dice dice(seed);
  for (float& value : values) value = static_cast<float>(dice.between(-1000, 1000));
  Buffer buffer(device, values.size() * sizeof(float));
  buffer.write(0, values.data(), buffer.size());
  return buffer;
}

std::vector<std::byte> bytes_of(const Buffer& buffer) {
  std::vector<std::byte> bytes(buffer.size());
  buffer.read(0, bytes.data(), bytes.size());
  return bytes;
}

}  // namespace texfft::test
