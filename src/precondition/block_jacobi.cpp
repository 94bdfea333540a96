#include "precondition/block_jacobi.hpp"

#include <fmt/core.h>

#include "core/communicator.hpp"
#include "core/launch.hpp"

namespace resolvent::detail {

int block_size_for(Backend& backend, const Communicator& ranks, const Pattern& matrix,
                   std::optional<Index> given) {
  if (given && matrix.rows % *given != 0) {
    throw InputError(fmt::format("the block size {} does not divide the {} rows", *given, matrix.rows));
  }
  if (given) return static_cast<int>(*given);
  const auto against = ranks.total(reduce(backend, matrix.rows, RefuteBlockSizes{matrix}));
  int size = RefuteBlockSizes::largest;
  while (against[size] > 0) --size;
  return size;
}

template <class V>
BlockJacobi<V>::BlockJacobi(Backend& backend, const Communicator& ranks, const Pattern& matrix,
                            std::optional<Index> block_size)
    : Operator<V>(backend, ranks, matrix.rows),
      size_(block_size_for(backend, ranks, matrix, block_size)),
      inverses_(backend, matrix.rows * size_) {}

template <class V>
void BlockJacobi<V>::set_values(const Csr<V>& matrix) {
  const Timed timed(this->backend(), "pbjacobi invert");
  const Buffer<V> blocks(this->backend(), inverses_.size());
  blocks.zero();
  inverses_.zero();
  const FirstIndex own = reduce(this->backend(), matrix.rows / size_,
                                InvertBlocks<V>{matrix, size_, blocks.data(), inverses_.data()});
  const FirstIndex row = this->ranks().total(own.counted_from(this->ranks().total_before(matrix.rows)));
  if (!row.found()) return;
  throw FactorisationError(
      fmt::format("pbjacobi: the {0} × {0} block that holds row {1}, counted from 0, is singular", size_,
                  row.index),
      FactorisationError::Cause::zero_pivot, row.index);
}

template <class V>
void BlockJacobi<V>::apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const {
  const double entries = static_cast<double>(this->rows()) * y.count;
  const Timed timed(this->backend(), "pbjacobi apply",
                    {entries * size_ * flops_per_multiply_add<V>, entries * (size_ + 2) * sizeof(V)});
  launch_teams(this->backend(), {grid_of_tiles(this->backend(), this->rows()).teams, y.count},
               MultiplyBlocks<V>{this->rows(), size_, inverses_.data(), x, y, stopped});
}

#define RV_INSTANTIATE(V) template class BlockJacobi<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
