// SparseMatrix's products with vectors and dense matrices.

#include "core/launch.hpp"
#include "dense/entrywise.hpp"
#include "dense/operands.hpp"
#include "sparse/derived/derived.hpp"
#include "sparse/product/sparse_operator.hpp"
#include "sparse/split/split_operator.hpp"
#include "sparse/value_kernels.hpp"

namespace resolvent {

using namespace detail;

namespace {

/// y = beta y
template <class T, class Dense>
auto scaled_output(Operation& operation, Dense& y, T beta) {
  const auto panel = beta == T{0} ? overwrite_panel(operation, y) : modify_panel(operation, y);
  if (beta == T{0}) {
    fill_panel(operation.backend(), panel, Native<T>{});
  } else if (beta != T{1}) {
    scale_panel(operation.backend(), panel, to_native(beta));
  }
  return panel;
}

/// y = alpha form(A) x + beta y
template <class T>
void run_product(const char* name, SparseStorage<T>& a, Form form, T alpha, const DenseMatrix<T>& x, T beta,
                 DenseMatrix<T>& y) {
  using V = Native<T>;
  Operation operation(name, {}, a.values(), x, y);
  Backend& backend = operation.backend();
  if (alpha == T{0} || a.columns().size() == 0 || y.cols() == 0) {
    scaled_output(operation, y, beta);
    return;
  }

  SparseStorage<T>& formed = a.in_form(form);
  SparseStorage<T>& visited = formed.without_empty_rows().on(backend);
  const V* values = operation.read(visited.values());
  const Csr<V> matrix{visited.pattern(), values};
  // Wider panels would only need more room for the sums.
  const auto width = static_cast<int>(std::min<Index>(y.cols(), 64));
  const SparseOperator<V> product(backend, matrix, visited.plan(), visited.packed_if_in_use(matrix, y.cols()),
                                  width);
  const Array<LocalIndex>* filled_rows = formed.filled_rows();
  const Buffer<V> sums(backend, filled_rows != nullptr ? matrix.rows * width : 0);
  const LocalIndex* rows = filled_rows != nullptr ? operation.read(*filled_rows) : nullptr;

  const Panel<const V> input = read_panel(operation, x);
  const Panel<V> output = rows != nullptr ? scaled_output(operation, y, beta)
                          : beta == T{0}  ? overwrite_panel(operation, y)
                                          : modify_panel(operation, y);
  for (Index first = 0; first < y.cols(); first += width) {
    const auto count = static_cast<int>(std::min<Index>(width, y.cols() - first));
    const Columns<const V> from{&input(0, first), input.stride, count};
    const Columns<V> to{&output(0, first), output.stride, count};
    if (rows == nullptr) {
      product.apply_scaled(to_native(alpha), from, to_native(beta), to);
      continue;
    }
    const Columns<V> own{sums.data(), matrix.rows, count};
    product.apply_scaled(to_native(alpha), from, V{}, own);
    launch_teams(backend, {grid_of_tiles(backend, matrix.rows).teams, count},
                 AddToRows<V>{matrix.rows, rows, own, to});
  }
}

/// The same across ranks, for this rank's rows of x and y.
template <class T>
void run_halo_product(SplitMatrix<T>& a, Form form, T alpha, const DenseMatrix<T>& x, T beta,
                      DenseMatrix<T> y) {
  using V = Native<T>;
  Operation operation("sparse product across ranks", {}, a.local()->values(), a.off_rank()->values(), x, y);
  require_unbound("multiply", operation, a.context());
  SplitOperator<T>& formed = a.product(form);
  const auto width = static_cast<int>(std::min<Index>(y.cols(), max_panel_width));
  operation.read(a.local()->values());
  operation.read(a.off_rank()->values());
  formed.follow_values(Packing::if_in_use);
  formed.reserve(width);

  const Panel<const V> input = read_panel(operation, x);
  const Panel<V> output = beta == T{0} ? overwrite_panel(operation, y) : modify_panel(operation, y);
  for (Index first = 0; first < y.cols(); first += width) {
    const auto count = static_cast<int>(std::min<Index>(width, y.cols() - first));
    // An empty rank's panels may have no memory to point into.
    const auto columns = [&]<class Entry>(const Panel<Entry>& panel) {
      return Columns<Entry>{panel.empty() ? panel.data : &panel(0, first), panel.empty() ? 0 : panel.stride,
                            count};
    };
    formed.apply_scaled(to_native(alpha), columns(input), to_native(beta), columns(output));
  }
}

/// The same for any matrix. `names` are those of the operation, x and y. Call it inside together().
template <class T>
void multiply_panel(const SparseMatrix<T>& a, Form form, T alpha, const DenseMatrix<T>& x, T beta,
                    DenseMatrix<T>& y, std::array<const char*, 3> names) {
  const auto [operation, x_name, y_name] = names;
  if (!split_of(a)) return run_product(operation, *storage_of(a), form, alpha, x, beta, y);
  require_layout("multiply", y_name, y.row_layout(), transposes(form) ? a.column_layout() : a.row_layout());
  if (alpha == T{0} || y.cols() == 0) return y.local().scale(beta);
  require_layout("multiply", x_name, x.row_layout(), transposes(form) ? a.row_layout() : a.column_layout());
  if (!conjugates<T>(form)) form = transposes(form) ? Form::transposed : Form::plain;
  run_halo_product(*split_of(a), form, alpha, x.local(), beta, y.local());
}

}  // namespace

template <Scalar T>
void SparseMatrix<T>::multiply(const Vector<T>& x, Vector<T>& y, const VectorProduct<T>& product) const {
  ranks_of(context()).together([&] {
    require_size("multiply", "the length of x", x.size(), cols_in(product.form, *this));
    require_size("multiply", "the length of y", y.size(), rows_in(product.form, *this));
    if (product.columns) {
      throw InputError("multiply: a sparse matrix takes no range of columns; submatrix() selects them");
    }
    DenseMatrix<T> output = as_matrix(y);
    multiply_panel(*this, product.form, product.alpha, as_matrix(x), product.beta, output,
                   {"sparse times vector", "x", "y"});
  });
}

template <Scalar T>
void SparseMatrix<T>::multiply(const DenseMatrix<T>& b, DenseMatrix<T>& c,
                               const MatrixProduct<T>& product) const {
  ranks_of(context()).together([&] {
    require_size("multiply", "the inner dimension of B", rows_in(product.right, b),
                 cols_in(product.left, *this));
    require_size("multiply", "the number of rows of C", c.rows(), rows_in(product.left, *this));
    require_size("multiply", "the number of columns of C", c.cols(), cols_in(product.right, b));
    const bool copies = product.alpha != T{0} && (transposes(product.right) || conjugates<T>(product.right));
    const DenseMatrix<T> right = copies ? b.duplicate(product.right) : shared(b);
    multiply_panel(*this, product.left, product.alpha, right, product.beta, c,
                   {"sparse times dense", "B", "C"});
  });
}

#define RV_INSTANTIATE(T)                                                                                  \
  template void SparseMatrix<T>::multiply(const Vector<T>&, Vector<T>&, const VectorProduct<T>&) const;    \
  template void SparseMatrix<T>::multiply(const DenseMatrix<T>&, DenseMatrix<T>&, const MatrixProduct<T>&) \
      const;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
