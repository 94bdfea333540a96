#pragma once

#include <optional>

#include "core/buffer.hpp"
#include "resolvent/sparse_format.hpp"
#include "sparse/product/slice.hpp"

namespace resolvent::detail {

/// The most entries that the 32-bit places of the packed form can reach, padding included.
inline constexpr Index max_entries = Index{1} << 34;

/// Owns the packed form that sparse/product/slice.hpp describes.
template <class V>
class PackedMatrix {
 public:
  /// Packs the pattern in any format but CSR. The automatic one gives nothing where products would move
  /// nearly as many bytes as from CSR. Blocks. copy_values() must follow.
  static std::optional<PackedMatrix> make(Backend& backend, const Pattern& pattern,
                                          SparseFormat format = SparseFormat::automatic);

  void copy_values(Backend& backend, const Csr<V>& matrix);

  Packed<V> view() const {
    return {slices_.data(), quads_.data(), values_.data(), bytes_, diagonals_.data()};
  }

 private:
  void list_diagonals(Backend& backend, Index model, int steps);

  Buffer<Slice> slices_;
  Buffer<Quad> quads_;
  Buffer<V> values_;
  Index bytes_ = 0;
  // Both are empty unless slices may be symmetric.
  Buffer<Quad> diagonals_;
  Buffer<bool> is_full_;
};

/// The bytes of the matrix that a product reads from CSR.
template <class V>
double csr_bytes(const Pattern& pattern) {
  return static_cast<double>(pattern.entries * (sizeof(V) + sizeof(LocalIndex)) +
                             pattern.rows * sizeof(Index));
}

}  // namespace resolvent::detail
