// A solver's preconditioner on its own.

#include "solver/solver_state.hpp"

namespace resolvent::detail {

template <class T>
void SolverState<T>::precondition(const Window& r, const Window& z) {
  together([&] {
    if (matrix_->rows() != matrix_->cols()) throw InputError("precondition: the matrix is not square");
    require_operands(r, z);
    const auto guards = guard_values();
    const auto choose = [&] {
      const Preconditioner kind =
          fixed_preconditioner() ? *fixed_preconditioner() : ladder_->likeliest(*findings_);
      return std::optional(Recipe{.method = Method::preonly, .preconditioner = kind, .stands_alone = true});
    };
    set_up(choose, 1);
    if (const FactorisationError* error = preconditioning_->error()) throw FactorisationError(*error);

    const Timed timed(backend(), "precondition");
    const Lease input = r.lease(Memory::device, Intent::read);
    const Lease output = z.lease(Memory::device, Intent::overwrite);
    if (workspace_->inverse() != nullptr) {
      workspace_->inverse()->apply({static_cast<const V*>(input.data())}, {static_cast<V*>(output.data())},
                                   {});
    } else {
      backend().copy(output.data(), input.data(), {r.rows() * Index{sizeof(V)}}, Direction::on_device);
    }
  });
}

#define RV_INSTANTIATE(T) template void SolverState<T>::precondition(const Window&, const Window&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
