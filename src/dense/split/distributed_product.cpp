// The side of a product that matches A's columns is short, as a rule. It travels in batches of rows all the
// same, so that no rank holds a whole square matrix.

#include "dense/split/distributed_product.hpp"

#include <array>

#include "core/ranks/communicator.hpp"
#include "dense/operands.hpp"
#include "dense/split/row_exchange.hpp"

namespace resolvent::detail {

namespace {

/// Whatever decides which messages a product sends.
struct ProductShape {
  std::array<Index, 7> numbers;
  bool is_shared = true;

  ProductShape& operator+=(const ProductShape& other) {
    is_shared = is_shared && other.is_shared && numbers == other.numbers;
    return *this;
  }
};

/// `work(batch)` for ranges that cover the rows: each a rank's share, but not so small that latency rules.
template <class Work>
void in_batches(const Context& context, Index rows, Index cols, Work work) {
  constexpr Index least_entries = Index{1} << 16;
  const Index size = std::max(ceil_div(rows, context.ranks()), ceil_div(least_entries, cols));
  for (Index first = 0; first < rows; first += size) work(RowRange{first, std::min(size, rows - first)});
}

/// Each rank multiplies its rows of A by all of right(B).
template <class T>
void multiply_own_rows(const DenseMatrix<T>& a, const DenseMatrix<T>& b, DenseMatrix<T>& c,
                       MatrixProduct<T> product, Index first) {
  const DenseMatrix<T> own = a.local();
  const Form right = std::exchange(product.right, Form::plain);
  in_batches(a.context(), a.cols(), c.cols(), [&](RowRange batch) {
    const DenseMatrix<T> rows = fetched_rows(a.context(), b, right, {first + batch.first, batch.count});
    own.view(0, batch.first, own.rows(), batch.count).multiply(rows, c.local(), product);
    product.beta = 1;
  });
}

/// The rows of C that this rank holds.
template <class T>
RowRange held_rows(const DenseMatrix<T>& c) {
  return own_range(c.row_layout());
}

/// Each rank's rows of A and of right(B) give one term of every entry. They are added in a fixed order.
template <class T>
void add_up_products(const DenseMatrix<T>& a, const DenseMatrix<T>& b, DenseMatrix<T>& c,
                     const MatrixProduct<T>& product, Index first) {
  const DenseMatrix<T> own = a.local();
  const bool is_in_place = b.context().is_distributed() && !transposes(product.right);
  const DenseMatrix<T> rows =
      is_in_place ? b.local() : fetched_rows(a.context(), b, product.right, own_range(a.row_layout()));
  const RowRange held = held_rows(c);
  in_batches(a.context(), a.cols(), c.cols(), [&](RowRange batch) {
    DenseMatrix<T> sums(own.context(), batch.count, c.cols());
    sums.bind_to_cpu(c.bound_to_cpu());
    own.view(0, batch.first, own.rows(), batch.count)
        .multiply(rows, sums, {product.left, is_in_place ? product.right : Form::plain, product.alpha});
    ranks_of(a.context()).add_up(std::span(sums.host_modify().data(), batch.count * c.cols()));

    const RowRange common = common_rows({first + batch.first, batch.count}, held);
    DenseMatrix<T> target = view_of_rows(c.local(), common, held.first);
    const DenseMatrix<T> source = view_of_rows(sums, common, first + batch.first);
    if (product.beta == T{0}) return target.copy_from(source);
    target.scale(product.beta);
    target.axpy(1, source);
  });
}

}  // namespace

template <class T>
void multiply_across_ranks(const DenseMatrix<T>& a, const DenseMatrix<T>& b, DenseMatrix<T>& c,
                           const MatrixProduct<T>& product, Index first) {
  constexpr const char* name = "multiply";
  if (!a.context().is_distributed())
    throw InputError("multiply: an operand is distributed, but the matrix that multiplies is not");
  require_shared_or_whole(name, a.context(), b.context());
  require_shared_or_whole(name, a.context(), c.context());
  if (!transposes(product.left)) {
    require_layout(name, "the output", c.row_layout(), a.row_layout());
  } else if (b.context().is_distributed() && !transposes(product.right)) {
    require_layout(name, "the input", b.row_layout(), a.row_layout());
  }
  window_of(c).require_writable();
  require_apart(name, window_of(c), window_of(a));
  require_apart(name, window_of(c), window_of(b));
  const bool has_terms = product.alpha != T{0} && cols_in(product.left, a) > 0 && c.cols() > 0;
  const ProductShape shape{{static_cast<Index>(product.left), static_cast<Index>(product.right), has_terms,
                            b.context().is_distributed(), first, a.cols(), c.cols()}};
  if (!ranks_of(a.context()).total(shape).is_shared)
    throw InputError("multiply: the ranks ask for different products");

  if (has_terms) {
    return transposes(product.left) ? add_up_products(a, b, c, product, first)
                                    : multiply_own_rows(a, b, c, product, first);
  }
  const RowRange held = held_rows(c);
  const RowRange written = transposes(product.left) ? common_rows({first, a.cols()}, held) : held;
  view_of_rows(c.local(), written, held.first).scale(product.beta);
}

#define RV_INSTANTIATE(T)                                                                            \
  template void multiply_across_ranks(const DenseMatrix<T>&, const DenseMatrix<T>&, DenseMatrix<T>&, \
                                      const MatrixProduct<T>&, Index);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
