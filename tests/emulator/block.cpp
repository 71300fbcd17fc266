#include <texfft/tests/emulator/block.hpp>

#include <array>
#include <csignal>
#include <numeric>
#include <utility>

#include <texfft/tests/emulator/memory.hpp>
#include <texfft/tests/emulator/state.hpp>
#include <texfft/tests/emulator/textures.hpp>

namespace texfft::emulator {
namespace {

constexpr std::size_t kSharedAlignment = 16;
/// A thread that reads counters so many times in a row is taken to be waiting.
constexpr int kPollsPerTurn = 16;

constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
std::array<struct sigaction, kSignals.size()> program_handlers;

void restore_handlers() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &program_handlers[i], nullptr);
}

}  // namespace

/// The hardware's operations, as called on a kernel's fiber.
struct RunningThread {
  using Stop = Block::Stop;

  static inline thread_local Block* block = nullptr;
  static inline Stop reason;
  static inline Failure failure;
  static inline int polls = 0;

  static void stop(Stop why) {
    reason = why;
    block->fibers_[block->hardware_.thread_index]->suspend();
  }

  /// No exception may unwind through a kernel, so a failure stops the thread for good.
  template <class Operation>
  static void attempt(Operation operation) {
    try {
      return operation();
    } catch (const Failure& thrown) {
      failure = thrown;
    }
    stop(Stop::failure);
  }

  static void body() {
    block->launch_.module->run(block->arguments_);
    stop(Stop::exit);
  }

  static void block_barrier() { stop(Stop::block_barrier); }
  static void cluster_barrier() { stop(Stop::cluster_barrier); }

  static void init_mbarrier() { block->mbarrier_.open = true; }

  static void await_stores(int round, int bytes) {
    Block::Mbarrier& mbarrier = block->mbarrier_;
    if (block->hardware_.thread_index != 0) {
      while (mbarrier.rounds <= round) stop(Stop::poll);
      return;
    }
    mbarrier.awaited_bytes += bytes;
    while (mbarrier.landed_bytes < mbarrier.awaited_bytes) stop(Stop::poll);
    attempt([&] {
      require(mbarrier.landed_bytes == mbarrier.awaited_bytes, cudaErrorLaunchFailure,
              "an mbarrier holds more than its round");
    });
    ++mbarrier.rounds;
  }

  static void* cluster_address(void* local, int bytes, int rank) {
    void* remote = nullptr;
    attempt([&] {
      const long offset = static_cast<char*>(local) - block->shared_.data();
      require(offset >= 0 && std::cmp_less_equal(offset + bytes, block->shared_.size()), cudaErrorIllegalAddress,
              "a cluster store falls outside shared memory");
      require(rank >= 0 && rank < block->launch_.cluster_blocks, cudaErrorIllegalAddress, "there is no rank ", rank);
      Block& target = block->cluster_.blocks[rank];
      remote = target.shared_.data() + offset;
      require(block->met_cluster_, cudaErrorLaunchFailure,
              "a cluster store before the first cluster barrier may find its block not yet started");
      require(target.mbarrier_.open, cudaErrorLaunchFailure, "a cluster store goes to an mbarrier that is not open");
      require(target.exited_ < block->launch_.threads, cudaErrorLaunchFailure,
              "a cluster store goes to a block that has exited");
      target.mbarrier_.landed_bytes += bytes;
    });
    return remote;
  }

  static unsigned increment(unsigned* counter) {
    const unsigned value = (*counter)++;
    stop(Stop::increment);
    return value;
  }

  static unsigned poll(const unsigned* counter) {
    if (++polls >= kPollsPerTurn) stop(Stop::poll);
    return *counter;
  }

  static void fetch(unsigned long long texture, int axes, int x, int y, void* result, int bytes) {
    attempt([&] { Textures::at(texture)->fetch(axes, x, y, result, bytes); });
  }

  static void sample(unsigned long long texture, float x, float y, void* result, int bytes) {
    attempt([&] { Textures::at(texture)->sample(x, y, result, bytes); });
  }

  static void misaligned(const void* address, int bytes) {
    attempt([&] { require(false, cudaErrorMisalignedAddress, "misaligned access to ", bytes, " bytes at ", address); });
  }

  static void require_own(const void* address, const char* access) {
    const Region* region = region_at(address);
    if (region == nullptr || region->gpu == kHost || (region->gpu == block->launch_.gpu && !region->imported)) return;
    attempt([&] { require(false, cudaErrorIllegalAddress, access, " is aimed at a peer's memory"); });
  }

  static void require_reachable(const void* address) {
    const Region* region = region_at(address);
    const int gpu = block->launch_.gpu;
    attempt([&] {
      require(region != nullptr, cudaErrorIllegalAddress, "a load from a peer at ", address, " is in no allocation");
      if (region->gpu == kHost || region->gpu == gpu) return;
      require(gpu_at(gpu).enabled_peers.contains(region->gpu), cudaErrorIllegalAddress, "GPU ", gpu,
              " has no access to GPU ", region->gpu);
      require(!region->pooled && region->context == gpu_at(region->gpu).primary, cudaErrorIllegalAddress,
              "peer access opens only what cudaMalloc gave a primary context");
    });
  }

