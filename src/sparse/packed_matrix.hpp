#pragma once

#include <optional>

#include "core/buffer.hpp"
#include "sparse/slice.hpp"

namespace resolvent::detail {

/// Owns the packed form that sparse/slice.hpp describes.
template <class V>
class PackedMatrix {
 public:
  /// Packs the pattern, unless products would move nearly as many bytes as from CSR. Blocks.
  /// copy_values() must follow.
  static std::optional<PackedMatrix> make(Backend& backend, const Pattern& pattern);

  void copy_values(Backend& backend, const Csr<V>& matrix);

  Packed<V> view() const { return {slices_.data(), quads_.data(), values_.data(), bytes_}; }

 private:
  Buffer<Slice> slices_;
  Buffer<Quad> quads_;
  Buffer<V> values_;
  Index bytes_ = 0;
};

/// The bytes of the matrix that a product reads from CSR.
template <class V>
double csr_bytes(const Pattern& pattern) {
  return static_cast<double>(pattern.entries * (sizeof(V) + sizeof(LocalIndex)) +
                             pattern.rows * sizeof(Index));
}

}  // namespace resolvent::detail
