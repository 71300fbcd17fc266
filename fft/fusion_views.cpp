// The operations of fft/fusion.hpp that only move elements. Each is arithmetic on indices.

#include <texfft/fft/fusion_nodes.hpp>

namespace texfft {
namespace {

using namespace detail;
using namespace building;

int axis_of(const Expression& x, int axis) { return resolve_axes({axis}, static_cast<int>(x.shape().size()))[0]; }

Expression distance(const Expression& x, Index number) { return apply(Elementwise::absolute, {x + -number}); }

Expression gather(const Expression& x, const Shape& shape, Expressions indices, node::Gather how) {
  if (element_count(x.shape()) == 0) return Fusion(x).constant(how.fill, x.type(), shape);
  indices.insert(indices.begin(), x);
  return make(x, how, indices, shape, x.type());
}

/// A view that changes one axis. `source` turns its index into that of `x`.
Expression along(const Expression& x, int axis, Index extent, node::Gather how, const auto& source) {
  const Shape shape = with_extent(x.shape(), axis, extent);
  Expressions indices = indices_of(x, shape);
  indices[axis] = source(indices[axis]);
  return gather(x, shape, indices, how);
}

/// The shape of `take`'s result, and the indices into `x` of its elements.
std::pair<Shape, Expressions> taken(const Expression& x, int axis, const Expressions& indices) {
  const Shape whole = x.shape(), middle = common_shape(indices);
  const Index after = std::ssize(whole) - axis - std::ssize(indices);
  if (after < 0)
    throw InvalidArgument(concat("an array of shape ", shape_text(whole), " has too few axes for its indices"));
  Shape shape(whole.begin(), whole.begin() + axis);
  shape.insert(shape.end(), middle.begin(), middle.end());
  shape.insert(shape.end(), whole.end() - after, whole.end());
  const Expressions own = indices_of(x, shape);
  Expressions all(own.begin(), own.begin() + axis);
  for (const Expression& index : indices) {
    if (!is_integer(index.type()) || index.type() == DataType::boolean)
      throw InvalidArgument(concat("an index must be an integer, not ", name_of(index.type())));
    Shape longer = index.shape();
    longer.insert(longer.end(), after, 1);
    const Expression place = cast(reshape(index, longer), DataType::int64);
    all.push_back(apply(Elementwise::where, {with(Elementwise::less, place, 0), place + whole[all.size()], place}));
  }
  all.insert(all.end(), own.end() - after, own.end());
  return {shape, all};
}

}  // namespace

Expression reshape(const Expression& x, const Shape& shape) {
  const Shape from = x.shape();
  if (from == shape) return x;
  if (!shape.empty()) check_shape(shape, "expression");
  if (element_count(from) != element_count(shape))
    throw InvalidArgument(concat("an array of shape ", shape_text(from), " cannot take the shape ", shape_text(shape)));
  const Expressions own = indices_of(x, shape);
  Expression number = Fusion(x).constant(0, DataType::int64);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) number = number * shape[axis] + own[axis];
  Expressions indices(from.size());
  for (std::size_t axis = from.size(); axis-- > 0; number = number / from[axis]) indices[axis] = number % from[axis];
  return gather(x, shape, indices, {});
}

Expression broadcast(const Expression& x, const Shape& shape) {
  if (x.shape() == shape) return x;
  if (common_shape({x, Fusion(x).constant(0, x.type(), shape)}) != shape)
    throw InvalidArgument(
        concat("an array of shape ", shape_text(x.shape()), " cannot be broadcast to ", shape_text(shape)));
  return make(x, node::Apply{Elementwise::cast, x.type()}, {x}, shape, x.type());
}

Expression transpose(const Expression& x, const std::vector<int>& axes) {
  const Shape from = x.shape();
  const std::vector<int> order = resolve_axes(axes, static_cast<int>(from.size()));
  if (order.size() != from.size())
    throw InvalidArgument(concat("the axes (", join(axes), ") are not all of shape ", shape_text(from)));
  Shape shape;
  for (const int axis : order) shape.push_back(from[axis]);
  const Expressions own = indices_of(x, shape);
  Expressions indices(from.size());
  for (std::size_t i = 0; i < order.size(); ++i) indices[order[i]] = own[i];
  return gather(x, shape, indices, {"transpose"});
}

