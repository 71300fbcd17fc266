#pragma once

#undef NDEBUG
#include <algorithm>
#include <cassert>
#include <cmath>
#include <vector>

#include <cuda_runtime.h>
#include <gtest/gtest.h>

/// The names that the manual's C++ fragments take for granted, on the emulator.
class Example : public testing::Test {
 protected:
  static constexpr int kFloats = 1 << 20;

  static void* filled(float value) {
    const std::vector<float> values(kFloats, value);
    void* array = nullptr;
    EXPECT_EQ(cudaMalloc(&array, kFloats * sizeof(float)), cudaSuccess);
    EXPECT_EQ(cudaMemcpy(array, values.data(), kFloats * sizeof(float), cudaMemcpyHostToDevice), cudaSuccess);
    return array;
  }

  void expect_output() const {
    float first = NAN;
    ASSERT_EQ(cudaMemcpy(&first, output, sizeof first, cudaMemcpyDeviceToHost), cudaSuccess);
    EXPECT_TRUE(std::isfinite(first));
  }

  void TearDown() override { EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess); }

  void* input = filled(1);
  void* output = filled(NAN);
  void* taps = filled(1);
  void* window = taps;
  void* multiplier = taps;
  cudaStream_t stream = nullptr;
};
