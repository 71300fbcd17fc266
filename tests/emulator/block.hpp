#pragma once

#include <deque>
#include <random>
#include <vector>

#include <texfft/tests/emulator/fiber.hpp>
#include <texfft/tests/emulator/grid.hpp>
#include <texfft/tests/emulator/guarded_memory.hpp>

namespace texfft::emulator {

/// Why a block's turn ended.
enum class Turn {
  passed_barrier,
  incremented,  ///< a thread changed a counter, which other blocks should see before its fellows go on
  polling,      ///< every thread that can run is waiting for a counter, or for its mbarrier
  at_cluster_barrier,
  exited,
};

struct Cluster;

/// A place for one block after another. Its threads run one at a time in random order, each as far as it can.
class Block {
 public:
  Block(const Launch& launch, void** arguments, Cluster& cluster);
  ~Block();
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  void start(unsigned index);
  Turn take_turn(std::minstd_rand& random);
  void pass_cluster_barrier();

  [[nodiscard]] unsigned index() const { return hardware_.block_index; }

 private:
  friend struct RunningThread;
  enum class Stop { block_barrier, cluster_barrier, increment, poll, exit, failure };

  struct Mbarrier {
    bool open = false;
    int landed_bytes = 0;
    int awaited_bytes = 0;
    int rounds = 0;  ///< that are complete
  };

  Stop run_thread(int thread);
  Turn all_stopped();
  void wake_all();

  const Launch& launch_;
  void** arguments_;
  Cluster& cluster_;
  Hardware hardware_;
  GuardedMemory shared_;
  std::vector<Fiber*> fibers_;
  std::vector<int> ready_;
  std::vector<int> polling_;
  int at_block_barrier_ = 0;
  int at_cluster_barrier_ = 0;
  int exited_ = 0;
  bool met_cluster_ = false;  ///< has passed a cluster barrier
  Mbarrier mbarrier_;
};

struct Cluster {
  std::deque<Block> blocks;
};

/// While in scope, a signal that a kernel's thread raises becomes its block's failure.
class SignalTrap {
 public:
  SignalTrap();
  ~SignalTrap();
  SignalTrap(const SignalTrap&) = delete;
  SignalTrap& operator=(const SignalTrap&) = delete;
};

}  // namespace texfft::emulator
