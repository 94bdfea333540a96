#include "resolvent/sampled_product.hpp"

#include <fmt/core.h>

#include "core/launch.hpp"
#include "dense/operands.hpp"
#include "sparse/pattern/patterns.hpp"
#include "sparse/product/sampled_product_kernel.hpp"

namespace resolvent {

using namespace detail;

namespace {

constexpr const char* sampled_name = "sampled_product";

/// Checks the sizes, and gives the cost.
template <class T>
Cost cost_of_sampling(Index entries, const DenseMatrix<T>& left, const DenseMatrix<T>& right,
                      const DenseMatrix<T>& values) {
  require_size(sampled_name, "the number of rows of values", values.rows(), entries);
  require_size(sampled_name, "the number of columns of right", right.cols(), left.cols());
  if (values.cols() == 0 || left.cols() % values.cols() != 0) {
    throw InputError(fmt::format("{}: {} columns cannot be cut into {} equal groups, one for each of values",
                                 sampled_name, left.cols(), values.cols()));
  }
  const Index terms = left.cols() / values.cols();
  Cost cost = entrywise_cost(values, static_cast<double>(terms), 1);
  cost.bytes += entrywise_cost(left, 0, 1).bytes + entrywise_cost(right, 0, 1).bytes +
                static_cast<double>(entries) * 2 * sizeof(LocalIndex);
  return cost;
}

/// A copy on the device, all within [0, limit). `what` is "row" or "column".
Buffer<LocalIndex> sampled_indices(Backend& backend, IndexSpan given, Memory where, Index limit,
                                   const char* what) {
  if (given.size() == 0) return {};
  if (given.data() == nullptr)
    throw InputError(fmt::format("{}: the {} indices are null", sampled_name, what));
  backend.require_location(given.data(), where);
  const Buffer<char> copy(backend, given.size() * given.width());
  backend.copy(copy.data(), given.data(), {copy.bytes()},
               where == Memory::host ? Direction::to_device : Direction::on_device);
  Buffer<LocalIndex> narrowed(backend, given.size());
  const FirstIndex wrong =
      reduce(backend, given.size(), CheckIndices{{copy.data(), given.width()}, limit, narrowed.data()});
  if (wrong.found()) {
    throw InputError(
        fmt::format("{}: the {} of entry {} is outside [0, {})", sampled_name, what, wrong.index, limit));
  }
  return narrowed;
}

template <class T>
void sample_at(Operation& operation, const LocalIndex* rows, const LocalIndex* columns,
               const DenseMatrix<T>& left, const DenseMatrix<T>& right, DenseMatrix<T>& values) {
  for_each(operation.backend(), values.rows() * values.cols(),
           SampleProduct<Native<T>>{rows, columns, read_panel(operation, left), read_panel(operation, right),
                                    overwrite_panel(operation, values), left.cols() / values.cols()});
}

}  // namespace

template <Scalar T>
void sampled_product(const SparseMatrix<T>& pattern, const DenseMatrix<T>& left, const DenseMatrix<T>& right,
                     DenseMatrix<T>& values) {
  on_one_rank(pattern.context(), sampled_name, "each rank's local_block() and off_rank_block()");
  require_size(sampled_name, "the number of rows of left", left.rows(), pattern.rows());
  require_size(sampled_name, "the number of rows of right", right.rows(), pattern.cols());
  Operation operation(sampled_name, cost_of_sampling(pattern.entries(), left, right, values), values, left,
                      right, pattern.columns());
  const Pattern entries{pattern.rows(), pattern.cols(), pattern.entries(),
                        operation.read(pattern.row_offsets()), operation.read(pattern.columns())};
  const Buffer<LocalIndex> rows = entry_rows(operation.backend(), entries);
  sample_at(operation, rows.data(), entries.columns, left, right, values);
}

template <Scalar T>
void sampled_product(IndexSpan rows, IndexSpan columns, const DenseMatrix<T>& left,
                     const DenseMatrix<T>& right, DenseMatrix<T>& values, Memory where) {
  require_size(sampled_name, "the number of column indices", columns.size(), rows.size());
  require_shape(left.rows(), right.rows());
  Operation operation(sampled_name, cost_of_sampling(rows.size(), left, right, values), values, left, right);
  Backend& backend = operation.backend();
  if (where == Memory::device && &backend != &backend_of(values.context()))
    throw InputError(
        fmt::format("{}: the indices are on the device, but an operand is bound to the CPU", sampled_name));
  const Buffer<LocalIndex> i = sampled_indices(backend, rows, where, left.rows(), "row");
  const Buffer<LocalIndex> j = sampled_indices(backend, columns, where, right.rows(), "column");
  sample_at(operation, i.data(), j.data(), left, right, values);
}

#define RV_INSTANTIATE(T)                                                                             \
  template void sampled_product(const SparseMatrix<T>&, const DenseMatrix<T>&, const DenseMatrix<T>&, \
                                DenseMatrix<T>&);                                                     \
  template void sampled_product(IndexSpan, IndexSpan, const DenseMatrix<T>&, const DenseMatrix<T>&,   \
                                DenseMatrix<T>&, Memory);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
