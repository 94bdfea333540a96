#include "core/algorithms.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "core/launch.hpp"

namespace resolvent::detail {

namespace {

/// Runs host code in the stream order of a cpu or simulated back end.
void run_on_host(Backend& backend, std::function<void()> task) {
  if (backend.device() == Device::simulated) {
    static_cast<SimulatedBackend&>(backend).enqueue(std::move(task));
  } else {
    task();
  }
}

int bits_below(Index limit) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::max<Index>(limit, 1) - 1)));
}

/// For keys that are no more numerous than the pairs, as in a transpose.
void sort_by_counting(Index* keys, Index* values, Index n, int key_bits) {
  const Index key_limit = Index{1} << key_bits;
  std::vector<Index> next(key_limit + 1);
  for (Index k = 0; k < n; ++k) ++next[keys[k] + 1];
  std::inclusive_scan(next.begin(), next.end(), next.begin());
  const std::vector<Index> unsorted(values, values + n);
  for (Index k = 0; k < n; ++k) values[next[keys[k]]++] = unsorted[k];
  for (Index key = 0, first = 0; key < key_limit; first = next[key++])
    std::fill(keys + first, keys + next[key], key);
}

/// Deals the pairs into small buckets by their leading bits, and sorts each bucket on its own.
void sort_by_buckets(Index* keys, Index* values, Index n, int key_bits, int threads) {
  const int bucket_bits =
      std::min(key_bits, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n / 16))));
  const int shift = key_bits - bucket_bits;
  const Index buckets = Index{1} << bucket_bits;
  std::vector<Index> starts(buckets + 1);
  for (Index k = 0; k < n; ++k) ++starts[keys[k] >> shift];
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());

  // Each key goes with its first position, which breaks ties.
  std::vector<std::pair<Index, Index>> dealt(n);
  for (Index k = n - 1; k >= 0; --k) dealt[--starts[keys[k] >> shift]] = {keys[k], k};
#pragma omp parallel for schedule(dynamic, 256) num_threads(threads) if (buckets > 256)
  for (Index bucket = 0; bucket < buckets; ++bucket) {
    std::sort(dealt.begin() + starts[bucket], dealt.begin() + starts[bucket + 1]);
    for (Index k = starts[bucket]; k < starts[bucket + 1]; ++k) {
      keys[k] = dealt[k].first;
      dealt[k].second = values[dealt[k].second];
    }
  }
  for (Index k = 0; k < n; ++k) values[k] = dealt[k].second;
}

}  // namespace

void exclusive_scan(Backend& backend, Index* counts, Index n) {
  backend.zero(counts + n, {.bytes = sizeof(Index)});
  if constexpr (gpu::is_built) {
    if (backend.device() == Device::gpu) return gpu::exclusive_scan(backend, counts, n + 1);
  }
  run_on_host(backend, [=] {
    Index total = 0;
    for (Index k = 0; k <= n; ++k) total += std::exchange(counts[k], total);
  });
}

void sort_by_key(Backend& backend, Index* keys, Index* values, Index n, Index key_limit) {
  if (n < 2 || key_limit < 2) return;
  const int key_bits = bits_below(key_limit);
  if constexpr (gpu::is_built) {
    if (backend.device() == Device::gpu) return gpu::sort_by_key(backend, keys, values, n, key_bits);
  }
  const int threads = static_cast<CpuBackend&>(backend.host()).threads();
  run_on_host(backend, [=] {
    if (std::is_sorted(keys, keys + n)) return;
    key_limit <= n ? sort_by_counting(keys, values, n, key_bits)
                   : sort_by_buckets(keys, values, n, key_bits, threads);
  });
}

KeyedPositions::KeyedPositions(Index key_limit, Index positions)
    : key_bits(bits_below(key_limit)), position_bits(bits_below(positions)) {
  if (key_bits + position_bits > std::numeric_limits<Index>::digits)
    throw InputError("the matrix has too many entries and columns for one device to sort; use more ranks");
}

void KeyedPositions::sort(Backend& backend, Buffer<Index>& words) const {
  const Index n = words.size();
  if (n < 2 || key_bits == 0) return;
  if constexpr (gpu::is_built) {
    if (backend.device() == Device::gpu) return gpu::sort_by_bits(backend, words, position_bits, key_bits);
  }
  constexpr Index most_counts_a_word = 8;
  if (Index{1} << key_bits > most_counts_a_word * n)
    return run_on_host(backend, [n, all = words.data()] { std::sort(all, all + n); });
  Buffer<Index> sorted(backend, n);
  run_on_host(backend, [*this, n, from = words.data(), to = sorted.data()] {
    std::vector<Index> next((Index{1} << key_bits) + 1);
    for (Index k = 0; k < n; ++k) ++next[(from[k] >> position_bits) + 1];
    std::inclusive_scan(next.begin(), next.end(), next.begin());
    for (Index k = 0; k < n; ++k) to[next[from[k] >> position_bits]++] = from[k];
  });
  words = std::move(sorted);
}

Index read_back(Backend& backend, const Index* value) {
  const Mailbox<Index> result(backend, 1);
  backend.copy(result.data(), value, {.bytes = sizeof(Index)}, Direction::to_host);
  return result[0];
}

}  // namespace resolvent::detail
