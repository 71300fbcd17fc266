#include <texfft/fft/codegen/port_text.hpp>

#include <texfft/core/text.hpp>
#include <texfft/fft/codegen/tables.hpp>

namespace texfft::detail {

std::string PortText::axis(const Numbering& lines, const Transfer& transfer, bool loads) {
  const std::string text = transfer.slot == Slot::on_chip ? type("SharedAxis", array_start, transfer.location.stride.n)
                                                          : addresses_.axis(transfer.slot, transfer.location.stride,
                                                                            transfer.bound, transfer.stored);
  return adapted(text, lines, transfer, loads);
}

std::string PortText::adapted(std::string text, const Numbering& lines, const Transfer& transfer, bool loads) {
  for (const Adapted& adapted : transfer.adaptors) text = around(text, lines, transfer, adapted, loads);
  return text;
}

std::string hooked_tiling(const std::string& tiling, const UserCode& code, Precision precision, KernelSource& kernel) {
  return type("HookedTiles", tiling, add_hook_source(code, precision, kernel), join(std::span(code.shape).subspan(1)));
}

std::string PortText::tiling(const Foreign& policy) {
  const std::string tiling = type(policy.parameter, join(policy.arguments));
  return policy.hook ? hooked_tiling(tiling, *policy.hook, precision_, kernel_) : tiling;
}

std::string PortText::around(const std::string& inner, const Numbering& lines, const Transfer& transfer,
                             const Adapted& adapted, bool loads) {
  if (const auto* what = std::get_if<Trigonometry>(&adapted.adaptor)) {
    return type("Symmetric", inner, add_phases(*what, phases), what->type, what->sine, what->orthogonal, what->length,
                symmetric_count(*what, transfer, loads));
  }
  if (const auto* sharding = std::get_if<Sharding>(&adapted.adaptor))
    return type("Sharded", inner, sums(lines, adapted), join(sharding->firsts));
  if (const auto* framed = std::get_if<Framed>(&adapted.adaptor)) {
    if (*framed == Framed::centred) return inner;
    if (*framed == Framed::in_turns) return type("InTurns", inner, sums(lines, adapted));
    if (*framed == Framed::continued) return type("Continued", inner, sums(lines, adapted));
    if (*framed == Framed::summed) return type("Summed", inner, sums(lines, adapted));
    if (*framed == Framed::overlap_added) return type("OverlapAdded", inner, sums(lines, adapted), transfer.sums);
  }
  const auto* computed = std::get_if<Computed>(&adapted.adaptor);
  return type(computed != nullptr && computed->detached ? "Detached" : "Mapped", inner, function(lines, adapted));
}

std::string PortText::function(const Numbering& lines, const Adapted& adapted) {
  const Adaptor& adaptor = adapted.adaptor;
  if (const auto* code = std::get_if<UserCode>(&adaptor)) {
    return type("Hooked", add_hook_source(*code, precision_, kernel_), sums(lines, adapted));
  }
  if (const auto* computed = std::get_if<Computed>(&adaptor)) {
    computes_ = true;
    return type("Evaluated", add_formula_source(*computed->formula, kernel_), real_type(precision_),
                sums(lines, adapted));
  }
  if (const auto* multiplier = std::get_if<Multiplier>(&adaptor)) {
    return type("Multiplication", stored_type(multiplier->type), sums(lines, adapted));
  }
  if (const auto* magnitude = std::get_if<Magnitude>(&adaptor)) return type("Power", magnitude->exponent);
  if (std::holds_alternative<Conjugated>(adaptor)) return "Conjugation";
  if (std::get<Framed>(adaptor) == Framed::windowed) return type("Windowing", real_type(precision_));
  return type("Detrending", real_type(precision_), sums(lines, adapted));
}

std::string PortText::sums(const Numbering& lines, const Adapted& adapted) {
  return join_texts(adapted.sums, [&](const Location& sum) { return addresses_.linear(lines, sum); });
}

}  // namespace texfft::detail
