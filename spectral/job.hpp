#pragma once

#include <memory>
#include <string>

#include <texfft/core/error.hpp>
#include <texfft/core/options.hpp>
#include <texfft/core/types.hpp>

namespace texfft::detail {

class Executor;

/// What the classes of this folder share. Like a Plan, each is immutable, its copies share it, and its calls only
/// enqueue work.
class SpectralJob {
 public:
  /// With the batch as its first axis.
  [[nodiscard]] const Shape& output_shape() const;
  [[nodiscard]] Device device() const;
  [[nodiscard]] std::size_t workspace_bytes() const;
  /// The schedule, for people to read.
  [[nodiscard]] std::string describe() const;

 protected:
  explicit SpectralJob(std::shared_ptr<const Executor> executor) : executor_(std::move(executor)) {}

  [[nodiscard]] const Executor& executor() const { return *executor_; }

 private:
  friend const Executor& executor_of(const SpectralJob& job) { return *job.executor_; }

  std::shared_ptr<const Executor> executor_;
};

}  // namespace texfft::detail
