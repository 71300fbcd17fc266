#pragma once

#include <texfft/conv/graph_of.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/fft/planner/methods/transform.hpp>
#include <texfft/fft/planner/routine.hpp>

/// What the planner makes of public problems.
namespace texfft::test {

inline detail::Steps decompose(const Problem& problem, detail::Radices radices = detail::Radices::mixed) {
  return decompose(detail::graph_of(problem), radices);
}

inline detail::OverlapSave plan_convolution(const Convolution& convolution, const detail::Target& target) {
  return std::get<detail::OverlapSave>(plan(graph_of(convolution, detail::Use::kept), target).sections.at(0).work);
}

}  // namespace texfft::test
