// What the backward pass of a solve needs, beside the adjoint solve.

#include "block.hpp"
#include "parts.hpp"
#include "resolvent/options.hpp"
#include "resolvent/sampled_product.hpp"

namespace resolvent::python {

namespace {

template <Scalar T>
struct GradientOperations {
  using Matrix = Held<SparseMatrix<T>>;

  static void sample_pattern(const Matrix& a, const Block& left, const Block& right, const Block& values) {
    a.context()->run([&](const Context& own) {
      DenseMatrix<T> result = values.matrix<T>(own);
      sampled_product(*a, left.matrix<T>(own), right.matrix<T>(own), result);
    });
  }

  static void sample_triplets(const ContextHandle& context, const Block& rows, const Block& columns,
                              const Block& left, const Block& right, const Block& values) {
    context->run([&](const Context& own) {
      DenseMatrix<T> result = values.matrix<T>(own);
      sampled_product(rows.indices(), columns.indices(), left.matrix<T>(own), right.matrix<T>(own), result,
                      rows.where());
    });
  }

  static void copy_values(const Matrix& a, const Block& values) {
    a.context()->run([&](const Context& own) { values.vector<T>(own).copy_from(a->values()); });
  }
};

}  // namespace

void bind_gradients(nb::module_& module) {
  module.def("absolute_tolerance",
             [](std::string_view options) { return parse_options(options).absolute_tolerance; });
  for_each_scalar(module, []<Scalar T>(nb::module_ typed) {
    using Operations = GradientOperations<T>;
    typed.def("sample_pattern", &Operations::sample_pattern)
        .def("sample_triplets", &Operations::sample_triplets)
        .def("copy_values", &Operations::copy_values);
  });
}

}  // namespace resolvent::python
