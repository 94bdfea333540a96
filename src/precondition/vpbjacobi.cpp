// Point-block Jacobi with blocks of different sizes.

#include "precondition/vpbjacobi.hpp"

#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "core/launch.hpp"
#include "operator/node.hpp"
#include "precondition/vpbjacobi_kernels.hpp"

namespace resolvent::detail {

std::vector<Index> checked_block_sizes(IndexSpan sizes, Index rows) {
  if (sizes.data() == nullptr && sizes.size() > 0)
    throw InputError("set_block_sizes: the sizes are a null pointer");
  std::vector<Index> checked;
  Index total = 0;
  for (Index block = 0; block < sizes.size(); ++block) {
    const Index size = Indices{sizes.data(), sizes.width()}[block];
    if (size < 1 || size > largest_variable_block) {
      throw InputError(fmt::format(
          "set_block_sizes: block {}, counted from 0, has size {}, but must have from 1 to {} rows", block,
          size, largest_variable_block));
    }
    checked.push_back(size);
    total += size;
  }
  require_size("set_block_sizes", "the sum of the sizes", total, rows);
  return checked;
}

namespace {

template <class T>
class VariableBlockJacobi final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  explicit VariableBlockJacobi(const NodeInputs<T>& inputs)
      : matrix_(*inputs.matrix), given_sizes_(inputs.hints->block_sizes) {}

  void follow_values() override {
    Backend& backend = matrix_.backend();
    const Csr<V>& local = matrix_.blocks()->local;
    if (!inverses_) find_blocks(local);
    const Timed timed(backend, "vpbjacobi invert");
    const Buffer<V> work(backend, inverses_->size());
    work.zero();
    inverses_->zero();
    const FirstIndex own =
        reduce(backend, count(), InvertVariableBlocks<V>{local, blocks(), work.data(), inverses_->data()});
    const FirstIndex row = matrix_.ranks().total(own.counted_from(matrix_.row_layout().first_row()));
    if (!row.found()) return;
    throw FactorisationError(
        fmt::format("vpbjacobi: the block that starts at row {}, counted from 0, is singular", row.index),
        FactorisationError::Cause::zero_pivot, row.index);
  }

  SharedOperator<V> inverse(Orientation orientation, int /*columns*/) override {
    return std::make_shared<Product>(*this, orientation);
  }

  std::string describe() const override {
    if (!inverses_) return {};
    return fmt::format("{} blocks{}, {}\n", count(), matrix_.split() ? " on this rank" : "",
                       given_sizes_ ? "as given" : "found from the pattern");
  }

 private:
  class Product final : public Operator<V> {
   public:
    Product(const VariableBlockJacobi& node, Orientation orientation)
        : Operator<V>(node.matrix_.backend(), node.matrix_.row_layout().local_rows()),
          blocks_(node.blocks()),
          entries_(node.inverses_->data()),
          is_adjoint_(orientation == Orientation::adjoint) {}

    void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
      const Timed timed(this->backend(), "vpbjacobi apply");
      launch_teams(this->backend(), {grid_of_tiles(this->backend(), this->rows()).teams, y.count},
                   MultiplyVariableBlocks<V>{this->rows(), blocks_, entries_, is_adjoint_, x, y, stopped});
    }

   private:
    VariableBlocks blocks_;
    const V* entries_;
    bool is_adjoint_;
  };

  Index count() const { return first_rows_.size() - 1; }
  VariableBlocks blocks() const { return {starts_before_.data(), first_rows_.data(), first_entries_.data()}; }

  /// 1 for each row that starts a block, with room for their total.
  Buffer<Index> marked_starts(const Pattern& local) const {
    Backend& backend = matrix_.backend();
    if (!given_sizes_) {
      Buffer<Index> marks(backend, local.rows + 1);
      generate(backend, local.rows, marks.data(), MarkNewPattern{local});
      return marks;
    }
    std::vector<Index> marks(local.rows + 1);
    for (Index row = 0; const Index size : *given_sizes_) marks[std::exchange(row, row + size)] = 1;
    return uploaded(backend, marks);
  }

  void find_blocks(const Pattern& local) {
    Backend& backend = matrix_.backend();
    starts_before_ = marked_starts(local);
    exclusive_scan(backend, starts_before_.data(), local.rows);
    first_rows_ = Buffer<Index>(backend, read_back(backend, starts_before_.data() + local.rows) + 1);
    for_each(backend, local.rows + 1, ListFirstRows{local.rows, starts_before_.data(), first_rows_.data()});
    first_entries_ = Buffer<Index>(backend, count() + 1);
    generate(backend, count(), first_entries_.data(), CountBlockEntries{blocks()});
    exclusive_scan(backend, first_entries_.data(), count());
    inverses_.emplace(backend, read_back(backend, first_entries_.data() + count()));
  }

  MatrixSource<T>& matrix_;
  std::optional<std::vector<Index>> given_sizes_;
  Buffer<Index> starts_before_;
  Buffer<Index> first_rows_;
  Buffer<Index> first_entries_;
  std::optional<Buffer<V>> inverses_;
};

}  // namespace

const PreconditionerType vpbjacobi_type{
    .name = "vpbjacobi", .properties = {.reach = Reach::local}, .make = makers_of<VariableBlockJacobi>};

}  // namespace resolvent::detail
