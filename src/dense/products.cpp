#include "dense/entrywise.hpp"
#include "dense/operands.hpp"
#include "dense/split/distributed_product.hpp"
#include "dense/vendor/blas.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

using namespace detail;

namespace {

/// One side of a product. BLAS cannot conjugate without transposing, so that form gets a copy.
template <class V>
class Multiplicand {
 public:
  Multiplicand(Backend& backend, Panel<const V> matrix, Form form) : operand_{matrix, form} {
    if (form != Form::conjugated) return;
    operand_.form = Form::plain;
    if constexpr (is_complex<V>) {
      copy_ = Scratch<V>(backend, matrix.rows, matrix.cols);
      copy_panel(backend, matrix, form, copy_.panel());
      operand_.panel = copy_.panel();
    }
  }

  const Formed<V>& operand() const { return operand_; }

 private:
  Scratch<V> copy_;
  Formed<V> operand_;
};

template <class T>
void scale_or_zero(Operation& operation, DenseMatrix<T>& c, T beta) {
  if (beta == T{0}) return fill_panel(operation.backend(), overwrite_panel(operation, c), Native<T>{});
  scale_panel(operation.backend(), modify_panel(operation, c), to_native(beta));
}

template <class T>
void run_product(const char* name, const DenseMatrix<T>& a, const DenseMatrix<T>& b, DenseMatrix<T>& c,
                 const MatrixProduct<T>& product) {
  using V = Native<T>;
  const Index inner = cols_in(product.left, a);
  const bool adds = product.beta != T{0};
  Cost cost = entrywise_cost(c, static_cast<double>(inner), adds ? 2 : 1);
  cost.bytes += entrywise_cost(a, 0, 1).bytes + entrywise_cost(b, 0, 1).bytes;

  Operation operation(name, cost, a, b, c);
  Backend& backend = operation.backend();
  if (product.alpha == T{0}) return scale_or_zero(operation, c, product.beta);
  const Blas<V>& blas = blas_for<V>(backend);
  blas.require_sizes(
      {a.leading_dimension(), a.cols(), b.leading_dimension(), b.cols(), c.leading_dimension()});
  const Multiplicand<V> left(backend, read_panel(operation, a), product.left);
  const Multiplicand<V> right(backend, read_panel(operation, b), product.right);
  // With no terms to add, some BLAS routines return at once and leave c unscaled.
  if (inner == 0 || c.rows() == 0 || c.cols() == 0) return scale_or_zero(operation, c, product.beta);
  blas.multiply(backend, to_native(product.alpha), left.operand(), right.operand(), to_native(product.beta),
                adds ? modify_panel(operation, c) : overwrite_panel(operation, c));
}

}  // namespace

template <Scalar T>
void DenseMatrix<T>::multiply(const Vector<T>& x, Vector<T>& y, const VectorProduct<T>& product) const {
  ranks_among(*this, x, y).together([&] {
    require_size("multiply", "the length of x", x.size(), cols_in(product.form, *this));
    require_size("multiply", "the length of y", y.size(), rows_in(product.form, *this));
    const auto [first, count] = product.columns.value_or(ColumnRange{0, cols()});
    const DenseMatrix columns = view(0, first, rows(), count);
    const MatrixProduct<T> as_matrices{product.form, Form::plain, product.alpha, product.beta};
    if (any_distributed(*this, x, y)) {
      DenseMatrix whole = as_matrix(y);
      return multiply_across_ranks(columns, as_matrix(x), whole, as_matrices, first);
    }
    const bool transposed = transposes(product.form);
    const DenseMatrix in = transposed ? as_matrix(x) : as_matrix(x.view(first, count));
    DenseMatrix out = transposed ? as_matrix(y.view(first, count)) : as_matrix(y);
    run_product("dense times vector", columns, in, out, as_matrices);
  });
}

template <Scalar T>
void DenseMatrix<T>::multiply(const DenseMatrix& b, DenseMatrix& c, const MatrixProduct<T>& product) const {
  ranks_among(*this, b, c).together([&] {
    require_size("multiply", "the inner dimension of B", rows_in(product.right, b),
                 cols_in(product.left, *this));
    require_size("multiply", "the number of rows of C", c.rows(), rows_in(product.left, *this));
    require_size("multiply", "the number of columns of C", c.cols(), cols_in(product.right, b));
    if (any_distributed(*this, b, c)) return multiply_across_ranks(*this, b, c, product, 0);
    run_product("dense times dense", *this, b, c, product);
  });
}

#define RV_INSTANTIATE(T)                                                                              \
  template void DenseMatrix<T>::multiply(const Vector<T>&, Vector<T>&, const VectorProduct<T>&) const; \
  template void DenseMatrix<T>::multiply(const DenseMatrix&, DenseMatrix&, const MatrixProduct<T>&) const;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
