#include "sparse/packed_matrix.hpp"

#include "core/algorithms.hpp"
#include "core/launch.hpp"
#include "sparse/pack_kernels.hpp"

namespace resolvent::detail {

template <class V>
std::optional<PackedMatrix<V>> PackedMatrix<V>::make(Backend& backend, const Pattern& pattern) {
  const Timed timed(backend, "sparse pack pattern");
  const Index slices = pattern.slices();
  PackedMatrix packed;
  packed.slices_ = Buffer<Slice>(backend, slices);
  const Buffer<Index> first_words(backend, slices + 1);
  for_each_warp(backend, slices, ChooseSlices{pattern, packed.slices_.data(), first_words.data()});
  exclusive_scan(backend, first_words.data(), slices);
  const Index words = read_back(backend, first_words.data() + slices);

  constexpr double share_worth_a_second_copy = 0.92;
  if (packed_bytes<V>(pattern, words) > share_worth_a_second_copy * csr_bytes<V>(pattern))
    return std::nullopt;
  packed.words_ = Buffer<Word>(backend, words);
  packed.values_ = Buffer<V>(backend, pattern.entries);
  for_each_warp(backend, slices,
                WriteWords{pattern, packed.slices_.data(), first_words.data(), packed.words_.data()});
  return packed;
}

template <class V>
void PackedMatrix<V>::copy_values(Backend& backend, const Csr<V>& matrix) {
  const Timed timed(backend, "sparse pack values", {.bytes = 2.0 * static_cast<double>(values_.bytes())});
  for_each_warp(backend, slices_.size(),
                CopyValues<V>{matrix, slices_.data(), words_.data(), values_.data()});
}

#define RV_INSTANTIATE(V) template class PackedMatrix<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
