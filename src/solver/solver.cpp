#include "resolvent/solver.hpp"

#include "core/internals.hpp"
#include "solver/solver_state.hpp"

namespace resolvent {

namespace {

template <class Pointer>
const Pointer& present(const Pointer& pointer) {
  if (!pointer) throw InputError("this object was moved from");
  return pointer;
}

}  // namespace

template <Scalar T>
Solver<T>::Solver(const SparseMatrix<T>& matrix, const SolverOptions& options)
    : state_(std::make_unique<detail::SolverState<T>>(present(detail::Internals::implementation(matrix)),
                                                      options)) {}

template <Scalar T>
Solver<T>::Solver(const SparseMatrix<T>& matrix, std::string_view options)
    : Solver(matrix, parse_options(options)) {}

template <Scalar T>
Solver<T>::Solver(Solver&&) noexcept = default;

template <Scalar T>
Solver<T>& Solver<T>::operator=(Solver&&) noexcept = default;

template <Scalar T>
Solver<T>::~Solver() = default;

template <Scalar T>
Report Solver<T>::solve(const Vector<T>& b, Vector<T>& x) {
  return present(state_)->solve(detail::window_of(b), detail::window_of(x)).front();
}

template <Scalar T>
std::vector<Report> Solver<T>::solve(const DenseMatrix<T>& b, DenseMatrix<T>& x) {
  return present(state_)->solve(detail::window_of(b), detail::window_of(x));
}

template <Scalar T>
void Solver<T>::set_monitor(Monitor monitor) {
  present(state_)->set_monitor(std::move(monitor));
}

template <Scalar T>
std::string Solver<T>::view() const {
  return present(state_)->view();
}

#define RV_INSTANTIATE(T) template class Solver<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
