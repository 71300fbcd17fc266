#pragma once

#include <vector>

#include <texfft/tests/emulator/emulator.hpp>

namespace texfft::emulator {

/// The operations of a History that are sure to have ended by some point. It is empty outside a History.
struct Past {
  long history = 0;  ///< which one the numbers belong to
  std::vector<bool> ended;

  /// An earlier History's operations are left out.
  void include(const Past& other);
};

/// What the host has waited for.
Past& hosts_past();

/// Lists an operation that starts after `past`, which then includes it.
void add_to_history(Operation operation, Past& past);

}  // namespace texfft::emulator
