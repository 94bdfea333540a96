#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "block.hpp"
#include "parts.hpp"
#include "resolvent/dense_factorisations.hpp"
#include "resolvent/sparse_factorisation.hpp"
#include "signals.hpp"

namespace resolvent::python {

namespace {

/// The options name the kind, as -pc_type.
template <Scalar T>
Held<SparseFactorisation<T>> factor_sparse(const Held<SparseMatrix<T>>& a, std::string_view text,
                                           std::vector<Index> order) {
  SolverOptions options = parse_options(text);
  options.factor.order = std::move(order);
  return {a.context(), [&](const Context&) {
            SparseFactorisation<T> factors(*a, options.preconditioner.value_or(Preconditioner::lu),
                                           options.factor, checking_signals());
            factors.factor();
            return factors;
          }};
}

template <Scalar T>
Held<DenseFactorisation<T>> factor_dense(const ContextHandle& context, const Block& a,
                                         std::string_view kind) {
  return {context, [&](const Context& own) -> DenseFactorisation<T> {
            const DenseMatrix<T> matrix = a.matrix<T>(own);
            if (kind == "lu") return DenseLu<T>(matrix);
            if (kind == "cholesky") return DenseCholesky<T>(matrix);
            if (kind == "ldlt") return DenseLdlt<T>(matrix);
            if (kind == "qr") return DenseQr<T>(matrix);
            throw InputError("the factors of a dense matrix are lu, cholesky, ldlt or qr, not " +
                             std::string(kind));
          }};
}

template <Scalar T, class Factors>
void solve_with(const Held<Factors>& factors, const Block& b, const Block& x, Form form) {
  factors.context()->run(
      [&](const Context& own) { factors->solve(b.matrix<T>(own), x.matrix<T>(own), form); });
}

/// One step of refinement makes the backward error as small as the precision allows, unless the matrix is
/// nearly singular (Skeel, Math. Comp. 35(151), 1980).
template <Scalar T>
void solve_and_refine(const Held<SparseFactorisation<T>>& factors, const Held<SparseMatrix<T>>& a,
                      const Block& b, const Block& x, Form form) {
  factors.context()->run([&](const Context& own) {
    const DenseMatrix<T> given = b.matrix<T>(own);
    DenseMatrix<T> solution = x.matrix<T>(own);
    factors->solve(given, solution, form);
    DenseMatrix<T> residual(own, given.rows(), given.cols());
    DenseMatrix<T> correction(own, given.rows(), given.cols());
    residual.copy_from(given);
    a->multiply(solution, residual, {.left = form, .alpha = -1, .beta = 1});
    factors->solve(residual, correction, form);
    solution.axpy(1, correction);
  });
}

/// L, U, and the positions of A's rows and columns in them.
template <Scalar T>
nb::tuple triangles_of(const Held<SparseFactorisation<T>>& factors) {
  const Held<TriangularFactors<T>> found(factors.context(),
                                         [&](const Context&) { return factors->triangles(); });
  const auto held = [&](SparseMatrix<T>& triangle) {
    return Held<SparseMatrix<T>>(factors.context(), [&](const Context&) { return std::move(triangle); });
  };
  return nb::make_tuple(held(found->lower), held(found->upper), found->row_positions,
                        found->column_positions);
}

}  // namespace

void bind_factors(nb::module_& module) {
  for_each_scalar(module, []<Scalar T>(nb::module_ typed) {
    using Sparse = Held<SparseFactorisation<T>>;
    nb::class_<Sparse>(typed, "SparseFactors")
        .def("solve", solve_with<T, SparseFactorisation<T>>)
        .def("solve_and_refine", solve_and_refine<T>)
        .def("triangles", triangles_of<T>)
        .def("entries",
             [](const Sparse& self) {
               return self.context()->run([&](const Context&) { return self->entries(); });
             })
        .def("inertia",
             [](const Sparse& self) {
               const auto summary = self.context()->run([&](const Context&) { return self->summary(); });
               const std::optional<Inertia> found = summary ? summary->inertia : std::nullopt;
               return found ? std::optional(std::pair(found->positive, found->negative)) : std::nullopt;
             })
        .def("log_determinant",
             [](const Sparse& self) {
               const auto found =
                   self.context()->run([&](const Context&) { return self->log_determinant(); });
               return std::pair(found.sign, found.logarithm);
             })
        .def("shift", [](const Sparse& self) {
          return self.context()->run([&](const Context&) { return self->shift(); });
        });
    nb::class_<Held<DenseFactorisation<T>>>(typed, "DenseFactors")
        .def("solve", solve_with<T, DenseFactorisation<T>>);
    typed.def("factor_sparse", factor_sparse<T>).def("factor_dense", factor_dense<T>);
  });
}

}  // namespace resolvent::python
