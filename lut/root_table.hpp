#pragma once

#include <memory>
#include <optional>

#include <texfft/core/kernel.hpp>
#include <texfft/lut/texture.hpp>

namespace texfft::detail {

/// Rows of roots of unity in one context, each exact and rounded once. Plans that need the same rows share them.
class RootTable {
 public:
  /// `storage` is `global` or a texture without a filter.
  static std::shared_ptr<const RootTable> get(const std::vector<RootRow>& rows, Storage storage, Precision precision,
                                              int gpu);

  RootTable(const std::vector<RootRow>& rows, Storage storage, Precision precision, int gpu);

  [[nodiscard]] TableHandle handle() const { return {entries_.memory.get(), texture_ ? texture_->handle() : 0}; }
  [[nodiscard]] Index bytes() const { return entries_.bytes(); }

 private:
  std::shared_ptr<const Kernel> fill_;  ///< kept, so that the next table finds it loaded
  Entries entries_;
  std::optional<Texture> texture_;
};

}  // namespace texfft::detail
