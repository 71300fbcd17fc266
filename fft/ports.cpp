#include <texfft/fft/ports.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/layout.hpp>

namespace texfft::detail {

bool Port::has(Framed framed) const {
  return std::ranges::any_of(adaptors, [&](const Adaptor& adaptor) {
    return std::holds_alternative<Framed>(adaptor) && std::get<Framed>(adaptor) == framed;
  });
}

const Trigonometry* Port::trigonometry() const {
  return adaptors.empty() ? nullptr : std::get_if<Trigonometry>(&adaptors.back());
}

Port port_for(ElementType type, Domain computed) {
  return type == ElementType{type.precision, computed} ? Port{} : Port{type};
}

void add_hook(std::vector<Adaptor>& adaptors, const Hook& hook, std::string_view function, const Shape& shape) {
  if (!hook.source.empty() && !hook.path.empty()) {
    throw InvalidArgument(concat("the hook ", function, " is given both as source text and as the file ", hook.path));
  }
  if (!hook.empty()) adaptors.emplace_back(UserCode{hook, function, shape});
}

std::vector<Shape> index_sums(const Adaptor& adaptor, std::size_t rank) {
  const auto index_along = [&](std::size_t axis) {
    Shape weights(rank);
    weights[axis] = 1;
    return weights;
  };
  if (const auto* code = std::get_if<UserCode>(&adaptor)) {
    std::vector<Shape> sums = {dense_strides(code->shape)};
    for (std::size_t axis = 0; axis < rank; ++axis) sums.push_back(index_along(axis));
    return sums;
  }
  if (const auto* multiplier = std::get_if<Multiplier>(&adaptor)) return {multiplier->strides};
  const auto* framed = std::get_if<Framed>(&adaptor);
  if (framed == nullptr || *framed == Framed::windowed) return {};
  if (*framed == Framed::detrended) return {index_along(0), index_along(1)};
  return {index_along(1)};
}

}  // namespace texfft::detail
