#include "resolvent/solver.hpp"

#include "core/internals.hpp"
#include "options/validation.hpp"
#include "solver/solver_state.hpp"

namespace resolvent {

namespace {

template <class Pointer>
const Pointer& present(const Pointer& pointer) {
  if (!pointer) throw InputError("this object was moved from");
  return pointer;
}

template <class T, class MakeMatrix>
auto make_state(const Context& context, const SolverOptions& options, MakeMatrix make_matrix) {
  const detail::Communicator& ranks = detail::ranks_of(context);
  return ranks.together([&] {
    require_same_options(ranks, options);
    return std::make_unique<detail::SolverState<T>>(make_matrix(), options);
  });
}

SolverOptions parsed(const Context& context, std::string_view options) {
  return detail::ranks_of(context).together([&] { return parse_options(options); });
}

}  // namespace

template <Scalar T>
Solver<T>::Solver(const SparseMatrix<T>& matrix, const SolverOptions& options)
    : state_(make_state<T>(matrix.context(), options,
                           [&] { return detail::make_matrix_source(matrix, options.format); })) {}

template <Scalar T>
Solver<T>::Solver(const SparseMatrix<T>& matrix, std::string_view options)
    : Solver(matrix, parsed(matrix.context(), options)) {}

template <Scalar T>
Solver<T>::Solver(const LinearOperator<T>& matrix, const SolverOptions& options)
    : state_(make_state<T>(matrix.context, options, [&] { return detail::make_matrix_source(matrix); })) {}

template <Scalar T>
Solver<T>::Solver(const LinearOperator<T>& matrix, std::string_view options)
    : Solver(matrix, parsed(matrix.context, options)) {}

template <Scalar T>
Solver<T>::Solver(Solver&&) noexcept = default;

template <Scalar T>
Solver<T>& Solver<T>::operator=(Solver&&) noexcept = default;

template <Scalar T>
Solver<T>::~Solver() = default;

template <Scalar T>
Report Solver<T>::solve(const Vector<T>& b, Vector<T>& x, Form form) {
  return present(state_)->solve(detail::window_of(b), detail::window_of(x), form).front();
}

template <Scalar T>
std::vector<Report> Solver<T>::solve(const DenseMatrix<T>& b, DenseMatrix<T>& x, Form form) {
  return present(state_)->solve(detail::window_of(b), detail::window_of(x), form);
}

template <Scalar T>
template <std::same_as<std::complex<T>> C>
Report Solver<T>::solve(const Vector<C>& b, Vector<C>& x, Form form) {
  return present(state_)->solve_by_parts(detail::window_of(b), detail::window_of(x), form).front();
}

template <Scalar T>
template <std::same_as<std::complex<T>> C>
std::vector<Report> Solver<T>::solve(const DenseMatrix<C>& b, DenseMatrix<C>& x, Form form) {
  return present(state_)->solve_by_parts(detail::window_of(b), detail::window_of(x), form);
}

template <Scalar T>
void Solver<T>::set_tolerances(std::optional<double> relative, std::optional<double> absolute,
                               std::optional<Index> max_iterations) {
  present(state_)->set_tolerances(relative, absolute, max_iterations);
}

template <Scalar T>
void Solver<T>::use_initial_guess(bool uses) {
  present(state_)->idle_inputs().use_initial_guess(uses);
}

template <Scalar T>
void Solver<T>::set_preconditioner(Apply<T> apply) {
  set_preconditioner("", {.apply = std::move(apply)});
}

template <Scalar T>
void Solver<T>::set_preconditioner(std::string_view prefix, ShellPreconditioner<T> shell) {
  present(state_)->idle_inputs().set_shell(prefix, std::move(shell), state_->discard());
}

template <Scalar T>
void Solver<T>::set_preconditioner_matrix(const SparseMatrix<T>& matrix) {
  present(state_)->idle_inputs().set_preconditioner_matrix(matrix, state_->discard());
}

template <Scalar T>
void Solver<T>::set_fields(const std::vector<Field>& fields) {
  present(state_)->idle_inputs().set_fields(fields, state_->discard());
}

template <Scalar T>
void Solver<T>::set_schur_matrix(const SparseMatrix<T>& matrix, std::string_view prefix) {
  present(state_)->idle_inputs().set_schur_matrix(prefix, matrix, state_->discard());
}

template <Scalar T>
void Solver<T>::set_null_space(const DenseMatrix<T>& basis) {
  present(state_)->idle_inputs().set_null_space(detail::window_of(basis), nullptr, state_->discard());
}

template <Scalar T>
void Solver<T>::set_null_space(const Vector<T>& basis) {
  present(state_)->idle_inputs().set_null_space(detail::window_of(basis), nullptr, state_->discard());
}

template <Scalar T>
void Solver<T>::set_null_space(const DenseMatrix<T>& basis, const DenseMatrix<T>& adjoint_basis) {
  present(state_)->idle_inputs().set_null_space(detail::window_of(basis), &detail::window_of(adjoint_basis),
                                                state_->discard());
}

template <Scalar T>
void Solver<T>::set_monitor(Monitor monitor, Residuals residuals) {
  detail::Watchers& watchers = present(state_)->idle_inputs().watchers;
  watchers.monitor = std::move(monitor);
  watchers.residuals = residuals;
  watchers.iterate_writer = &state_->iterate_writer;
}

template <Scalar T>
void Solver<T>::current_iterate(Vector<T>& x) {
  present(state_)->current_iterate(detail::window_of(x));
}

template <Scalar T>
void Solver<T>::set_heartbeat(Heartbeat heartbeat) {  // NOLINT(*-unnecessary-value-param): it is moved.
  present(state_)->idle_inputs().watchers.heartbeat = std::move(heartbeat);
}

template <Scalar T>
void Solver<T>::set_discrete_gradient(const SparseMatrix<T>& gradient, const DenseMatrix<T>& coordinates) {
  present(state_)->idle_inputs().set_discrete_gradient(gradient, coordinates, state_->discard());
}

template <Scalar T>
void Solver<T>::set_block_sizes(IndexSpan sizes) {
  present(state_)->idle_inputs().set_block_sizes(sizes, state_->discard());
}

template <Scalar T>
void Solver<T>::set_near_null_space(const DenseMatrix<T>& vectors) {
  present(state_)->idle_inputs().set_hints(&detail::Hints<detail::Native<T>>::set_near_null_space,
                                           detail::window_of(vectors), state_->discard());
}

template <Scalar T>
void Solver<T>::set_coordinates(const DenseMatrix<T>& coordinates) {
  present(state_)->idle_inputs().set_hints(&detail::Hints<detail::Native<T>>::set_coordinates,
                                           detail::window_of(coordinates), state_->discard());
}

template <Scalar T>
void Solver<T>::set_up(Form form, Index columns) {
  present(state_)->set_up(form, columns);
}

template <Scalar T>
void Solver<T>::set_reuse(Reuse reuse) {
  present(state_)->set_reuse(reuse);
}

template <Scalar T>
void Solver<T>::precondition(const Vector<T>& r, Vector<T>& z, Form form) {
  present(state_)->precondition(detail::window_of(r), detail::window_of(z), form);
}

template <Scalar T>
void Solver<T>::precondition(const DenseMatrix<T>& r, DenseMatrix<T>& z, Form form) {
  present(state_)->precondition(detail::window_of(r), detail::window_of(z), form);
}

template <Scalar T>
std::string Solver<T>::view() const {
  return present(state_)->view();
}

#define RV_INSTANTIATE(T) template class Solver<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

#define RV_INSTANTIATE_BY_PARTS(R, C)                                   \
  template Report Solver<R>::solve(const Vector<C>&, Vector<C>&, Form); \
  template std::vector<Report> Solver<R>::solve(const DenseMatrix<C>&, DenseMatrix<C>&, Form);
RV_INSTANTIATE_BY_PARTS(float, std::complex<float>)
RV_INSTANTIATE_BY_PARTS(double, std::complex<double>)

}  // namespace resolvent
