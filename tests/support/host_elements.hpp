#pragma once

#include <texfft/core/elements.hpp>

namespace texfft::detail {

/// Loads and stores the elements of a host array of any type, part by part.
template <class Real>
struct HostElements {
  Complex<Real> (*load)(const void* array, Index offset);
  void (*store)(void* array, Index offset, Complex<Real> value);

  static HostElements of(ElementType type) {
    return with_number_type(type, [&]<class Number>(Number) {
      return type.domain == Domain::real ? HostElements{load_parts<Number, 1>, store_parts<Number, 1>}
                                         : HostElements{load_parts<Number, 2>, store_parts<Number, 2>};
    });
  }

 private:
  template <class Number, int Parts>
  static Complex<Real> load_parts(const void* array, Index offset) {
    const Number* parts = static_cast<const Number*>(array) + Parts * offset;
    return {converted<Real>(parts[0]), Parts == 2 ? converted<Real>(parts[Parts - 1]) : 0};
  }

  template <class Number, int Parts>
  static void store_parts(void* array, Index offset, Complex<Real> value) {
    Number* parts = static_cast<Number*>(array) + Parts * offset;
    parts[Parts - 1] = converted<Number>(value.im);
    parts[0] = converted<Number>(value.re);
  }
};

}  // namespace texfft::detail
