#include "dense/factorisation/triangular_solve.hpp"

#include "core/buffer.hpp"
#include "dense/factorisation/substitution.hpp"
#include "dense/vendor/blas.hpp"

namespace resolvent::detail {

namespace {

template <class V>
void substitute_on_gpu(Backend& backend, Triangle triangle, Panel<const V> t, Form form, V* x) {
  using Kernel = Substitution<V>;
  const Index n = t.rows;
  const Index slots = n * Kernel::slots_per_unknown;
  const Buffer<typename Kernel::Slot> slots_and_tickets(backend, slots + 1);
  slots_and_tickets.zero();

  const bool backward = (triangle == Triangle::upper) != transposes(form);
  const Index first = backward ? n - 1 : 0;
  const Index step = backward ? -1 : 1;
  gpu::launch(backend, {static_cast<int>(ceil_div(n, Kernel::block))},
              Kernel{.n = n,
                     .matrix = &t(first, first),
                     .row_step = transposes(form) ? step * t.stride : step,
                     .col_step = transposes(form) ? step : step * t.stride,
                     .unit_diagonal = triangle == Triangle::unit_lower,
                     .conjugate = conjugates<V>(form),
                     .x = x + first,
                     .x_step = step,
                     .tickets = slots_and_tickets.data() + slots,
                     .slots = slots_and_tickets.data()});
}

}  // namespace

template <class V>
void solve_triangular(Backend& backend, Triangle triangle, Input<V> t, Form form, Panel<V> b) {
  if constexpr (gpu::is_built) {
    if (backend.device() == Device::gpu && b.cols == 1) {
      return substitute_on_gpu(backend, triangle, t, form, b.data);
    }
  }
  blas_for<V>(backend).solve_triangular(backend, triangle, {t, form}, b);
}

#define RV_INSTANTIATE(V) template void solve_triangular<V>(Backend&, Triangle, Input<V>, Form, Panel<V>);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