Expression slice(const Expression& x, int axis, Index start, Index count, Index step) {
  const Index extent = x.shape()[axis = axis_of(x, axis)];
  const auto [low, high] = std::minmax({start, start + (count - 1) * step});
  if (count > 0 && (low < 0 || high >= extent))
    throw InvalidArgument(concat("the indices ", low, " to ", high, " leave an axis of ", extent, " elements"));
  if (count == extent && step == 1) return x;
  return along(x, axis, count, {"slice"}, [&](const Expression& i) { return i * step + start; });
}

Expression replace(const Expression& x, int axis, Index start, Index step, const Expression& values) {
  const Index extent = x.shape()[axis = axis_of(x, axis)];
  const Index count = axis < std::ssize(values.shape()) ? values.shape()[axis] : 0;
  if (step < 1 || slice(x, axis, start, count, step).shape() != values.shape())
    throw InvalidArgument(
        concat("values of shape ", shape_text(values.shape()), " fit no such slice of ", shape_text(x.shape())));
  const Expression own = cast(values, x.type());
  if (const auto* literal = action_of<node::Literal>(x); literal != nullptr && step == 1 && count > 0)
    return pad(own, axis, start, extent - start - count, PadMode::constant, literal->value);
  const Expression offset = indices_of(x, x.shape())[axis] + -start;
  Expression inside = with(Elementwise::equal, offset % step, 0);
  for (const Expression& bound : {offset * -1 + -1, offset + -(count * step)})
    inside = apply(Elementwise::bitwise_and, {inside, with(Elementwise::less, bound, 0)});
  return apply(Elementwise::where,
               {inside, along(own, axis, extent, {"assign"}, [&](const auto&) { return offset / step; }), x});
}

Expression roll(const Expression& x, int axis, Index shift) {
  const Index extent = x.shape()[axis = axis_of(x, axis)];
  return extent == 0
             ? x
             : along(x, axis, extent, {"roll"}, [&](const Expression& i) { return (i + -(shift % extent)) % extent; });
}

/// A tree of choices between the parts, each padded to the whole.
Expression concatenate(const Expressions& parts, int axis) {
  if (parts.empty()) throw InvalidArgument("there are no arrays to concatenate");
  axis = axis_of(parts[0], axis);
  Shape starts = {0};
  for (const Expression& part : parts) {
    if (part.shape().size() != parts[0].shape().size() ||
        with_extent(part.shape(), axis, 0) != with_extent(parts[0].shape(), axis, 0))
      throw InvalidArgument(concat("the shapes ", shape_text(parts[0].shape()), " and ", shape_text(part.shape()),
                                   " cannot be joined along axis ", axis));
    starts.push_back(starts.back() + part.shape()[axis]);
  }
  const DataType type = widest_type(parts);
  const Expression index = indices_of(parts[0], with_extent(parts[0].shape(), axis, starts.back()))[axis];
  const auto joined = [&](const auto& self, std::size_t first, std::size_t end) -> Expression {
    const std::size_t middle = (first + end) / 2;
    if (middle == first)
      return along(cast(parts[first], type), axis, starts.back(), {"concatenate"},
                   [&](const Expression& i) { return i + -starts[first]; });
    return apply(Elementwise::where,
                 {with(Elementwise::less, index, starts[middle]), self(self, first, middle), self(self, middle, end)});
  };
  return joined(joined, 0, parts.size());
}

