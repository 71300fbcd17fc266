#include <texfft/cli/compute/compute.hpp>

#include <limits>

#include <texfft/cli/messages.hpp>
#include <texfft/multigpu/slabs.hpp>
#include <texfft/multigpu/work.hpp>

namespace texfft::cli {
namespace {

namespace multi = detail::multi;

/// `parts` is the most that the work can be cut into. With none there is no work, and nothing to remark on.
Index remark(Sharers sharers, Index parts, std::string_view cause) {
  if (parts == 0 || parts >= sharers.count) return sharers.count;
  if (parts == 1) {
    say("the work is not shared: the first of the ", sharers.count, ' ', sharers.name, " does it all, because ", cause);
  } else {
    say("only ", parts, " of the ", sharers.count, ' ', sharers.name, " have work, because ", cause);
  }
  return parts;
}

}  // namespace

Index remark_on_idle(Sharers sharers, const Problem& problem) {
  if (const auto slabs = multi::slabs_of(problem, std::vector<double>(sharers.count, 1), Spectrum::natural)) {
    Index busy = 0;
    for (Index i = 0; i < sharers.count; ++i) busy += slabs->slab_bytes(i) > 0 ? 1 : 0;
    return remark(sharers, busy, "the transform is too short for more slabs");
  }
  const Index transforms = multi::transform_work(problem).output.extent;
  return remark(sharers, transforms,
                transforms > 1
                    ? "each transform of a batch stays whole"
                    : "one transform is split only if it is neither padded nor cut, does not halve its first "
                      "axis, and has several axes or a long one with two large factors");
}

Index remark_on_idle(Sharers sharers, const Convolution& convolution, const void* filter) {
  const multi::Work work =
      multi::convolution_work(convolution, filter, sharers.count, std::numeric_limits<Index>::max());
  return remark(sharers, work.output.extent,
                "the signal has few rows, and too few filter lengths to cut into stretches");
}

}  // namespace texfft::cli
