#include <algorithm>

#include "block.hpp"
#include "parts.hpp"
#include "resolvent/conversions.hpp"
#include "resolvent/sparse_operations.hpp"

namespace resolvent::python {

namespace {

template <Scalar T>
struct SparseOperations {
  using Matrix = Held<SparseMatrix<T>>;

  static Matrix from_csr(const ContextHandle& context, Index rows, Index cols, const Block& offsets,
                         const Block& columns, const Block& values) {
    return {context, [&](const Context& own) {
              return SparseMatrix<T>::from_csr(own, rows, cols, offsets.indices(), columns.indices(),
                                               values.values<T>(), values.where());
            }};
  }

  static Matrix from_triplets(const ContextHandle& context, Index rows, Index cols, const Block& row_indices,
                              const Block& columns, const Block& values) {
    return {context, [&](const Context& own) {
              return SparseMatrix<T>::from_triplets(own, rows, cols, row_indices.indices(), columns.indices(),
                                                    values.values<T>(), values.where());
            }};
  }

  static Matrix from_diagonal(const ContextHandle& context, const Block& d) {
    return {context, [&](const Context& own) { return SparseMatrix<T>::from_diagonal(d.vector<T>(own)); }};
  }

  static Matrix from_dense(const ContextHandle& context, const Block& a) {
    return {context, [&](const Context& own) { return to_sparse(a.matrix<T>(own)); }};
  }

  /// The square matrix of which each rank has these rows.
  static SparseMatrix<T> joined(const RowLayout& rows, const RowLayout& cols, const SparseMatrix<T>& own) {
    const auto values = own.values().device_read();
    return SparseMatrix<T>::from_csr(rows, cols, own.row_offsets().device_read(), own.columns().device_read(),
                                     {values.data(), values.size()}, Memory::device);
  }

  static Matrix as_rows_of(const Matrix& own, const Ranks& ranks, Index own_columns) {
    return {own.context(), [&](const Context&) {
              const RowLayout rows = RowLayout::from_local_rows(*ranks, own->rows());
              return joined(rows, RowLayout::from_local_rows(*ranks, own_columns), *own);
            }};
  }

  /// Gives the result of as_rows_of() the current values of those rows.
  static void assign_rows(const Matrix& whole, const Matrix& own) {
    whole.context()->run([&](const Context&) {
      const SparseMatrix<T> current = joined(whole->row_layout(), whole->column_layout(), *own);
      whole->set_zero();
      whole->axpy(1, current);
    });
  }

  static Matrix duplicate(const Matrix& a, Form form) {
    return {a.context(), [&](const Context&) { return a->duplicate(form); }};
  }

  static Matrix scaled(const Matrix& a, T alpha) {
    return {a.context(), [&](const Context&) {
              SparseMatrix<T> copy = a->duplicate();
              copy.scale(alpha);
              return copy;
            }};
  }

  /// A + beta B
  static Matrix plus(const Matrix& a, T beta, const Matrix& b) {
    return {a.context(), [&](const Context&) { return add<T>(1, *a, beta, *b); }};
  }

  static Matrix times(const Matrix& a, const Matrix& b) {
    return {a.context(), [&](const Context&) { return resolvent::multiply(*a, *b); }};
  }

  /// y = form(A) x
  static void multiply(const Matrix& a, const Block& x, const Block& y, Form form) {
    a.context()->run(
        [&](const Context& own) { a->multiply(x.matrix<T>(own), y.matrix<T>(own), {.left = form}); });
  }

  static void copy_diagonal(const Matrix& a, const Block& d) {
    a.context()->run([&](const Context& own) { d.vector<T>(own).copy_from(a->diagonal()); });
  }

  static void copy_csr(const Matrix& a, const nb::ndarray<Index, nb::ndim<1>, nb::c_contig>& offsets,
                       const nb::ndarray<LocalIndex, nb::ndim<1>, nb::c_contig>& columns,
                       const Block& values) {
    a.context()->run([&](const Context& own) {
      if (offsets.size() != static_cast<std::size_t>(a->row_offsets().size()) ||
          columns.size() != static_cast<std::size_t>(a->entries())) {
        throw InputError("the arrays do not fit the matrix");
      }
      std::ranges::copy(a->row_offsets().host_read(), offsets.data());
      std::ranges::copy(a->columns().host_read(), columns.data());
      values.vector<T>(own).copy_from(a->values());
    });
  }

  static void set_values(const Matrix& a, const Block& values) {
    a.context()->run([&](const Context& own) { a->values().copy_from(values.vector<T>(own)); });
  }

  /// A = B, within A's pattern. If B does not fit, A keeps its values.
  static void assign(const Matrix& a, const Matrix& b) {
    a.context()->run([&](const Context&) {
      const Vector<T> before = a->values().duplicate();
      a->set_zero();
      try {
        a->axpy(1, *b);
      } catch (const Error&) {
        a->values().copy_from(before);
        throw;
      }
    });
  }
};

}  // namespace

void bind_sparse(nb::module_& module) {
  for_each_scalar(module, []<Scalar T>(const nb::module_& typed) {
    using Operations = SparseOperations<T>;
    using Matrix = typename Operations::Matrix;
    nb::class_<Matrix>(typed, "Sparse")
        .def_static("from_csr", &Operations::from_csr)
        .def_static("from_triplets", &Operations::from_triplets)
        .def_static("from_diagonal", &Operations::from_diagonal)
        .def_static("from_dense", &Operations::from_dense)
        .def("shape", [](const Matrix& a) { return nb::make_tuple(a->rows(), a->cols()); })
        .def("entries", [](const Matrix& a) { return a->entries(); })
        .def("as_rows_of", &Operations::as_rows_of)
        .def("assign_rows", &Operations::assign_rows)
        .def("duplicate", &Operations::duplicate)
        .def("scaled", &Operations::scaled)
        .def("plus", &Operations::plus)
        .def("times", &Operations::times)
        .def("multiply", &Operations::multiply)
        .def("copy_diagonal", &Operations::copy_diagonal)
        .def("copy_csr", &Operations::copy_csr)
        .def("set_values", &Operations::set_values)
        .def("assign", &Operations::assign);
  });
}

}  // namespace resolvent::python
