// Launches jobs on Python's arrays. If all that a call did was one launch on the caller's own arrays, it leaves a
// shortcut, by which the next call like it skips the Python. So does a call that only gave one operator to autograd.

#include <texfft/core/cuda.hpp>

#include "bound_job.hpp"
#include "view.hpp"

namespace texfft::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;
using Addresses = std::vector<std::uintptr_t>;  ///< of the input, the output, and any other operands

struct Launch {
  nb::object job;
  bool inverse = false;
  Addresses addresses;
  nb::object output;
  /// If a shortcut made `output`, the function that did. The job may write more than that array shows.
  nb::object allocator;
};

/// Where a call that has no shortcut finds its latest launch.
thread_local std::weak_ptr<Launch> latest_launch;

nb::object ask(nb::handle library, const auto& method, const auto&... arguments) {
  return unless_ending([&] { return library.attr(method)(arguments...); });
}

bool capturing(int gpu, std::uintptr_t stream) {
  if (stream == 0) return false;
  // Every other handle names its GPU itself.
  if (stream_of(stream) != cudaStreamPerThread) return detail::capturing(stream_of(stream));
  const detail::DeviceGuard guard(gpu);
  return detail::capturing(cudaStreamPerThread);
}

/// Returns whether the stream is being captured.
bool keep_for_graph(int gpu, std::uintptr_t stream, nb::handle objects) {
  if (!capturing(gpu, stream)) return false;
  const detail::DeviceGuard guard(gpu);
  detail::keep_for_graph(stream_of(stream), std::make_shared<nb::object>(nb::borrow(objects)));
  return true;
}

/// On the current stream of `library`, with a workspace beside its array `like`. A library reuses freed memory only in
/// its stream's order, so the workspace may go before the job runs.
std::pair<detail::Invocation, nb::object> invocation_of(const BoundJob& bound, nb::handle library, nb::handle like) {
  const Stream stream = stream_of(nb::cast<std::uintptr_t>(ask(library, "stream", bound.gpu())));
  const std::size_t bytes = bound.job->workspace_bytes;
  if (bytes == 0) return {{stream}, nb::none()};
  const nb::object workspace = ask(library, "empty", like, nb::make_tuple((bytes + 3) / 4), "float32");
  return {{stream, {address_of(nb::cast<std::uintptr_t>(ask(library, "address", workspace))), bytes}}, workspace};
}

void set_filter(const BoundJob& bound, nb::handle library, nb::handle taps, const View& view) {
  const auto [invocation, workspace] = invocation_of(bound, library, taps);
  const Unlocked unlocked;
  bound.job->set_filter(view.address(), invocation);
}

/// A CUDA graph keeps `output`, which is an array of `library`, and `others`. A shortcut's key has settled all that the
/// job would check of its arrays.
template <bool ByShortcut>
void run(nb::handle job, nb::handle library, nb::handle output, const Addresses& addresses, bool inverse,
         const HookArguments* hooks, nb::handle others) {
  const auto& bound = *nb::inst_ptr<BoundJob>(job);
  std::vector<InputPointer> arrays(addresses.size(), address_of(0));
  std::ranges::transform(addresses, arrays.begin(), address_of);
  auto [invocation, workspace] = invocation_of(bound, library, output);
  invocation.direction = inverse ? detail::Direction::inverse : detail::Direction::forward;
  invocation.hooks = hooks;
  detail::drop_what_graphs_left();
  {
    const Unlocked unlocked;
    (ByShortcut && bound.job->run_unchecked ? bound.job->run_unchecked : bound.job->run)(arrays, invocation);
  }
  const auto stream = reinterpret_cast<std::uintptr_t>(invocation.stream);
  if (keep_for_graph(bound.gpu(), stream, job)) ask(library, "keep", output, others, workspace);
  // A hook's job depends on its files, and a pipeline's on the filter's values.
  const auto latest = hooks == nullptr && bound.where.shared.empty() ? latest_launch.lock() : nullptr;
  if (latest) *latest = {nb::borrow(job), inverse, addresses, nb::borrow(output)};
}

/// A call's arrays, and a key that is equal for two calls only if Python treats them alike.
struct Arguments {
  /// False unless `value` is a constant, an ordinary array of the others' library, or a short sequence of those.
  bool add(nb::handle value, int depth) {
    key.append(value.type());
    if (value.is_none() || PyLong_Check(value.ptr()) || PyFloat_Check(value.ptr()) || PyUnicode_Check(value.ptr())) {
      key.append(value);
      return true;
    }
    if (PyTuple_Check(value.ptr()) || PyList_Check(value.ptr())) {
      key.append(nb::len(value));
      const auto adds = [&](nb::handle item) { return add(item, depth + 1); };
      return depth < 2 && nb::len(value) <= 16 && std::all_of(value.begin(), value.end(), adds);
    }
    const nb::object earlier = std::exchange(library, unless_ending([&] { return library_of(value); }));
    const nb::object borrowed = ask(library, "borrow", value);
    if (borrowed.is_none() || (earlier && !earlier.is(library))) return false;
    View& view = *nb::inst_ptr<View>(borrowed);
    key.append(view.layout());
    needs_gradient |= view.needs_gradient;
    key.append(view.number() % (2 * view.type.bytes()));  // I/Q pairs are copied unless they are aligned
    if (view.gpu < 0) key.append(ask(library, "threads", view.gpu));
    for (const View& other : views) key.append(view.address() == other.address() ? 2 : view.overlaps(other) ? 1 : 0);
    views.push_back(std::move(view));
    last = value;
    return true;
  }

