#pragma once

#include <functional>

#include <texfft/fft/calls.hpp>
#include <texfft/fft/device/port_arguments.cuh>

namespace texfft::detail {

Operand operand_of(std::string_view role, ElementType type, const View& view);

/// What a plan or a spectral job takes and gives.
struct Signature {
  std::string title;  ///< what it computes, in a few words
  Operand input;
  Operand output;
  Shape output_shape;  ///< with the batch
  bool in_place = false;
  double scale = 1;
  /// A third array: a window or a multiplier.
  std::optional<Operand> factors;
  /// Those that are the same in every call.
  PortValues values;
};

/// What a call reads besides its input.
struct SideInputs {
  InputPointer factors = static_cast<const void*>(nullptr);  ///< ignored if the signature has none
  const HookArguments* hooks = nullptr;
};

/// An engine with its workspace, behind the checks of a call.
class Executor {
 public:
  using Maker = std::function<std::unique_ptr<Engine>(const Options&)>;

  /// `make` gets the resolved options, with their GPU current. It is not called if the output is empty.
  Executor(Signature signature, const Options& options, const Maker& make);

  /// `call` needs no arrays, workspace or values, and its scale is multiplied by the signature's. The output and the
  /// workspace must lie apart from each other and from all that is read, except that in place the output is the input.
  void run(Call call, InputPointer input, OutputPointer output, WorkspaceView lent, const SideInputs& side = {}) const;

  /// A whole call, whose arrays and workspace `run` has accepted before. It spares asking the driver about each.
  void run_again(const Call& call) const;

  [[nodiscard]] const Signature& signature() const { return signature_; }
  [[nodiscard]] Device device() const { return options_.device; }
  [[nodiscard]] std::size_t workspace_bytes() const { return workspace_.bytes(); }
  [[nodiscard]] std::size_t held_bytes() const { return engine_ ? engine_->held_bytes() : 0; }
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] PortValues checked_values(const SideInputs& side, Stream stream) const;
  void check_apart_from(const SideInputs& side, const Operand& written, const void* address) const;

  Signature signature_;
  Options options_;
  const Context* context_ = Context::of(options_.device);
  std::unique_ptr<Engine> engine_;
  Workspace workspace_;
};

/// On the device of `options`, which is resolved.
std::unique_ptr<Engine> make_engine(const Steps& steps, const Options& options);

}  // namespace texfft::detail
