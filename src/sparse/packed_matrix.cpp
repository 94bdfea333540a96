#include "sparse/packed_matrix.hpp"

#include "core/algorithms.hpp"
#include "core/launch.hpp"
#include "sparse/pack_kernels.hpp"

namespace resolvent::detail {

template <class V>
std::optional<PackedMatrix<V>> PackedMatrix<V>::make(Backend& backend, const Pattern& pattern,
                                                     SparseFormat format) {
  const Timed timed(backend, "sparse pack pattern");
  const Index slices = pattern.slices();
  PackedMatrix packed;
  packed.slices_ = Buffer<Slice>(backend, slices);
  const int least_width =
      format == SparseFormat::ell ? reduce(backend, pattern.rows, FindLongestShortRow{pattern}).length : 0;
  for_each_warp(backend, slices,
                ChooseSlices{pattern, sizeof(V), format, least_width, packed.slices_.data()});
  const Buffer<Index> places(backend, slices + 1);
  const auto totals =
      reduce(backend, slices, SizeSlices{pattern, sizeof(V), packed.slices_.data(), places.data()});
  const Place size = Place::of(totals[SizeSlices::room]);
  packed.bytes_ = totals[SizeSlices::bytes];

  constexpr double share_worth_packing = 0.92;
  const bool pays = static_cast<double>(packed.bytes_) <= share_worth_packing * csr_bytes<V>(pattern);
  const bool fits = packed.bytes_ <= max_entries * Index{sizeof(V) + sizeof(LocalIndex)};
  if (format == SparseFormat::automatic && !(pays && fits)) return std::nullopt;
  if (!fits) {
    throw InputError("with its padding the matrix takes " + std::to_string(packed.bytes_) +
                     " bytes, too many for the indices of an ELL format");
  }
  packed.quads_ = Buffer<Quad>(backend, size.quads);
  packed.values_ = Buffer<V>(backend, size.steps * warp_size);
  exclusive_scan(backend, places.data(), slices);
  for_each_warp(backend, slices,
                WriteWords{pattern, packed.slices_.data(), places.data(), packed.quads_.data()});
  return packed;
}

template <class V>
void PackedMatrix<V>::copy_values(Backend& backend, const Csr<V>& matrix) {
  if (values_.size() == 0) return;
  const Timed timed(backend, "sparse pack values", {.bytes = 2.0 * static_cast<double>(values_.bytes())});
  for_each_warp(backend, slices_.size(), CopyValues<V>{matrix, view(), values_.data()});
}

#define RV_INSTANTIATE(V) template class PackedMatrix<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
