#pragma once

#include <algorithm>
#include <set>
#include <string_view>

#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>
#include <texfft/multigpu/copies.hpp>
#include <texfft/multigpu/sharded_array.hpp>
#include <texfft/multigpu/work.hpp>

/// The arrays of one call, wherever they lie, as lists of parts. The checks throw InvalidArgument.
namespace texfft::detail::multi {

struct Operands {
  Parts input;
  Parts output;
  Direction direction = Direction::forward;
  std::span<const HookArguments> hooks;  ///< none, one for all members, or one for each
};

/// `range` of a cut, stored densely.
inline Operand operand_of(std::string_view role, const Cut& cut, Range range) {
  return {role, cut.type, {0, cut.share(range).elements()}};
}

/// One part, on the host or on a GPU. `role` ("input") names it in messages.
inline Parts parts_of(InputPointer whole, const Cut& cut, std::string_view role) {
  const int memory = memory_of(whole.address);
  operand_of(role, cut, cut.all()).check(whole, device_with(memory));
  return {{cut.all(), whole.address, memory}};
}

/// One part for each shard.
inline Parts parts_of(const ShardedArray& array, const Cut& cut, std::string_view role) {
  operand_of(role, cut, cut.all()).check_type(array.type());
  Parts parts;
  for (const auto& [gpu, share, data] : array.shards()) {
    const Range range = {share.first, share.first + share.count};
    if (share != cut.share(range)) {
      throw InvalidArgument(concat("the ", role, " is split as ", shape_text({share.outer, share.extent, share.inner}),
                                   ", but must be split as ", shape_text({cut.outer, cut.extent, cut.inner})));
    }
    parts.push_back({range, data, gpu});
  }
  return parts;
}

/// The arrays must not overlap, except that with `in_place` they may be one.
inline void admit(const Operands& operands, const Cuts& cuts, bool in_place) {
  for (const Part& from : operands.input) {
    for (const Part& to : operands.output) {
      if (in_place && from.address == to.address && &from - operands.input.data() == &to - operands.output.data())
        continue;
      check_apart(operand_of("input", cuts.input, from.range), from.address,
                  operand_of("output", cuts.output, to.range), to.address);
    }
  }
}

/// Refuses a caller's stream, the `number`-th, that is not of `gpu`, which is current.
inline void check_stream(Stream stream, int gpu, std::size_t number) {
  if (stream == nullptr || capturing(stream)) return;  // a capture forbids the question
  int owner = gpu;
  check(cudaStreamGetDevice(stream, &owner), "asking for a stream's GPU");
  if (owner == gpu) return;
  throw InvalidArgument(concat("stream ", number, " belongs to GPU ", owner, ", but its share is on GPU ", gpu));
}

/// Waits for the default streams that may be using the two arrays.
inline void await_users(const Parts& first, const Parts& second) {
  std::set<int> memories;
  for (const Parts* parts : {&first, &second}) {
    for (const Part& part : *parts) {
      if (memories.insert(part.memory).second) await_users_of(part.memory);
    }
  }
}

/// Copies one array to another that is split differently, and waits.
inline void copy_parts(const Cut& cut, const Parts& target, const Parts& source) {
  await_users(target, source);
  for (const Part& to : target) {
    for (const Part& from : source) {
      const DeviceGuard guard(device_with(std::max(to.memory, from.memory)));
      copy_common(cut, to, from, nullptr);
    }
  }
  await_users(target, source);
}

}  // namespace texfft::detail::multi
