#if RESOLVENT_HIP
#include <hipcub/device/device_radix_sort.hpp>
#include <hipcub/device/device_scan.hpp>
namespace cub = hipcub;
using Plus = hipcub::Sum;
#else
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>
using Plus = cuda::std::plus<>;
#endif

#include <algorithm>

#include "backend/gpu/device_guard.hpp"
#include "backend/gpu/gpu_backend.hpp"
#include "core/algorithms.hpp"
#include "core/buffer.hpp"

namespace resolvent::detail::gpu {

namespace {

/// CUB's two calls: the first asks for the size of the workspace, and the second does the work.
template <class Algorithm>
void run_cub(Backend& backend, const char* action, Algorithm algorithm) {
  const DeviceGuard current(as_gpu(backend).ordinal());
  clear_last_error();  // CUB would take any earlier call's failure for its own.
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes, as_gpu(backend).stream()), action);
  const Buffer<char> workspace(backend, static_cast<Index>(bytes) + 1);
  check(algorithm(workspace.data(), bytes, as_gpu(backend).stream()), action);
}

}  // namespace

/// CUB's scan counts in an int before CUDA 12.8, so a longer one goes in pieces, each from the sum so far.
void exclusive_scan(Backend& backend, Index* counts, Index n) {
  constexpr Index longest_piece = Index{1} << 30;
  Index sum = 0;
  for (Index first = 0; first < n; first += longest_piece) {
    Index* piece = counts + first;
    const auto length = static_cast<int>(std::min(n - first, longest_piece));
    const bool has_next = first + length < n;
    const Index last_count = has_next ? read_back(backend, piece + length - 1) : 0;
    run_cub(backend, "scan", [&](void* workspace, std::size_t& bytes, cudaStream_t stream) {
      return cub::DeviceScan::ExclusiveScan(workspace, bytes, piece, piece, Plus{}, sum, length, stream);
    });
    if (has_next) sum = read_back(backend, piece + length - 1) + last_count;
  }
}

void sort_by_key(Backend& backend, Index* keys, Index* values, Index n, int key_bits) {
  const Buffer<Index> other_keys(backend, n);
  const Buffer<Index> other_values(backend, n);
  cub::DoubleBuffer<Index> key_pair(keys, other_keys.data());
  cub::DoubleBuffer<Index> value_pair(values, other_values.data());
  run_cub(backend, "sort", [&](void* workspace, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, key_pair, value_pair, n, 0, key_bits, stream);
  });
  const Extent all{other_keys.bytes()};
  if (key_pair.Current() != keys) backend.copy(keys, key_pair.Current(), all, Direction::on_device);
  if (value_pair.Current() != values) backend.copy(values, value_pair.Current(), all, Direction::on_device);
}

void sort_by_bits(Backend& backend, Buffer<Index>& words, int first_bit, int bits) {
  Buffer<Index> others(backend, words.size());
  cub::DoubleBuffer<Index> pair(words.data(), others.data());
  run_cub(backend, "sort", [&](void* workspace, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortKeys(workspace, bytes, pair, words.size(), first_bit, first_bit + bits,
                                          stream);
  });
  if (pair.Current() != words.data()) words = std::move(others);
}

}  // namespace resolvent::detail::gpu