Expression pad(const Expression& x, int axis, Index before, Index after, PadMode mode, std::complex<double> value) {
  const Index n = x.shape()[axis = axis_of(x, axis)];
  if (before == 0 && after == 0) return x;
  if (n == 0 && mode != PadMode::constant) throw InvalidArgument("an empty axis can only be padded with a constant");
  const bool trails = mode == PadMode::constant && value == 0.0 && before == 0 && after > 0;
  const auto fill = action_of<node::Literal>(Fusion(x).constant(value, x.type()))->value;
  return along(x, axis, before + n + after, {trails ? "zeros" : "pad", mode != PadMode::constant, fill},
               [&](const Expression& padded) {
                 Expression i = padded + -before;
                 if (mode == PadMode::constant) return i;
                 if (mode == PadMode::edge || n == 1)
                   return with(Elementwise::minimum, with(Elementwise::maximum, i, 0), n - 1);
                 if (mode == PadMode::wrap) return i % n;
                 if (mode == PadMode::symmetric) return (distance(i % (2 * n) * 2, 2 * n - 1) * -1 + (2 * n - 1)) / 2;
                 return distance(std::max(before, after) < n ? distance(i, 0) : i % (2 * n - 2), n - 1) * -1 + (n - 1);
               });
}

Expression frames(const Expression& x, int axis, Index length, Index hop) {
  const Index samples = x.shape()[axis = axis_of(x, axis)];
  if (hop < 1 || length > samples)
    throw InvalidArgument(concat(samples, " samples have no frames of ", length, " that lie ", hop, " apart"));
  Shape shape = with_extent(x.shape(), axis, (samples - length) / hop + 1);
  shape.push_back(length);
  Expressions indices = indices_of(x, shape);
  indices[axis] = indices[axis] * hop + indices.back();
  indices.pop_back();
  return gather(x, shape, indices, {"frames", true});
}

/// A sum over the frames that can lie over a sample, the latest first.
Expression overlap_add(const Expression& x, int axis, Index hop, Index samples) {
  if (hop < 1 || x.shape().size() < 2) throw InvalidArgument("frames need two axes, and a hop of 1 or more");
  axis = resolve_axes({axis}, static_cast<int>(x.shape().size()) - 1)[0];
  Shape shape = with_extent(x.shape(), axis, samples);
  shape.back() = ceil_div(shape.back(), hop);
  Expressions indices = indices_of(x, shape);
  const Expression sample = indices[axis];
  indices[axis] = sample / hop - indices.back();
  indices.back() = sample % hop + indices.back() * hop;
  return reduce(Elementwise::add, gather(x, shape, indices, {"overlap_add"}), {-1});
}

Expression take(const Expression& x, int axis, const Expressions& indices) {
  const auto [shape, places] = taken(x, axis_of(x, axis), indices);
  return gather(x, shape, places, {"take", true, is_integer(x.type()) ? 0 : NAN});
}

/// Narrow types have no atomic sum. Many pairs of reals are added as complex numbers, which they often were.
Expression scatter_add(const Expression& x, int axis, const Expressions& indices, const Expression& values) {
  auto [shape, inputs] = taken(x, axis = axis_of(x, axis), indices);
  const bool has_pairs = axis + indices.size() < x.shape().size() && shape.back() == 2;
  if (has_pairs && !is_integer(x.type()) && x.type() == computed_in(x.type()) &&
      element_count(shape) >= element_count(x.shape())) {
    const auto joined = [](const Expression& pairs) {
      return apply(Elementwise::complex, {slice(pairs, -1, 0, 1), slice(pairs, -1, 1, 1)});
    };
    const Expression sums = scatter_add(joined(x), axis, indices, joined(broadcast(cast(values, x.type()), shape)));
    return concatenate({apply(Elementwise::real, {sums}), apply(Elementwise::imag, {sums})}, -1);
  }
  const DataType wide = is_complex(x.type()) ? std::max(x.type(), DataType::complex64) : computed_in(x.type());
  inputs.insert(inputs.begin(), {cast(x, wide), broadcast(cast(values, wide), shape)});
  return element_count(shape) == 0 ? x : cast(make(x, node::ScatterAdd{}, inputs, x.shape(), wide), x.type());
}

}  // namespace texfft