  static void on_signal(int signal, siginfo_t* info, void* /*context*/) {
    if (block == nullptr) return restore_handlers();  // the program's own fault, which now happens again
    attempt([&] {
      require(signal != SIGFPE, cudaErrorLaunchFailure, "integer division by zero");
      require(signal != SIGILL, cudaErrorIllegalInstruction, "illegal instruction");
      require(false, cudaErrorIllegalAddress, "illegal access at ", info->si_addr);
    });
  }
};

SignalTrap::SignalTrap() {
  struct sigaction action = {};
  action.sa_sigaction = RunningThread::on_signal;
  action.sa_flags = SA_SIGINFO | SA_NODEFER;  // the handler never returns, so it must not block the signal
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &program_handlers[i]);
}

SignalTrap::~SignalTrap() { restore_handlers(); }

Block::Block(const Launch& launch, void** arguments, Cluster& cluster)
    : launch_(launch),
      arguments_(arguments),
      cluster_(cluster),
      hardware_{.block_threads = launch.threads,
                .grid_blocks = launch.blocks,
                .block_barrier = RunningThread::block_barrier,
                .cluster_barrier = RunningThread::cluster_barrier,
                .init_mbarrier = RunningThread::init_mbarrier,
                .await_stores = RunningThread::await_stores,
                .cluster_address = RunningThread::cluster_address,
                .increment = RunningThread::increment,
                .poll = RunningThread::poll,
                .fetch = RunningThread::fetch,
                .sample = RunningThread::sample,
                .misaligned = RunningThread::misaligned,
                .has_peers = !gpu_at(launch.gpu).enabled_peers.empty() || gpu_at(launch.gpu).has_imports,
                .require_own = RunningThread::require_own,
                .require_reachable = RunningThread::require_reachable},
      shared_(launch.shared_bytes, kSharedAlignment),
      fibers_(launch.threads) {
  hardware_.shared_memory = shared_.data();
}

Block::~Block() {
  for (Fiber* fiber : fibers_) {
    if (fiber != nullptr) fiber->release();
  }
}

void Block::start(unsigned index) {
  hardware_.block_index = index;
  shared_.poison();
  exited_ = 0;
  met_cluster_ = false;
  mbarrier_ = {};
  wake_all();
}

void Block::pass_cluster_barrier() {
  met_cluster_ = true;
  wake_all();
}

void Block::wake_all() {
  at_block_barrier_ = at_cluster_barrier_ = 0;
  ready_.resize(launch_.threads);
  std::iota(ready_.begin(), ready_.end(), 0);
}

Block::Stop Block::run_thread(int thread) {
  Fiber*& fiber = fibers_[thread];
  if (fiber == nullptr) fiber = Fiber::acquire(RunningThread::body);
  hardware_.thread_index = thread;
  RunningThread::polls = 0;
  RunningThread::block = this;
  fiber->resume();
  RunningThread::block = nullptr;
  if (RunningThread::reason == Stop::exit) std::exchange(fiber, nullptr)->release();
  return RunningThread::reason;
}

Turn Block::take_turn(std::minstd_rand& random) {
  *launch_.module->hardware = &hardware_;
  if (ready_.empty()) ready_.swap(polling_);
  while (!ready_.empty()) {
    std::swap(ready_[random() % ready_.size()], ready_.back());
    const int thread = ready_.back();
    const Stop stop = run_thread(thread);
    if (stop == Stop::increment) return Turn::incremented;
    if (stop == Stop::failure) {
      throw Failure{RunningThread::failure.code, detail::concat(RunningThread::failure.message, ", thread ", thread)};
    }
    ready_.pop_back();
    if (stop == Stop::poll) polling_.push_back(thread);
    if (stop == Stop::block_barrier) ++at_block_barrier_;
    if (stop == Stop::cluster_barrier) ++at_cluster_barrier_;
    if (stop == Stop::exit) ++exited_;
  }
  return polling_.empty() ? all_stopped() : Turn::polling;
}

Turn Block::all_stopped() {
  if (at_cluster_barrier_ == launch_.threads) return Turn::at_cluster_barrier;
  if (at_block_barrier_ == launch_.threads) {
    wake_all();
    return Turn::passed_barrier;
  }
  require(exited_ == launch_.threads, cudaErrorLaunchFailure, "not every thread reaches a barrier: ", at_block_barrier_,
          " wait for the block, ", at_cluster_barrier_, " for the cluster and ", exited_, " have exited");
  require(mbarrier_.landed_bytes == mbarrier_.awaited_bytes, cudaErrorLaunchFailure,
          "a cluster store may land after its block has exited");
  require(shared_.intact(), cudaErrorIllegalAddress, "a store fell just outside shared memory");
  return Turn::exited;
}

}  // namespace texfft::emulator
