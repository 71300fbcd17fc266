#pragma once

#include <string>
#include <vector>

#include <texfft/core/compiler.hpp>
#include <texfft/core/types.hpp>

namespace texfft::detail {

/// A twiddle source as a kernel's instantiation line names it.
struct Source {
  std::string name;  ///< as the user gave it
  std::string template_name;
  std::string more_arguments;  ///< after the precision, with their leading comma
  std::vector<std::string> includes;
  std::vector<Header> headers;  ///< the user's files
  DiskHeaders cuda_headers;     ///< that those include
  bool exact = false;           ///< every twiddle is the exact value, rounded once
  /// Why it serves powers of two alone, and other lengths go by Bluestein's algorithm. Empty if it serves all.
  std::string_view only_binary;

  [[nodiscard]] std::string type(Precision precision) const;
  /// Adds what `kernel` needs in order to name `type`.
  [[nodiscard]] KernelSource added_to(KernelSource kernel) const;
};

/// The built-in sources, the default first.
std::vector<std::string> source_names();

/// The path in the name of a user's source. Empty for any other name.
std::string file_of_source(const std::string& name);

/// A built-in source by name, with `:SIZE` if it has one, or the path of a `.cuh` file that defines
/// `TwiddleSource`, with `:INTEGER` after it for a second template argument. Throws InvalidArgument.
Source find_source(const std::string& name);

}  // namespace texfft::detail
