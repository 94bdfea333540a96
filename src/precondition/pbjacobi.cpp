#include "precondition/pbjacobi.hpp"

#include <fmt/core.h>

#include "core/launch.hpp"
#include "core/ranks/communicator.hpp"
#include "operator/node.hpp"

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

/// Small dense blocks on a diagonal, kept by columns: entry j of each row together.
template <class V>
class DiagonalBlocks final : public Operator<V> {
 public:
  DiagonalBlocks(Backend& backend, Index rows, int block_size)
      : Operator<V>(backend, rows), size(block_size), entries(backend, rows * size) {}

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
    const Timed timed(backend, "pbjacobi invert");
    const int size = inverses_->size;
    const Buffer<V> blocks(backend, inverses_->entries.size());
    blocks.zero();
    inverses_->entries.zero();
    const FirstIndex own = reduce(backend, local.rows / size,
                                  InvertBlocks<V>{local, size, blocks.data(), inverses_->entries.data()});
    const FirstIndex row = ranks.total(own.counted_from(matrix_.row_layout().first_row()));
    if (!row.found()) return;
    throw FactorisationError(
        fmt::format("pbjacobi: the {0} × {0} block that holds row {1}, counted from 0, is singular", size,
                    row.index),
        FactorisationError::Cause::zero_pivot, row.index);
  }

  SharedOperator<V> inverse(Orientation orientation, int /*columns*/) override {
    if (orientation == Orientation::plain) return borrowed<V>(*inverses_);
    const Index rows = inverses_->rows();
    const auto adjoint = std::make_shared<DiagonalBlocks<V>>(matrix_.backend(), rows, inverses_->size);
    generate(matrix_.backend(), adjoint->entries.size(), adjoint->entries.data(),
             AdjointOfBlocks<V>{rows, inverses_->size, inverses_->entries.data()});
    return adjoint;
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
