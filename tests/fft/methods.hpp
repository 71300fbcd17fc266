#pragma once

#include <string>
#include <vector>

#include <texfft/tests/support/temporary_file.hpp>
#include <texfft/tests/support/transform.hpp>

namespace texfft::test {

/// A small problem, and a tuning entry that sends it down a road that the planner keeps for large ones.
struct ForcedMethod {
  std::string name;
  Problem problem;
  std::string signature;
  std::string method;
  std::string words;  ///< that the plan's description must hold

  [[nodiscard]] Plan plan(Options options) const {
    const TemporaryFile file(name, detail::concat(signature, " | 0 | ", method));
    options.tuning = file.path();
    return Plan(problem, options);
  }
};

inline std::vector<ForcedMethod> complex_methods() {
  constexpr auto kInPlace = Placement::in_place;
  return {
      {"Block", {.shape = {512}, .batch = 5}, "f32 complex rows 9", "9 p8 t256 r1 ahead16 each", "one block"},
      {"Cluster", {.shape = {2048}, .batch = 3}, "f32 complex rows 11", "5*6 p8 t64 r1", "cluster of 4"},
      {"ClusterF64",
       {.shape = {1024}, .batch = 2, .precision = Precision::f64, .placement = kInPlace},
       "f64 complex rows 10",
       "5*5 p4 t32 r1",
       "cluster of 8"},
      {"Trailing",
       {.shape = {1024}, .batch = 13},
       "f32 complex rows 10",
       "5>5 p8 t32 r1 lag16 ahead8",
       "trailing pass,"},
      {"Ring",
       {.shape = {1024}, .batch = 23, .placement = kInPlace},
       "f32 in-place rows 10",
       "4>6 p8 t32 r1 lag16 each",
       "through a ring"},
      {"TwoLaunches",
       {.shape = {512}, .batch = 3, .placement = kInPlace},
       "f32 in-place rows 9",
       "4 p4 t32 r1; 5 p8 t64 r1",
       "launch 2"},
      {"StripsLast",
       {.shape = {8192}, .batch = 2, .placement = kInPlace},
       "f32 in-place rows 13",
       "5 p8 t64 r1; 4>4 p4 t32 r1 lag16 strip64",
       "launch 2: trailing"},
      {"StripsFirst",
       {.shape = {8192}, .batch = 2},
       "f32 complex rows 13",
       "4>4 p4 t32 r1 lag16 strip64; 5 p8 t64 r1",
       "launch 1: trailing"},
      {"StripClusters",
       {.shape = {8192}, .batch = 2},
       "f32 complex rows 13",
       "4*4 p4 t64 r1 strip32 ahead4; 5 p8 t64 r1",
       "cluster of 4"},
      {"TwoStripClusters",
       {.shape = {16384}, .batch = 2, .placement = kInPlace},
       "f32 in-place rows 14",
       "5*2 p4 t64 r1 strip64 ahead4; 5*2 p4 t64 r1 strip32",
       "cluster of 2"},
      {"ColumnCluster",
       {.shape = {256, 24}, .batch = 2, .axes = {0}, .placement = kInPlace},
       "f32 in-place columns 8",
       "4*4 p4 t64 r1 strip64 ahead4",
       "cluster of 8"},
      {"ColumnRing",
       {.shape = {256, 48}, .batch = 2, .axes = {0}, .placement = kInPlace},
       "f32 in-place columns 8",
       "4>4 p4 t32 r1 lag16 strip64",
       "through a ring"},
      {"PlaneCluster",
       {.shape = {32, 64}, .batch = 3},
       "f32 complex rows 6 + complex columns 5",
       "6*5 p8 t64 r1",
       "cluster of 4"},
      {"PlanesThenColumns",
       {.shape = {16, 8, 8}, .batch = 7},
       "f32 complex rows 3 + complex columns 3 + complex columns 4",
       "3*3>4 p4 t32 r1 lag8",
       "trailing"},
  };
}

inline std::vector<ForcedMethod> real_and_chirp_methods() {
  constexpr auto kR2c = Kind::real_to_complex;
  constexpr auto kC2r = Kind::complex_to_real;
  return {
      {"PlaneTrailing",
       {.shape = {32, 64}, .batch = 7, .kind = kR2c},
       "f32 r2c rows 5 + complex columns 5",
       "5>5 p8 t32 r1 lag16 ahead8",
       "trailing"},
      {"RealRing",
       {.shape = {2048}, .batch = 11, .kind = kR2c},
       "f32 r2c rows 10",
       "5>5 p8 t32 r1 lag16 ahead8",
       "through a ring"},
      {"RealThreePasses",
       {.shape = {8192}, .batch = 2, .kind = kR2c},
       "f32 r2c rows 12",
       "4>4 p4 t32 r1 lag16; 4 p4 t32 r1",
       "launch 2"},
      {"RealCluster", {.shape = {4096}, .batch = 3, .kind = kR2c}, "f32 r2c rows 11", "6*5 p8 t64 r1", "cluster of 4"},
      {"RealHandover", {.shape = {128}, .batch = 7, .kind = kR2c}, "f32 r2c rows 6", "3*3 p4 t64 r1", "one block"},
      {"RealChirpCluster",
       {.shape = {802}, .batch = 2, .kind = kR2c},
       "f32 chirp rows 10",
       "5*5*5 p8 t32 r1",
       "cluster of 4"},
      {"InverseRealCluster",
       {.shape = {1025}, .batch = 3, .kind = kC2r},
       "f32 c2r rows 10",
       "5*5 p8 t32 r1 ahead4",
       "cluster of 4"},
      {"ChirpRing", {.shape = {401}, .batch = 19}, "f32 chirp rows 10", "4>6>4 p8 t32 r1 lag16", "through a ring"},
      {"ChirpCluster", {.shape = {401}, .batch = 2}, "f32 chirp rows 10", "5*5*5 p8 t32 r1", "cluster of 4"},
      {"ChirpFivePasses", {.shape = {257}, .batch = 9}, "f32 chirp rows 9", "3>3>3>3>3 p4 t32 r1 lag4", "ring"},
      {"RealChirpOddHalf",
       {.shape = {802}, .batch = 3, .kind = kR2c},
       "f32 chirp rows 10",
       "4>6>4 p8 t32 r1 lag16",
       "ring"},
      {"RealChirpEvenHalf",
       {.shape = {1000}, .batch = 3, .kind = kR2c},
       "f32 chirp rows 10",
       "4>6>4 p8 t32 r1 lag16",
       "ring"},
  };
}

/// Every kind of launch and of handover, with batches that leave a last tile or group part empty and go round the ring.
inline std::vector<ForcedMethod> forced_methods() {
  std::vector<ForcedMethod> methods = complex_methods();
  for (const ForcedMethod& method : real_and_chirp_methods()) methods.push_back(method);
  return methods;
}

}  // namespace texfft::test
