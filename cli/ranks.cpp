#include <texfft/cli/ranks.hpp>

#include <cerrno>
#include <cstring>
#include <optional>

#include <texfft/cli/compute.hpp>
#include <texfft/cli/formats/npy.hpp>
#include <texfft/cli/output_file.hpp>
#include <texfft/fft/arrays.hpp>
#include <texfft/multigpu/mpi/mpi_convolver.hpp>
#include <texfft/multigpu/mpi/mpi_plan.hpp>
#include <texfft/multigpu/mpi/ranks.hpp>

namespace texfft::cli {
namespace {

using detail::multi::Ranks;

/// Whatever may fail on one rank alone runs within `Ranks::together`, so all ranks leave `job` with the same error.
/// Only rank 0 then fails: were another to exit first, mpirun could end rank 0 before it had said why.
void run_job(const std::function<void(const Ranks&)>& job) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  std::exception_ptr failure;
  {
    const Ranks ranks(MPI_COMM_WORLD);
    try {
      job(ranks);
    } catch (const std::exception&) {
      if (ranks.rank() == 0) failure = std::current_exception();
    }
  }
  MPI_Finalize();
  if (failure) std::rethrow_exception(failure);
}

/// The ranks of a machine take the listed GPUs in turn.
Options options_for(const Ranks& ranks, const EngineFlags& flags) {
  Engine engine = engine_from(flags);
  if (flags.device == "auto") engine.options.device = Device::automatic();
  if (!engine.gpus.empty()) engine.options.device = Device::gpu(engine.gpus[ranks.local_rank() % engine.gpus.size()]);
  return ranks.resolved(engine.options);
}

/// One .npy file that all ranks write. Rank 0 owns it, so it appears only once every share is in it.
class SharedOutput {
 public:
  SharedOutput(const Ranks& ranks, std::string path) : ranks_(ranks), path_(std::move(path)) {
    ranks.together([&] {
      if (kind_of(path_) != FileKind::npy) refuse(path_, ": several ranks can write only .npy");
      if (ranks.rank() == 0) draft_ = file_.emplace(path_).draft();
    });
    ranks.broadcast(draft_, 0);
  }

  void write(const Shape& shape, const Share& share, const Array& part) {
    ranks_.together([&] {
      std::fstream stream(draft_, std::ios::in | std::ios::out | std::ios::binary);
      if (!stream) refuse(path_, ": ", std::strerror(errno), "; every rank must see the same folder");
      if (ranks_.rank() == 0) stream << npy_header(shape, part.type());
      write_npy_share(stream, shape, share, part);
      stream.close();
      if (!stream) refuse(path_, ": ", std::strerror(errno));
    });
    ranks_.together([&] {
      if (file_) file_->commit();
    });
  }

 private:
  const Ranks& ranks_;
  std::string path_;
  std::string draft_;
  std::optional<OutputFile> file_;
};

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

std::string describe_ranks(const Ranks& ranks, const Options& options) {
  return detail::concat(ranks.size(), " ranks, the first on ", describe(options));
}

}  // namespace

void transform_on_ranks(const FftFlags& flags, const std::function<Problem(const InputFile&)>& problem_for) {
  run_job([&](const Ranks& ranks) {
    SharedOutput output(ranks, flags.output);
    Options options;
    std::optional<InputFile> input;
    Problem problem;
    ranks.together([&] {
      options = options_for(ranks, flags.engine);
      problem = problem_for(input.emplace(flags.input));
    });
    const MpiPlan plan(problem, ranks.communicator(), options);
    const Array part = compute_share(
        ranks, plan, *input, detail::input_type(problem), detail::output_type(problem),
        [&](const void* from, void* to) { flags.transform.inverse ? plan.inverse(from, to) : plan.forward(from, to); });
    output.write(output_shape(problem), plan.output_share(), part);
    if (ranks.rank() != 0) return;
    say("transformed ", describe(problem.shape, input->type()), " to ", describe(output_shape(problem), part.type()),
        " on ", describe_ranks(ranks, options));
  });
}

void convolve_on_ranks(const ConvolveFlags& flags,
                       const std::function<Convolution(const InputFile&, const InputFile&)>& convolution_for) {
  run_job([&](const Ranks& ranks) {
    SharedOutput output(ranks, flags.output);
    Options options;
    std::optional<InputFile> signal;
    std::optional<Array> taps;
    Convolution convolution;
    ranks.together([&] {
      options = options_for(ranks, flags.engine);
      signal.emplace(flags.signal);
      InputFile filter(flags.filter);
      convolution = convolution_for(*signal, filter);
      taps = filter.read(ElementType{convolution.precision, convolution.domain});
    });
    const MpiConvolver convolver(convolution, taps->data(), ranks.communicator(), options);
    const Array part = compute_share(ranks, convolver, *signal, taps->type(), taps->type(),
                                     [&](const void* from, void* to) { convolver.execute(from, to); });
    output.write(output_shape(convolution), convolver.output_share(), part);
    if (ranks.rank() != 0) return;
    say("convolved ", detail::shape_text(convolution.signal), " with ", detail::shape_text(convolution.filter), " to ",
        describe(output_shape(convolution), part.type()), " on ", describe_ranks(ranks, options));
  });
}

}  // namespace texfft::cli
