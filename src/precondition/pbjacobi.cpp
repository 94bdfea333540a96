#include "precondition/pbjacobi.hpp"

#include <fmt/core.h>

#include "core/launch.hpp"
#include "core/ranks/communicator.hpp"
#include "operator/node.hpp"
#include "precondition/diagonal_blocks.hpp"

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

namespace {

/// M is the small dense blocks on A's diagonal.
template <class T>
class PointBlockJacobi final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  explicit PointBlockJacobi(const NodeInputs<T>& inputs)
      : matrix_(*inputs.matrix), given_size_(inputs.options.block_size) {}

  void follow_values() override {
    Backend& backend = matrix_.backend();
    const Communicator& ranks = matrix_.ranks();
    const Csr<V>& local = matrix_.blocks()->local;
    if (!inverses_)
      inverses_.emplace(backend, local.rows, block_size_for(backend, ranks, local, given_size_));
    const int size = inverses_->size;
    const FirstIndex own = inverses_->invert(local);
    const FirstIndex row = ranks.total(own.counted_from(matrix_.row_layout().first_row()));
    if (!row.found()) return;
    throw FactorisationError(
        fmt::format("pbjacobi: the {0} × {0} block that holds row {1}, counted from 0, is singular", size,
                    row.index),
        FactorisationError::Cause::zero_pivot, row.index);
  }

  SharedOperator<V> inverse(Orientation orientation, int /*columns*/) override {
    if (orientation == Orientation::plain) return borrowed<V>(*inverses_);
    return inverses_->adjoint();
  }

  std::string describe() const override {
    return inverses_ ? fmt::format("block size {}\n", inverses_->size) : "";
  }

 private:
  MatrixSource<T>& matrix_;
  std::optional<Index> given_size_;
  std::optional<DiagonalBlocks<V>> inverses_;
};

}  // namespace

const PreconditionerType pbjacobi_type{
    .name = "pbjacobi", .properties = {.reach = Reach::local}, .make = makers_of<PointBlockJacobi>};

}  // namespace resolvent::detail
