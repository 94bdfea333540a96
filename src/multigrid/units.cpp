#include "multigrid/units.hpp"

#include "distributed/halo.hpp"
#include "multigrid/coarsening/prolongation_kernels.hpp"
#include "multigrid/features.hpp"
#include "multigrid/units_kernels.hpp"

namespace resolvent::detail {

namespace {

template <class R>
Buffer<R> copy_with_ghosts(const HaloPlan& plan, const R* own) {
  Buffer<R> copy(plan.backend(), plan.ghosts().own() + plan.ghosts().count());
  plan.backend().copy(copy.data(), extended<R>(plan, own).data, {copy.bytes()}, Direction::on_device);
  return copy;
}

}  // namespace

template <class R>
void balance_fields(const HaloPlan& plan, int block, R* scales) {  // NOLINT(*-non-const-parameter)
  const Index nodes = plan.ghosts().own() / block;
  const Index all_nodes = plan.ghosts().layout.rows() / block;
  for (int field = 0; field < block; ++field) {
    const double sum =
        plan.ranks().total(reduce(plan.backend(), nodes, SumFieldExponents<R>{scales, block, field}));
    const auto factor = static_cast<R>(std::exp2(-sum / static_cast<double>(all_nodes)));
    for_each(plan.backend(), nodes, ScaleField<R>{scales, block, field, factor});
  }
}

/// What relaxation leaves of the first guess's error is smooth, which does no harm on an aggregate.
template <class L>
void relax_scales(const Csr<L>& matrix, const HaloPlan& plan, int block, RealOf<L>* scales) {
  using R = RealOf<L>;
  constexpr int sweeps = 30;
  constexpr double tolerated_share = 0.02;
  Backend& backend = plan.backend();
  const Timed timed(backend, "gamg relax scales");
  Buffer<R> current(backend, matrix.rows);
  Buffer<R> next(backend, matrix.rows);
  const Buffer<float> marks(backend, matrix.rows);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    const Extended<R> before = sweep > 0 ? extended<R>(plan, current.data()) : Extended<R>{};
    for_each_row_in_pieces(backend, matrix,
                           RelaxScales<L>{matrix, block, before.data, next.data(), marks.data()});
    std::swap(current, next);
  }
  const double marked = plan.ranks().total(reduce(backend, matrix.rows, SumShares{marks.data()}));
  if (marked <= tolerated_share * static_cast<double>(plan.ghosts().layout.rows()))
    backend.copy(scales, current.data(), {current.bytes()}, Direction::on_device);
}

template <class L>
void shrink_multipliers(const Csr<L>& matrix, const HaloPlan& plan, RealOf<L>* scales) {
  const auto before = copy_with_ghosts(plan, scales);
  for_each_row_in_pieces(
      plan.backend(), matrix,
      ShrinkMultipliers<L>{matrix, longest_sparse_row(matrix.rows, matrix.entries), before.data(), scales});
}

template <class R>
void mark_multipliers(Backend& backend, const R* smoother_weights, int block, const Buffer<float>& marks) {
  for_each(backend, marks.size() / block, MarkMultipliers<R>{smoother_weights, block, marks.data()});
}

template <class L>
void shrink_penalties(const Csr<L>& matrix, const HaloPlan& plan, const NearNullSpace<L>& space) {
  const auto before = copy_with_ghosts(plan, space.scales.data());
  for_each_row_in_pieces(
      plan.backend(), matrix,
      ShrinkPenalties<L>{
          matrix, before.data(), space.scales.data(), {space.vectors.data(), matrix.rows, space.given}});
}

template void balance_fields(const HaloPlan&, int, float*);
template void balance_fields(const HaloPlan&, int, double*);
template void mark_multipliers(Backend&, const float*, int, const Buffer<float>&);
template void mark_multipliers(Backend&, const double*, int, const Buffer<float>&);

#define RV_INSTANTIATE(L)                                                                  \
  template void shrink_penalties(const Csr<L>&, const HaloPlan&, const NearNullSpace<L>&); \
  template void shrink_multipliers(const Csr<L>&, const HaloPlan&, RealOf<L>*);            \
  template void relax_scales(const Csr<L>&, const HaloPlan&, int, RealOf<L>*);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
