#include <texfft/fft/calls.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

constexpr int kMaxThreads = 1024;

Reach addresses_of(const Operand& operand, const void* address) {
  const auto first = reinterpret_cast<std::intptr_t>(address);
  const auto bytes = static_cast<Index>(operand.type.bytes());
  return {first + operand.reach.begin * bytes, first + operand.reach.end * bytes};
}

}  // namespace

Options resolved(Options options) {
  if (options.threads < 0 || options.threads > kMaxThreads) {
    throw InvalidArgument(concat(options.threads, " threads were asked for, but 0 to ", kMaxThreads, " are allowed"));
  }
  options.device = options.device.resolved();
  return options;
}

void check_direction(Kind kind, Direction direction) {
  if (kind == Kind::real_to_complex && direction == Direction::inverse) {
    throw InvalidArgument("a real_to_complex plan runs forward only: its inverse is a complex_to_real plan");
  }
  if (kind == Kind::real_to_real && direction == Direction::inverse) {
    throw InvalidArgument(
        "a real_to_real plan runs forward only: types II and III undo each other, and I and IV themselves");
  }
  if (kind == Kind::complex_to_real && direction == Direction::forward) {
    throw InvalidArgument("a complex_to_real plan runs inverse only: the forward transform is a real_to_complex plan");
  }
}

void Operand::check_type(std::optional<ElementType> given) const {
  if (given && *given != type) {
    throw InvalidArgument(concat("the ", role, " holds ", name_of(*given), ", but must hold ", name_of(type)));
  }
}

Operand workspace_operand(std::size_t bytes) {
  return {"workspace", {Precision::f32, Domain::real, ElementFormat::i8}, {0, static_cast<Index>(bytes)}};
}

void check_apart(const Operand& first, const void* first_address, const Operand& second, const void* second_address) {
  const Reach a = addresses_of(first, first_address);
  const Reach b = addresses_of(second, second_address);
  if (std::max(a.begin, b.begin) < std::min(a.end, b.end)) {
    throw InvalidArgument(concat("the ", first.role, " (", a.end - a.begin, " bytes at ", first_address,
                                 ") overlaps the ", second.role, " (", b.end - b.begin, " bytes at ", second_address,
                                 ")"));
  }
}

}  // namespace texfft::detail
