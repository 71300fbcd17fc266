// The stand-in's fp16 and bf16 transforms against cuFFT's, which also computes in those formats.

#include <texfft/core/text.hpp>
#include <texfft/tests/dropin/libraries.hpp>
#include <texfft/tests/support/array.hpp>

namespace texfft::test {
namespace {

struct Narrow {
  ElementFormat format;
  cudaDataType real;
  cudaDataType complex;
  double rounding;
};

/// Of three arrays in the basic layout. A complex transform runs in place.
Values transformed(const Library& library, const Narrow& narrow, const Shape& lengths, Domain from, Domain to,
                   const Values& values) {
  const auto array_of = [&](Domain domain) {
    Shape shape = lengths;
    shape.insert(shape.begin(), 3);
    if (domain == Domain::complex && from != to) shape.back() = shape.back() / 2 + 1;
    return Array(Device::gpu(0), {Precision::f32, domain, narrow.format}, shape);
  };
  const auto type_of = [&](Domain domain) { return domain == Domain::real ? narrow.real : narrow.complex; };
  const Array input = array_of(from);
  const Array apart = array_of(to);
  const Array& output = from == to ? input : apart;
  input.write(values);

  std::vector<long long> n(lengths.begin(), lengths.end());
  cufftHandle plan = -1;
  std::size_t bytes = 0;
  EXPECT_EQ(TEXFFT_CALL(library, cufftCreate, &plan), CUFFT_SUCCESS);
  EXPECT_EQ(TEXFFT_CALL(library, cufftXtMakePlanMany, plan, static_cast<int>(n.size()), n.data(), nullptr, 1, 1,
                        type_of(from), nullptr, 1, 1, type_of(to), 3, &bytes, narrow.complex),
            CUFFT_SUCCESS);
  EXPECT_EQ(TEXFFT_CALL(library, cufftXtExec, plan, input.data(), output.data(),
                        to == Domain::real ? CUFFT_INVERSE : CUFFT_FORWARD),
            CUFFT_SUCCESS);
  Values result = output.read();
  TEXFFT_CALL(library, cufftDestroy, plan);
  return result;
}

using VersusCufft = GpuTest;

TEST_F(VersusCufft, HalfPrecision) {
  for (const Narrow& narrow : {Narrow{ElementFormat::f16, CUDA_R_16F, CUDA_C_16F, 0x1p-11},
                               Narrow{ElementFormat::bf16, CUDA_R_16BF, CUDA_C_16BF, 0x1p-8}}) {
    for (const Shape& lengths : {Shape{64}, Shape{65536}, Shape{16, 32}, Shape{8, 8, 16}}) {
      SCOPED_TRACE(detail::concat(detail::shape_text(lengths), " in format ", static_cast<int>(narrow.format)));
      const auto compare = [&](Domain from, Domain to, const Values& values) {
        Values theirs = transformed(cufft(), narrow, lengths, from, to, values);
        // cuFFT rounds in every stage.
        EXPECT_LE(relative_error(transformed(stand_in(), narrow, lengths, from, to, values), theirs),
                  6 * narrow.rounding);
        return theirs;
      };
      const Index count = 3 * count_of(lengths);
      compare(Domain::complex, Domain::complex, random_values(count, {Precision::f32, Domain::complex, narrow.format}));
      const Values reals = random_values(count, {Precision::f32, Domain::real, narrow.format});
      compare(Domain::complex, Domain::real, compare(Domain::real, Domain::complex, reals));
    }
  }
}

}  // namespace
}  // namespace texfft::test
