#include <texfft/cli/ranks/ranks.hpp>

#include <optional>

#include <texfft/cli/compute/compute.hpp>
#include <texfft/cli/ranks/job.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/multigpu/mpi/mpi_convolver.hpp>
#include <texfft/multigpu/mpi/mpi_plan.hpp>
#include <texfft/multigpu/mpi/ranks.hpp>

namespace texfft::cli {
namespace {

using detail::multi::Ranks;

/// This rank's share of the output of `call`, a collective call of `job`, for its share of `input`.
template <class Job, class Call>
Array compute_share(const Ranks& ranks, const Job& job, InputFile& input, ElementType from, ElementType to, Call call) {
  std::optional<Array> source;
  std::optional<Array> target;
  std::optional<Staging> staging;
  ranks.together([&] {
    source = input.read(job.input_share(), from);
    target.emplace(Shape{job.output_share().elements()}, to);
    staging.emplace(job.device(), *source, *target);
  });
  call(staging->input(), staging->output());
  ranks.together([&] { staging->fetch(); });
  return std::move(*target);
}

/// "4 ranks, the first on the CPU", or "1 of 4 ranks, ..." where only `busy` have work.
std::string describe_ranks(const Ranks& ranks, Index busy, const Options& options) {
  const std::string part = busy < ranks.size() ? detail::concat(busy, " of ") : "";
  return detail::concat(part, ranks.size(), " ranks, the first on ", describe(options));
}

}  // namespace

void transform_on_ranks(const FftFlags& flags, const std::function<Problem(const InputFile&)>& problem_for) {
  run_job("fft", [&](const Ranks& ranks) {
    ranks.agree({detail::multi::choice("the direction", flags.transform.inverse)});
    SharedOutput output(ranks, flags.output);
    Options options;
    std::optional<InputFile> input;
    Problem problem;
    ranks.together([&] {
      options = options_for(ranks, flags.engine);
      problem = problem_for(input.emplace(not_a_pipe(flags.input)));
    });
    require_same_file(ranks, flags.input, *input);
    const MpiPlan plan(problem, ranks.communicator(), options);
    const Array part = compute_share(
        ranks, plan, *input, detail::input_type(problem), detail::output_type(problem),
        [&](const void* from, void* to) { flags.transform.inverse ? plan.inverse(from, to) : plan.forward(from, to); });
    output.write(output_shape(problem), plan.output_share(), part);
    if (ranks.rank() != 0) return;
    const Index busy = remark_on_idle({ranks.size(), "ranks"}, problem);
    say("transformed ", describe(problem.shape, input->type()), " to ", describe(output_shape(problem), part.type()),
        " on ", describe_ranks(ranks, busy, options));
  });
}

void convolve_on_ranks(const ConvolveFlags& flags,
                       const std::function<Convolution(const InputFile&, const InputFile&)>& convolution_for) {
  run_job("convolve", [&](const Ranks& ranks) {
    SharedOutput output(ranks, flags.output);
    Options options;
    std::optional<InputFile> signal;
    std::optional<InputFile> filter;
    std::optional<Array> taps;
    Convolution convolution;
    ranks.together([&] {
      options = options_for(ranks, flags.engine);
      signal.emplace(not_a_pipe(flags.signal));
      convolution = convolution_for(*signal, filter.emplace(not_a_pipe(flags.filter)));
      taps = filter->read(ElementType{convolution.precision, convolution.domain});
    });
    require_same_file(ranks, flags.signal, *signal);
    require_same_file(ranks, flags.filter, *filter);
    const MpiConvolver convolver(convolution, taps->data(), ranks.communicator(), options);
    const Array part = compute_share(ranks, convolver, *signal, taps->type(), taps->type(),
                                     [&](const void* from, void* to) { convolver.execute(from, to); });
    output.write(output_shape(convolution), convolver.output_share(), part);
    if (ranks.rank() != 0) return;
    const Index busy = remark_on_idle({ranks.size(), "ranks"}, convolution, taps->data());
    say("convolved ", detail::shape_text(convolution.signal), " with ", detail::shape_text(convolution.filter), " to ",
        describe(output_shape(convolution), part.type()), " on ", describe_ranks(ranks, busy, options));
  });
}

}  // namespace texfft::cli
