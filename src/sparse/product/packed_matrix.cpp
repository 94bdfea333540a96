#include "sparse/product/packed_matrix.hpp"

#include "core/algorithms.hpp"
#include "core/launch.hpp"
#include "sparse/product/pack_kernels.hpp"
#include "sparse/product/symmetric_slice_kernels.hpp"

namespace resolvent::detail {

template <class V>
std::optional<PackedMatrix<V>> PackedMatrix<V>::make(Backend& backend, const Pattern& pattern,
                                                     SparseFormat format) {
  const Timed timed(backend, "sparse pack pattern");
  const Index slices = pattern.slices();
  PackedMatrix packed;
  packed.slices_ = Buffer<Slice>(backend, slices);
  const int least_width =
      format == SparseFormat::ell ? reduce(backend, pattern.rows, FindLongestShortRow{pattern}).value : 0;
  for_each_warp(backend, slices,
                ChooseSlices{pattern, sizeof(V), format, least_width, packed.slices_.data()});
  const Buffer<Index> places(backend, slices + 1);
  const auto totals =
      reduce(backend, slices, SizeSlices{pattern, sizeof(V), packed.slices_.data(), places.data()});
  const Place size = Place::of(totals.room);
  packed.bytes_ = totals.bytes;

  constexpr double share_worth_packing = 0.92;
  const bool pays = static_cast<double>(packed.bytes_) <= share_worth_packing * csr_bytes<V>(pattern);
  const bool fits = packed.bytes_ <= max_entries * Index{sizeof(V) + sizeof(LocalIndex)};
  if (format == SparseFormat::automatic && !(pays && fits)) return std::nullopt;
  if (!fits) {
    throw InputError("with its padding the matrix takes " + std::to_string(packed.bytes_) +
                     " bytes, too many for the indices of an ELL format");
  }
  const Index even_room = slices * totals.most_steps;
  const bool may_be_symmetric = backend.is_accelerator() && pattern.rows == pattern.cols &&
                                totals.model >= 0 && totals.most_steps > 1 &&
                                10 * even_room <= 11 * size.steps;
  packed.quads_ = Buffer<Quad>(backend, size.quads);
  packed.values_ = Buffer<V>(backend, (may_be_symmetric ? even_room : size.steps) * warp_size);
  exclusive_scan(backend, places.data(), slices);
  for_each_warp(backend, slices,
                WriteWords{pattern, packed.slices_.data(), places.data(),
                           may_be_symmetric ? totals.most_steps : 0, packed.quads_.data()});
  if (may_be_symmetric) packed.list_diagonals(backend, totals.model, totals.most_steps);
  return packed;
}

template <class V>
void PackedMatrix<V>::list_diagonals(Backend& backend, Index model, int steps) {
  diagonals_ = Buffer<Quad>(backend, ceil_div(steps, Quad::size));
  is_full_ = Buffer<bool>(backend, slices_.size());
  for_each(backend, std::max(slices_.size(), diagonals_.size() * Quad::size),
           ListDiagonals{slices_.data(), quads_.data(), slices_.size(), model,
                         reinterpret_cast<Word*>(diagonals_.data()), is_full_.data()});
}

template <class V>
void PackedMatrix<V>::copy_values(Backend& backend, const Csr<V>& matrix) {
  if (values_.size() == 0) return;
  const Timed timed(backend, "sparse pack values", {.bytes = 2.0 * static_cast<double>(values_.bytes())});
  for_each_warp(backend, slices_.size(), CopyValues<V>{matrix, view(), values_.data()});
  for_each_warp(backend, is_full_.size(), FindSymmetricSlices<V>{view(), is_full_.data(), slices_.data()});
}

#define RV_INSTANTIATE(V) template class PackedMatrix<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
