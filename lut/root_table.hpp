#pragma once

#include <memory>

#include <texfft/core/kernel.hpp>
#include <texfft/lut/table_memory.hpp>

namespace texfft::detail {

/// Rows of roots of unity in one context, each exact and rounded once. Plans that need the same rows share them.
class RootTable : public TableMemory {
 public:
  /// `storage` is `global` or a texture without a filter.
  static std::shared_ptr<const RootTable> get(const std::vector<RootRow>& rows, Storage storage, Precision precision,
                                              int gpu);

  RootTable(const std::vector<RootRow>& rows, Storage storage, Precision precision, int gpu);

 private:
  std::shared_ptr<const Kernel> fill_;  ///< kept, so that the next table finds it loaded
};

}  // namespace texfft::detail
