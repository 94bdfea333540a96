// Operations on blocks.

#include "block.hpp"
#include "parts.hpp"

namespace resolvent::python {

namespace {

template <Scalar T>
struct DenseOperations {
  static void copy(const ContextHandle& context, const Block& source, const Block& target) {
    context->run([&](const Context& own) { target.vector<T>(own).copy_from(source.vector<T>(own)); });
  }

  /// y = alpha x + beta y
  static void axpby(const ContextHandle& context, T alpha, const Block& x, T beta, const Block& y) {
    context->run([&](const Context& own) { y.vector<T>(own).axpby(alpha, x.vector<T>(own), beta); });
  }

  static T dot(const ContextHandle& context, const Block& x, const Block& y) {
    return context->run(
        [&](const Context& own) { return resolvent::dot(x.vector<T>(own), y.vector<T>(own)); });
  }

  static Real<T> norm(const ContextHandle& context, const Block& x) {
    return context->run([&](const Context& own) { return x.vector<T>(own).norm(); });
  }

  /// Uniform in [1, 2).
  static void set_random(const ContextHandle& context, const Block& x, std::uint64_t seed) {
    context->run([&](const Context& own) {
      Vector<T> entries = x.vector<T>(own);
      entries.set_random(seed);
      entries.shift(1);
    });
  }

  /// x[i] = x[i] / y[i]
  static void divide(const ContextHandle& context, const Block& x, const Block& y) {
    context->run([&](const Context& own) {
      Vector<T> quotients = x.vector<T>(own);
      quotients.pointwise_divide(quotients, y.vector<T>(own));
    });
  }

  /// The largest |x[i] / y[i] − 1|, or NaN.
  static Real<T> relative_difference(const ContextHandle& context, const Block& x, const Block& y) {
    return context->run([&](const Context& own) {
      Vector<T> ratios(own, x.rows() * x.cols());
      ratios.pointwise_divide(x.vector<T>(own), y.vector<T>(own));
      ratios.shift(-1);
      return ratios.norm_infinity();
    });
  }

  /// y = form(A) x
  static void multiply(const ContextHandle& context, const Block& a, const Block& x, const Block& y,
                       Form form) {
    context->run([&](const Context& own) {
      a.matrix<T>(own).multiply(x.matrix<T>(own), y.matrix<T>(own), {.left = form});
    });
  }
};

}  // namespace

void bind_dense(nb::module_& module) {
  for_each_scalar(module, []<Scalar T>(nb::module_ typed) {
    using Operations = DenseOperations<T>;
    typed.def("zeros", &Block::zeros<T>)
        .def("copy", &Operations::copy)
        .def("axpby", &Operations::axpby)
        .def("dot", &Operations::dot)
        .def("norm", &Operations::norm)
        .def("set_random", &Operations::set_random)
        .def("divide", &Operations::divide)
        .def("relative_difference", &Operations::relative_difference)
        .def("multiply", &Operations::multiply);
  });
}

}  // namespace resolvent::python
