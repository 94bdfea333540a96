#pragma once

#include <memory>

#include "core/launch.hpp"
#include "precondition/pbjacobi.hpp"

namespace resolvent::detail {

/// Small dense blocks on a diagonal, kept by columns: entry j of each row together.
template <class V>
class DiagonalBlocks final : public Operator<V> {
 public:
  DiagonalBlocks(Backend& backend, Index rows, int block_size)
      : Operator<V>(backend, rows), size(block_size), entries(backend, rows * size) {}

  /// Makes them the inverses of the matrix's own. Returns the row of the first lost pivot. Blocks.
  FirstIndex invert(const Csr<V>& matrix) const {
    const Timed timed(this->backend(), "pbjacobi invert");
    const Buffer<V> blocks(this->backend(), entries.size());
    blocks.zero();
    entries.zero();
    return reduce(this->backend(), matrix.rows / size,
                  InvertBlocks<V>{matrix, size, blocks.data(), entries.data()});
  }

  std::shared_ptr<const DiagonalBlocks> adjoint() const {
    const auto made = std::make_shared<DiagonalBlocks>(this->backend(), this->rows(), size);
    generate(this->backend(), entries.size(), made->entries.data(),
             AdjointOfBlocks<V>{this->rows(), size, entries.data()});
    return made;
  }

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    const double count = static_cast<double>(this->rows()) * y.count;
    const Timed timed(this->backend(), "pbjacobi apply",
                      {count * size * flops_per_multiply_add<V>, count * (size + 2) * sizeof(V)});
    launch_teams(this->backend(), {grid_of_tiles(this->backend(), this->rows()).teams, y.count},
                 MultiplyBlocks<V>{this->rows(), size, entries.data(), x, y, stopped});
  }

  const int size;
  const Buffer<V> entries;
};

}  // namespace resolvent::detail
