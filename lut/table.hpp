#pragma once

#include <memory>

#include <texfft/core/kernel.hpp>
#include <texfft/lut/catalogue.hpp>
#include <texfft/lut/table_memory.hpp>

namespace texfft::detail {

struct TableBuilder;

/// What a source can serve on one GPU.
struct TableRoom {
  int stages = 0;      ///< the most that it serves with room to spare
  Shape shared_bytes;  ///< as `Table::shared_bytes`, for each count of stages
  std::shared_ptr<const TableBuilder> builder;
};

/// A source's table in one context, shared by every plan that needs the same entries.
class Table : public TableMemory {
 public:
  /// The table that serves stages below `stages`. Throws Unsupported, with the reason, if the source cannot.
  static std::shared_ptr<const Table> get(const Source& source, Precision precision, int stages, int gpu);

  static TableRoom room_of(const Source& source, Precision precision, int gpu);

  Table(std::shared_ptr<const TableBuilder> builder, Extent extent, int gpu);

  /// Loads a kernel that reads this table, whose source includes the twiddle source's.
  [[nodiscard]] std::shared_ptr<const Kernel> load_reader(const KernelSource& source) const;

  [[nodiscard]] Storage storage() const;
  /// What each block must set aside for the table: `Twiddles::kSharedBytes`.
  [[nodiscard]] Index shared_bytes() const;
  /// Allocating and filling, without compiling.
  [[nodiscard]] double build_milliseconds() const { return build_milliseconds_; }

 private:
  std::shared_ptr<const TableBuilder> builder_;
  int gpu_;
  Extent extent_;
  double build_milliseconds_ = 0;
};

/// Rows of roots of unity, each exact and rounded once. Plans that need the same rows share them. `storage` is `global`
/// or a texture without a filter.
std::shared_ptr<const TableMemory> root_table(const std::vector<RootRow>& rows, Storage storage, Precision precision,
                                              int gpu);

/// The kernel that describes a source and fills its table.
KernelSource table_builder(const Source& source, Precision precision);

/// The device type through which a kernel reads that table: `Twiddles<..., stages>`.
std::string twiddles_type(const Source& source, Precision precision, int stages);

}  // namespace texfft::detail