  /// As a job takes them. `out` is the last array, if it is the result.
  [[nodiscard]] Addresses addresses(nb::handle result) const {
    Addresses all = {views[0].number(), nb::cast<std::uintptr_t>(ask(library, "address", result))};
    for (std::size_t i = 1; i < views.size() - (result.is(last) ? 1 : 0); ++i) all.push_back(views[i].number());
    return all;
  }

  nb::handle library_of, last;
  nb::object library;
  nb::list key;
  std::vector<View> views;
  bool needs_gradient = false;
};

/// The base of Python's class Cache.
struct Shortcuts {
  nb::object repeat(nb::handle function, const nb::tuple& positional, const nb::dict& keywords) {
    const auto in_python = [&] { return unless_ending([&] { return function(*positional, **keywords); }); };
    Arguments call = {library_of};
    call.key.append(function.type().is(method_type) ? function.attr("__func__") : nb::borrow(function));
    bool has_key = call.add(positional, 0);
    for (const auto [keyword, value] : keywords) has_key = has_key && call.add(keyword, 1) && call.add(value, 1);
    if (!has_key || call.views.empty() || (call.needs_gradient && call.views.size() > 1)) return in_python();
    call.key.append(call.needs_gradient);
    const nb::tuple key(call.key);
    const nb::object found = table.get(key, nb::none());
    if (!found.is_none() && call.needs_gradient) return unless_ending([&] { return found(call.last); });
    if (!found.is_none() && !nb::cast<const BoundJob&>(found[0]).is_outdated()) {
      const nb::object job = found[0], result = unless_ending([&] { return found[2](call.last); });
      nb::cast<BoundJob&>(job).last_call = ++calls;
      run<true>(job, call.library, result, call.addresses(result), nb::cast<bool>(found[1]), nullptr,
                nb::make_tuple(positional, keywords));
      if (const auto outer = latest_launch.lock(); outer && !result.is(call.last)) outer->allocator = found[2];
      return result;
    }

    const auto launch = latest_launch.expired() ? std::make_shared<Launch>() : latest_launch.lock();
    latest_launch = launch;
    const std::int64_t begun = generation;
    nb::object result = in_python();
    if (call.needs_gradient) {
      const nb::object operation = ask(call.library, "operation", result, call.last);
      if (!operation.is_none() && generation == begun) table[key] = operation;
      return result;
    }
    if (!launch->job) return result;
    const bool is_passed_on = launch->allocator && result.is(launch->output);
    const nb::object provide = result.is(call.last) ? nb::getattr(call.library, "claim")
                               : is_passed_on       ? launch->allocator
                                                    : ask(call.library, "allocator", result, launch->output);
    if (provide.is_none() || call.addresses(result) != launch->addresses) return result;
    if (generation == begun) table[key] = nb::make_tuple(launch->job, launch->inverse, provide);
    return result;
  }

  /// Also keeps the calls under way from leaving a shortcut.
  void forget() {
    ++generation;
    table.clear();
  }

  nb::object library_of;
  /// Of a job, its direction, and a function that gives the result from the last array. For an array that needs a
  /// gradient, of a function that does the whole call.
  nb::dict table;
  std::int64_t calls = 0, generation = 0;
  nb::object method_type = nb::module_::import_("types").attr("MethodType");  ///< the stable ABI has no PyMethod_Check
};

}  // namespace

void define_calls(nb::module_& module) {
  module.def("capturing", capturing);
  module.def("keep_for_graph", keep_for_graph);
  nb::class_<BoundJob>(module, "Job")
      .def("run", run<false>, "library"_a, "output"_a, "addresses"_a, "inverse"_a, "hooks"_a.none(), "others"_a)
      .def("set_filter", set_filter)
      .def("describe", [](const BoundJob& bound) { return bound.job->describe(); })
      .def("is_outdated", &BoundJob::is_outdated)
      .def_rw("output_shape", &BoundJob::output_shape)
      .def_rw("last_call", &BoundJob::last_call)
      .def_prop_ro("held_bytes", [](const BoundJob& bound) { return bound.job->held_bytes; });
  nb::class_<Shortcuts>(module, "Shortcuts").def(nb::init<nb::object>()).def_rw("calls", &Shortcuts::calls);
  module.def("repeat", &Shortcuts::repeat);  // as methods, torch.compile would call these without their object
  module.def("forget", &Shortcuts::forget);
}

}  // namespace texfft::python
