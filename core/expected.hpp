#pragma once

#include <string_view>
#include <utility>

namespace texfft::detail {

/// Why there is no value. The text is a literal.
struct Refusal {
  std::string_view reason;
};

/// A value, or the reason why there is none.
template <class T>
class Expected {
 public:
  Expected(T value) : value_(std::move(value)), refused_(false) {}  // NOLINT(google-explicit-constructor)
  Expected(Refusal refusal) : refusal_(refusal) {}                  // NOLINT(google-explicit-constructor)

  explicit operator bool() const { return !refused_; }
  T& operator*() { return value_; }
  const T& operator*() const { return value_; }
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }
  [[nodiscard]] Refusal refusal() const { return refusal_; }

 private:
  T value_{};
  Refusal refusal_;
  bool refused_ = true;
};

}  // namespace texfft::detail
